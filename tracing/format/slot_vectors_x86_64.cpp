#include <immintrin.h>

#include "tracing/format/slot_vectors.h"

namespace heapreel {
namespace {

[[gnu::target("avx2")]] inline void put_four(SlotCursor& out, __m128i details, unsigned kept) {
  const __m128i shuffle = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&detail_shuffles[kept]));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out.detail), _mm_shuffle_epi8(details, shuffle));
  out.detail += std::size_t{2} * __builtin_popcount(kept);
}

using Lanes [[gnu::vector_size(32)]] = std::uint32_t;

[[gnu::target("avx2")]] SlotCursor put_eights(SlotCursor out, std::span<const std::uint32_t> targets,
                                              const std::uint16_t* holders, std::uint32_t base) {
  for (std::size_t first = 0; first + 8 <= targets.size(); first += 8) {
    Lanes target;
    __m128i offsets;
    std::memcpy(&target, &targets[first], sizeof(target));
    std::memcpy(&offsets, holders + first, sizeof(offsets));
    const Lanes holder = Lanes(_mm256_cvtepu16_epi32(offsets)) + base;
    const Lanes distance = target - holder;
    const Lanes near_code = distance + slot_code::near_self;
    // Not from `distance`, which across the whole heap could wrap around to a short one.
    const auto is_close =
        (target > holder ? target : holder) - (target < holder ? target : holder) < slot_code::middle_reach;
    const auto is_near = is_close & (near_code - slot_code::first_near < slot_code::near_codes);
    const auto is_set = target != 0;
    const auto code = __m256i((is_near ? near_code : slot_code::far - Lanes(is_close)) & Lanes(is_set));
    const __m128i halves = _mm_packus_epi32(_mm256_castsi256_si128(code), _mm256_extracti128_si256(code, 1));
    _mm_storeu_si64(out.code, _mm_packus_epi16(halves, halves));
    out.code += 8;

    const auto detail = __m256i(is_close ? distance : target);
    const unsigned low = _mm256_movemask_ps(__m256(is_set & ~is_near));
    const unsigned high = _mm256_movemask_ps(__m256(is_set & ~is_close));
    put_four(out, _mm256_castsi256_si128(detail), (low & 15) | (high & 15) << 4);
    put_four(out, _mm256_extracti128_si256(detail, 1), low >> 4 | (high & 0xf0));
  }
  return out;
}

}  // namespace

std::size_t put_slot_vectors(SlotCursor& out, std::span<const std::uint32_t> targets,
                             const std::uint16_t* holders, std::uint32_t base) {
  if (!__builtin_cpu_supports("avx2")) return 0;
  out = put_eights(out, targets, holders, base);
  return targets.size() / 8 * 8;
}

}  // namespace heapreel
