find_package(ZLIB REQUIRED)
heapreel_tests(heapreel_hprof heapreel_graph ZLIB::ZLIB)
