find_path(HEAPREEL_JDK_INCLUDE jvmti.h REQUIRED HINTS ENV JAVA_HOME PATH_SUFFIXES include
          PATHS /usr/lib/jvm/java-17-openjdk-amd64 /usr/lib/jvm/java-17-openjdk-arm64 /usr/lib/jvm/default-java)
add_library(heapreel_jvmti INTERFACE)
target_include_directories(heapreel_jvmti SYSTEM INTERFACE ${HEAPREEL_JDK_INCLUDE} ${HEAPREEL_JDK_INCLUDE}/linux)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heapreel_agent MODULE ${sources})
set_target_properties(heapreel_agent PROPERTIES OUTPUT_NAME heapreel LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(heapreel_agent PRIVATE heapreel_detail heapreel_hotspot heapreel_live heapreel_jvmti)
# Never unloaded, since its threads may outlive a failed attach.
target_link_options(heapreel_agent PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,defs,-z,nodelete,--as-needed)

if(HEAPREEL_PORTABLE)
  target_link_options(heapreel_agent PRIVATE -static-libstdc++ -static-libgcc)
  set_target_properties(heapreel_agent PROPERTIES SKIP_BUILD_RPATH ON)
  # fmt comes with no archive. Its header-only form, compiled once with nothing left out, serves as one.
  file(CONFIGURE OUTPUT fmt.cpp CONTENT "#define FMT_HEADER_ONLY\n#include <fmt/format.h>\n")
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/fmt.cpp PROPERTIES
                              COMPILE_OPTIONS "-fkeep-inline-functions;-ffunction-sections")
  target_sources(heapreel_agent PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/fmt.cpp)
endif()
