# Another project that uses heapreel's library: installed, or fetched from HEAPREEL_URL.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(HEAPREEL_URL)
  include(FetchContent)
  FetchContent_Declare(heapreel GIT_REPOSITORY ${HEAPREEL_URL} GIT_TAG main)
  FetchContent_MakeAvailable(heapreel)
else()
  find_package(heapreel 0.1 REQUIRED)
endif()

add_executable(count_class count_class.cpp)
target_link_libraries(count_class PRIVATE heapreel::replay)

# One source file for each header, which includes nothing else.
if(EVERY_HEADER)
  add_library(every_header OBJECT)
  target_link_libraries(every_header PRIVATE ${EVERY_TARGET})
  foreach(header ${EVERY_HEADER})
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp "#include <${header}>\n")
    target_sources(every_header PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
  endforeach()
endif()
