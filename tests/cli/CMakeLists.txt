find_package(Java 17 REQUIRED COMPONENTS Development)
find_package(nlohmann_json REQUIRED)

file(GLOB programs CONFIGURE_DEPENDS programs/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
add_custom_command(
  OUTPUT ${classes}/Echo.class
  COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -d ${classes} ${programs}
  DEPENDS ${programs}
  COMMENT "Compiling the command line's test programs"
  VERBATIM)
set(contents ${CMAKE_CURRENT_BINARY_DIR}/contents)
add_custom_command(
  OUTPUT ${contents}/Contents.class
  COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 8 -Xlint:-options -d ${contents}
          ${CMAKE_CURRENT_SOURCE_DIR}/Contents.java ${CMAKE_CURRENT_SOURCE_DIR}/Piles.java
  DEPENDS Contents.java Piles.java
  COMMENT "Compiling the test programs that also run on JDK 8"
  VERBATIM)
add_custom_target(cli_test_programs DEPENDS ${classes}/Echo.class ${contents}/Contents.class)

heapreel_tests(nlohmann_json::nlohmann_json heapreel_format)
add_dependencies(cli_tests heapreel heapreel_agent heapreel_cases cli_test_programs)
set_source_files_properties(cli_fixture.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEAPREEL_PROGRAM=\"$<TARGET_FILE:heapreel>\";HEAPREEL_CLASSES=\"${classes}\"")
set_source_files_properties(leak_cases.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEAPREEL_CASES=\"${PROJECT_SOURCE_DIR}/datasets/cases\";HEAPREEL_BUILT_CASES=\"${PROJECT_BINARY_DIR}/datasets/cases\"")
set_source_files_properties(dumps_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEAPREEL_OPEN_DUMP=\"${CMAKE_CURRENT_SOURCE_DIR}/OpenDump.java\"")
set_source_files_properties(suspects_test.cpp values_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEAPREEL_CONTENTS=\"${contents}\";HEAPREEL_SOURCE=\"${PROJECT_SOURCE_DIR}\"")
set_property(SOURCE dumps_test.cpp values_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  "HEAPREEL_VISUALVM=\"/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar\"")
set_source_files_properties(compatibility_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEAPREEL_TRACES=\"${PROJECT_SOURCE_DIR}/datasets/traces\"")
