# What builds heapreel for any Linux with glibc 2.28 or newer, and on any. `./dev` makes it in ~/.cache/heapreel/portable.
# The versions are close to Debian 12's. What conda-forge lacks is in package.json.
channels: [conda-forge]
dependencies:
  - gxx_linux-64=12
  - sysroot_linux-64=2.28
  - cmake>=3.25,<4
  - ninja
  - pkg-config
  - ccache
  - openjdk=17
  - nodejs=22
  - esbuild
  - bubblewrap
  - capnproto=1.0.2
  - cli11=2.3
  - cpp-httplib=0.18
  - fmt=9.1
  - libboost-headers=1.84
  - libedit
  - libsqlite=3.46  # Later builds need ICU, which would double the tarball.
  - lz4-c=1.9.4
  - lz4-c-static=1.9.4
  - nlohmann_json=3.11
  - tbb-devel=2021
  - tsl_robin_map
  - xxhash
  - zlib
  - zstd
  - zstd-static
