pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
find_package(nlohmann_json REQUIRED)
heapreel_folder(heapreel_query heapreel_report)
target_link_libraries(heapreel_explorer PRIVATE PkgConfig::httplib nlohmann_json::nlohmann_json)
