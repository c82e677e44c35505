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

if(EVERY_HEADER)
  add_executable(every_header ${EVERY_HEADER})
  target_link_libraries(every_header PRIVATE ${EVERY_TARGET})
endif()
