# These run the program, but start no JVM, so the sanitizers' build runs them too.
heapreel_tests(heapreel_format)
add_dependencies(unit_commands_tests heapreel)
target_compile_definitions(unit_commands_tests PRIVATE HEAPREEL_PROGRAM="$<TARGET_FILE:heapreel>"
                           HEAPREEL_TRACES="${PROJECT_SOURCE_DIR}/datasets/traces")
