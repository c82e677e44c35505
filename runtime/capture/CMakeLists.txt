heapreel_folder(heapreel_write PkgConfig::xxhash)
set_source_files_properties(object_reader.cpp PROPERTIES COMPILE_OPTIONS ${heapreel_vectorise})
set_source_files_properties(hash_avx2_x86_64.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
