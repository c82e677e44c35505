#include <emmintrin.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/capture/hash_avx2_x86_64.h"
#include "runtime/capture/processor.h"

namespace heapreel {

std::uint64_t hash_memory(const void* begin, std::size_t bytes) {
  return __builtin_cpu_supports("avx2") ? hash_with_avx2(begin, bytes) : XXH3_64bits(begin, bytes);
}

std::uint64_t top_bits(const std::uint8_t* bytes) {
  std::uint64_t bits = 0;
#pragma GCC unroll 4
  for (unsigned part = 0; part < 4; ++part) {
    const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes) + part);
    bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(sixteen)) << part * 16;
  }
  return bits;
}

}  // namespace heapreel
