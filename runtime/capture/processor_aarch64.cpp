// Every such processor has NEON, which xxHash uses by itself.
#include <arm_neon.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/capture/processor.h"

namespace heapreel {

std::uint64_t hash_memory(const void* begin, std::size_t bytes) { return XXH3_64bits(begin, bytes); }

// Each byte keeps the bit that it will have in the result. Three rounds of adding neighbours then join eight.
std::uint64_t top_bits(const std::uint8_t* bytes) {
  const uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
  const auto sixteen = [&](unsigned part) {
    return vandq_u8(vtstq_u8(vld1q_u8(bytes + 16 * part), vdupq_n_u8(0x80)), places);
  };
  const uint8x16_t fours = vpaddq_u8(vpaddq_u8(sixteen(0), sixteen(1)), vpaddq_u8(sixteen(2), sixteen(3)));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
}

}  // namespace heapreel
