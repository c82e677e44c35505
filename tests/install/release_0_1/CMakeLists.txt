# The programs that came with release 0.1, built against an installed heapreel.
#
# SHA256SUMS lists their files. Those that have changed since have their old text in this folder, and the test
# takes the others from the checkout. So before you change one of those, copy it here.
cmake_minimum_required(VERSION 3.25)
project(release_0_1 CXX)

find_package(heapreel 0.1 REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_subdirectory(tests/install/consumer)

file(GLOB examples docs/examples/*.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE heapreel::simulate heapreel::write)
endforeach()
