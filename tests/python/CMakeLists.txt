if(NOT HEAPREEL_PYTHON)
  foreach(part Package Fleet)
    add_test(NAME Python.${part} COMMAND echo "skipped: there is no Python environment (see docs/python.md)")
    set_tests_properties(Python.${part} PROPERTIES LABELS python SKIP_REGULAR_EXPRESSION skipped)
  endforeach()
  return()
endif()

find_package(Java 17 REQUIRED COMPONENTS Development)
add_custom_command(
  OUTPUT Shop.class
  COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 17 -d . ${CMAKE_CURRENT_SOURCE_DIR}/Shop.java
  DEPENDS Shop.java
  COMMENT "Compiling the Python tests' program"
  VERBATIM)
add_custom_target(python_tests ALL DEPENDS Shop.class)
add_dependencies(python_tests heapreel_python heapreel heapreel_agent heapreel_workloads)

function(heapreel_pytest part)
  add_test(NAME Python.${part} COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Python.${part} PROPERTIES LABELS python TIMEOUT 900 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;HEAPREEL_BUILD=${PROJECT_BINARY_DIR};HEAPREEL_JAVA=${Java_JAVA_EXECUTABLE}")
endfunction()

heapreel_pytest(Package test_questions.py test_tables.py)
heapreel_pytest(Fleet test_merge.py test_fleet.py)
