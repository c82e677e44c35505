find_package(Java 17 REQUIRED COMPONENTS Development)
find_package(nlohmann_json REQUIRED)

set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
file(GLOB programs CONFIGURE_DEPENDS programs/*.java)
add_custom_command(
  OUTPUT ${classes}/Busy.class
  COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 17 -d ${classes} ${programs}
  DEPENDS ${programs}
  COMMENT "Compiling the research tests' programs"
  VERBATIM)
add_custom_target(research_test_programs DEPENDS ${classes}/Busy.class)

heapreel_tests(heapreel_query heapreel_write nlohmann_json::nlohmann_json)
add_dependencies(research_tests heapreel heapreel_agent heapreel_cases heapreel_workloads research_test_programs)
set_source_files_properties(study.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEAPREEL_BUILD=\"${PROJECT_BINARY_DIR}\";HEAPREEL_SOURCE=\"${PROJECT_SOURCE_DIR}\"")

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  target_link_libraries(example_${name} PRIVATE heapreel::heapreel)
  add_dependencies(research_tests example_${name})
endforeach()
