# Precompiled headers. Parsing the standard library takes GCC over a second in every source file.
#
# CMake's own support names the compiled file in each command, which clang-tidy cannot read and ccache does not cache.
# Here GCC finds it on the include path, and reads the plain header where a file's flags do not fit. Clang sees an
# empty header, so the linter still notices a missing include.
set(heapreel_standard_headers
    algorithm array atomic chrono cmath deque filesystem fstream functional map memory mutex numeric optional set span
    sstream string thread unordered_map variant vector fmt/core.h)
set(heapreel_precompiled_folder ${PROJECT_BINARY_DIR}/precompiled)

# Compiles HEADERS into one, with the current folder's flags and those of the LINK targets.
function(heapreel_precompile name)
  if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "LINK;HEADERS")
  list(JOIN given_HEADERS ">\n#include <" includes)
  set(stem ${heapreel_precompiled_folder}/${name})
  file(CONFIGURE OUTPUT ${stem}.h CONTENT "#ifndef __clang__\n#include <${includes}>\n#endif\n")
  file(CONFIGURE OUTPUT ${stem}.cpp CONTENT "#include \"${name}.h\"\n")
  add_library(${name}_object OBJECT EXCLUDE_FROM_ALL ${stem}.cpp)
  target_compile_options(${name}_object PRIVATE -xc++-header)
  target_link_libraries(${name}_object PRIVATE ${given_LINK})
  set_target_properties(${name}_object PROPERTIES CXX_COMPILER_LAUNCHER "" UNITY_BUILD OFF)
  add_custom_command(OUTPUT ${stem}.h.gch DEPENDS ${name}_object $<TARGET_OBJECTS:${name}_object>
                     COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_OBJECTS:${name}_object> ${stem}.h.gch)
  add_custom_target(${name} DEPENDS ${stem}.h.gch)
endfunction()

function(heapreel_use_precompiled target name)
  if(TARGET ${name})
    add_dependencies(${target} ${name})
    target_include_directories(${target} PRIVATE ${heapreel_precompiled_folder})
    target_compile_options(${target} PRIVATE "SHELL:-include ${name}.h")
  endif()
endfunction()
