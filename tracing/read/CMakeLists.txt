find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
heapreel_folder(heapreel_format)
target_link_libraries(heapreel_read PRIVATE PkgConfig::zstd ZLIB::ZLIB)
