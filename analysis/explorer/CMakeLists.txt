find_package(nlohmann_json REQUIRED)
heapreel_folder(heapreel_query heapreel_report)
target_link_libraries(heapreel_explorer PRIVATE nlohmann_json::nlohmann_json)

# Debian compiles cpp-httplib. Elsewhere it is one header.
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib)
if(httplib_FOUND)
  target_link_libraries(heapreel_explorer PRIVATE PkgConfig::httplib)
else()
  find_path(HEAPREEL_HTTPLIB_INCLUDE httplib.h REQUIRED)
  target_include_directories(heapreel_explorer SYSTEM PRIVATE ${HEAPREEL_HTTPLIB_INCLUDE})
endif()
