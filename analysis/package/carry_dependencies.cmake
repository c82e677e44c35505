# CPack runs this on the tarball's tree. It copies in the shared libraries that the program needs beside the C library,
# and the licences of all that was linked. The agent needs none of those libraries.
cmake_policy(VERSION 3.25)
set(tree ${CPACK_TEMPORARY_DIRECTORY})
set(environment ${CPACK_HEAPREEL_ENVIRONMENT})
set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
set(CMAKE_OBJDUMP ${CPACK_OBJDUMP_EXECUTABLE})

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${tree}/bin/heapreel RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
foreach(library IN LISTS libraries)
  get_filename_component(name ${library} NAME)
  execute_process(COMMAND ${CPACK_HEAPREEL_STRIP} -o ${tree}/lib/heapreel/${name} ${library} COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# conda's compiler adds its environment to every search path.
file(RPATH_SET FILE ${tree}/bin/heapreel NEW_RPATH "$ORIGIN/../lib/heapreel")
file(RPATH_REMOVE FILE ${tree}/lib/heapreel/libheapreel.so)

# conda keeps a package's licences where it unpacked the package. SQLite has none, and those of the page's libraries
# are in each page.
set(licences ${tree}/share/doc/heapreel/licences)
foreach(package capnproto cli11 cpp-httplib fmt libboost-headers libedit lz4-c ncurses nlohmann_json tbb tsl_robin_map
        xxhash zlib zstd)
  file(GLOB record ${environment}/conda-meta/${package}-[0-9]*.json)
  file(READ ${record} record)
  string(JSON unpacked GET "${record}" extracted_package_dir)
  if(NOT EXISTS ${unpacked}/info/licenses)
    message(FATAL_ERROR "The licence of ${package} has left conda's cache. Delete ${environment}, and try again")
  endif()
  file(COPY ${unpacked}/info/licenses/ DESTINATION ${licences}/${package})
endforeach()
file(GLOB protozero_licences ${environment}/node_modules/protozero/LICENSE*)
file(COPY ${protozero_licences} DESTINATION ${licences}/protozero)
file(COPY ${environment}/share/licenses/libstdc++ DESTINATION ${licences})
