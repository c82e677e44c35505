// The recorder's vector code, which has a source file for each processor.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heapreel {

/// XXH3, with the quickest instructions that this processor has. xxHash is compiled in, because its own
/// choice among them is only in its shared library.
std::uint64_t hash_memory(const void* begin, std::size_t bytes);

/// The top bit of each of 64 bytes, with the first byte's as bit 0.
std::uint64_t top_bits(const std::uint8_t* bytes);

}  // namespace heapreel
