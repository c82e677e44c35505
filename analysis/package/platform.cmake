# The processor to build for, and the portable build's way of linking.

# A source file whose name ends in a processor's is compiled only for that one.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(other_processor aarch64)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(other_processor x86_64)
  # As on x86-64, so that both give the same answers.
  add_compile_options(-fsigned-char -ffp-contract=off)
else()
  message(FATAL_ERROR "heapreel runs on x86_64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# Debian's archives of Cap'n Proto and zstd cannot go into a shared library, so this needs those of environment.yml.
option(HEAPREEL_PORTABLE "Link libraries statically, so that the agent needs only the C library" OFF)
if(HEAPREEL_PORTABLE)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  foreach(library capnp kj)
    find_library(CapnProto_${library}_IMPORTED_LOCATION lib${library}.a REQUIRED)
  endforeach()
  add_link_options(LINKER:--as-needed,--gc-sections)
endif()
