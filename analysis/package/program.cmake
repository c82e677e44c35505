# Installs the program and its agent, and describes the packages. The folders are fixed, because the program
# finds its agent and the tarball's libraries by these relative paths.
set_target_properties(heapreel PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/heapreel")
set_target_properties(heapreel_agent PROPERTIES INSTALL_RPATH "$ORIGIN")
# Otherwise CMake pads the built files' RPATH with empty entries, and the loader reads those as the working folder.
set_target_properties(heapreel heapreel_agent PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(heapreel ${library_targets})  # So that building the two is enough to install.

install(TARGETS heapreel heapreel_agent
        RUNTIME DESTINATION bin COMPONENT program
        LIBRARY DESTINATION lib/heapreel COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/analysis/program/heapreel.1 DESTINATION share/man/man1 COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/analysis/program/heapreel.bash RENAME heapreel
        DESTINATION share/bash-completion/completions COMPONENT program)
install(DIRECTORY docs/ DESTINATION share/doc/heapreel COMPONENT program)

if(HEAPREEL_PORTABLE)
  # The tarball leaves out the library, and carries what the program needs.
  set(CPACK_GENERATOR TGZ)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} heapreel program /)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/carry_dependencies.cmake)
  set(CPACK_HEAPREEL_ENVIRONMENT $ENV{CONDA_PREFIX})
  set(CPACK_HEAPREEL_STRIP ${CMAKE_STRIP})
else()
  set(CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME heapreel-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "heapreel maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "records a JVM's heap and rebuilds it at any collection")
set(CPACK_PACKAGE_DESCRIPTION "An agent for unmodified HotSpot JVMs, and a program that replays its traces
to find leaks and to show what the garbage collector kept and why.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A JVM, and what a project that links the library needs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "java17-runtime-headless, capnproto, libcapnp-dev, libboost-graph-dev, libfmt-dev, \
liblz4-dev, libsqlite3-dev, libtbb-dev, libxxhash-dev, libzstd-dev, nlohmann-json3-dev, pkg-config, \
robin-map-dev, zlib1g-dev")
include(CPack)
