find_package(tsl-robin-map REQUIRED)
heapreel_folder(heapreel_replay tsl::robin_map)
