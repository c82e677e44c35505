find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the product and in JVMs, so they are compiled for a quick build.
add_compile_options(-O0 -fPIC)
heapreel_precompile(test_headers LINK fmt::fmt GTest::gmock HEADERS ${heapreel_standard_headers} gmock/gmock.h)

add_custom_target(unit_tests)

# Makes the current folder's sources one test program, linked to the given targets. Its tests carry the label
# of the folder under tests/ that it is in.
function(heapreel_tests)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "^[a-z]+" label ${folder})
  string(REPLACE "/" "_" name "${folder}_tests")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE heapreel_support GTest::gmock_main ${ARGN})
  heapreel_use_precompiled(${name} test_headers)
  if(label STREQUAL "unit")
    add_dependencies(unit_tests ${name})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${label} TIMEOUT 900)
endfunction()

# Runs a script of the current folder with Node. `./dev test` installs what drives the browser; without that,
# CTest lists the test as not run.
function(heapreel_browser_test name script)
  get_filename_component(label ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_test(NAME ${name} COMMAND node --test ${script} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 1800 ENVIRONMENT HEAPREEL_BUILD=${PROJECT_BINARY_DIR})
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/tests/report/node_modules)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

heapreel_layer(${CMAKE_CURRENT_SOURCE_DIR})
heapreel_layer(${CMAKE_CURRENT_SOURCE_DIR}/unit)
