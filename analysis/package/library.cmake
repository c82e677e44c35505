# Installs the library: its archives, headers, schema and CMake package.
include(CMakePackageConfigHelpers)

get_property(library_folders GLOBAL PROPERTY heapreel_library_folders)
list(TRANSFORM library_folders REPLACE ".*/" "heapreel_" OUTPUT_VARIABLE library_targets)

install(TARGETS ${library_targets} heapreel_api EXPORT heapreel
        ARCHIVE DESTINATION lib/heapreel COMPONENT library INCLUDES DESTINATION include/heapreel)
install(DIRECTORY analysis/api/heapreel DESTINATION include COMPONENT library)
install(CODE "set(source_folder [[${PROJECT_SOURCE_DIR}]])" COMPONENT library)
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/install_headers.cmake COMPONENT library)
install(FILES tracing/format/trace.capnp DESTINATION share/heapreel COMPONENT library)

# The public API only grows, so a project that asks for an earlier release gets this one.
write_basic_package_version_file(heapreel-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT heapreel NAMESPACE heapreel:: FILE heapreel-targets.cmake DESTINATION lib/cmake/heapreel
        COMPONENT library)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/heapreel-config.cmake ${PROJECT_BINARY_DIR}/heapreel-config-version.cmake
        DESTINATION lib/cmake/heapreel COMPONENT library)
