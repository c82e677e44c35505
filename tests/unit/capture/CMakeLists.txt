# `./dev sanitize` also runs these under ThreadSanitizer, so they link as little as they can.
heapreel_tests(heapreel_read)
target_sources(unit_capture_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime/agent/memory_room.cpp)
