file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heapreel_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(heapreel_bench PRIVATE heapreel_support heapreel_replay)
add_executable(deny_userfaultfd EXCLUDE_FROM_ALL filter/deny_userfaultfd.cpp)
add_dependencies(heapreel_bench deny_userfaultfd heapreel heapreel_agent heapreel_workloads)
target_compile_definitions(heapreel_bench PRIVATE
  HEAPREEL_PROGRAM="$<TARGET_FILE:heapreel>"
  HEAPREEL_FILTER="$<TARGET_FILE:deny_userfaultfd>"
  HEAPREEL_PARKED="${CMAKE_CURRENT_SOURCE_DIR}/ParkedThreads.java"
  HEAPREEL_WORKLOADS="${PROJECT_BINARY_DIR}/datasets/workloads"
  HEAPREEL_BENCH_FOLDER="${PROJECT_BINARY_DIR}/bench"
  HEAPREEL_IDLE_OBJECTS="${CMAKE_CURRENT_SOURCE_DIR}/IdleObjects.java"
  HEAPREEL_IDLE_HEAP="${CMAKE_CURRENT_SOURCE_DIR}/IdleHeap.java")
