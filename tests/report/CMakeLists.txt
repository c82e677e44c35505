find_package(Java 17 REQUIRED COMPONENTS Development)
add_custom_command(
  OUTPUT Hoarder.class
  COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 17 -d . ${CMAKE_CURRENT_SOURCE_DIR}/Hoarder.java
  DEPENDS Hoarder.java
  COMMENT "Compiling the report's test program"
  VERBATIM)

heapreel_tests(heapreel_report)
target_sources(report_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Hoarder.class)
target_compile_definitions(report_tests PRIVATE CLASSES_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(report_tests heapreel heapreel_agent)

heapreel_browser_test(ReportInABrowser page.test.js)
heapreel_browser_test(ExplorerInBrowsers open.test.js)
