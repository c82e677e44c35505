heapreel_tests(heapreel_audit)
set_source_files_properties(traces.cpp light_trace_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            HEAPREEL_TRACES="${PROJECT_SOURCE_DIR}/datasets/traces")
# It goes through every object of every state of real traces.
set_source_files_properties(plain_audit.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC takes the recorder's `Shortcuts::never` to shadow the `never` of lives.h.
  target_compile_options(unit_lifetime_tests PRIVATE -Wno-shadow)
endif()
