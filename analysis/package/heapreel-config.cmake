include(CMakeFindDependencyMacro)

enable_language(C)  # Cap'n Proto's package needs it.
find_dependency(Threads)
find_dependency(Boost 1.74)
# Debian's package of it cannot be found twice.
if(NOT TARGET CapnProto::capnp)
  find_dependency(CapnProto)
endif()
find_dependency(SQLite3)
find_dependency(TBB)
find_dependency(ZLIB)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(tsl-robin-map)
find_dependency(PkgConfig)
pkg_check_modules(zstd REQUIRED QUIET IMPORTED_TARGET libzstd)
pkg_check_modules(lz4 REQUIRED QUIET IMPORTED_TARGET liblz4)
pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET libxxhash)

include("${CMAKE_CURRENT_LIST_DIR}/heapreel-targets.cmake")
