add_executable(heapreel_fuzz_seeds EXCLUDE_FROM_ALL seeds.cpp)
target_link_libraries(heapreel_fuzz_seeds PRIVATE heapreel_support heapreel_replay heapreel_hprof)

# These link only under the preset `fuzz`.
foreach(reader trace dump)
  add_executable(${reader}_fuzzer EXCLUDE_FROM_ALL ${reader}_fuzzer.cpp)
  target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(trace_fuzzer PRIVATE heapreel_replay heapreel_hprof)
target_link_libraries(dump_fuzzer PRIVATE heapreel_hprof heapreel_values)
