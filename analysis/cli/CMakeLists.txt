find_package(CLI11 REQUIRED)
heapreel_folder(heapreel_explorer heapreel_export heapreel_launch heapreel_query heapreel_report CLI11::CLI11)

# This runs once a command, and optimising CLI11 would only slow the build.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
