// XXH3 for processors with AVX2. AVX-512 is no quicker on a card of 512 bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heapreel {

std::uint64_t hash_with_avx2(const void* begin, std::size_t bytes);

}  // namespace heapreel
