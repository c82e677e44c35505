find_package(CapnProto REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

capnp_generate_cpp(schema_sources schema_headers trace.capnp)
heapreel_folder(fmt::fmt)
target_sources(heapreel_format PRIVATE ${schema_sources})
target_include_directories(heapreel_format SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(heapreel_format PRIVATE CapnProto::capnp PkgConfig::lz4 PkgConfig::zstd PkgConfig::xxhash)
set_source_files_properties(slot_codec.cpp PROPERTIES COMPILE_OPTIONS ${heapreel_vectorise})  # To count codes.
