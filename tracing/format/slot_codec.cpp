#include "tracing/format/slot_codec.h"

#include <immintrin.h>

#include <algorithm>
#include <array>

namespace heapreel {
namespace {

/// From this distance on, a target is more likely to be a popular object than a part of what is being built.
constexpr unsigned middle_reach = 2048;
constexpr unsigned near_codes = 256 - slot_code::first_near;

struct Cursor {
  std::uint8_t* code;
  std::uint8_t* detail;
};

/// Has no branch. Writes a whole word of detail, whatever its width. Far targets are written in full: coding
/// them through a table of recent targets makes the compressed trace larger, and compression slower.
inline void put_one(Cursor& out, Position target, Position holder, unsigned far_bytes) {
  const std::uint64_t distance = target - holder;
  const std::uint64_t near_code = distance + slot_code::near_self;
  const std::uint64_t is_set = 0 - std::uint64_t{target != null_position};
  const std::uint64_t is_near = 0 - std::uint64_t{near_code - slot_code::first_near < near_codes};
  const std::uint64_t is_close = 0 - std::uint64_t{distance + middle_reach - 1 < 2 * middle_reach - 1};
  const std::uint64_t detail = (distance & is_close) | (target & ~is_close);
  *out.code++ = ((near_code & is_near) | ((slot_code::far - is_close) & ~is_near)) & is_set;
  std::memcpy(out.detail, &detail, sizeof(detail));
  out.detail += ((2 & is_close) | (far_bytes & ~is_close)) & ~is_near & is_set;
}

/// For four lanes of four bytes, how to close up the details. The index has a bit for each lane whose low
/// half is kept, and above those a bit for each high half.
constexpr auto shuffles = [] {
  std::array<std::array<std::uint8_t, 16>, 256> table{};
  for (unsigned index = 0; index < table.size(); ++index) {
    for (unsigned byte = 0, next = 0; byte < 16; ++byte) {
      if ((index >> (byte / 4 + byte % 4 / 2 * 4) & 1) != 0) table[index][next++] = byte;
    }
  }
  return table;
}();

[[gnu::target("avx2")]] inline void put_four(Cursor& out, __m128i details, unsigned kept) {
  const __m128i shuffle = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&shuffles[kept]));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out.detail), _mm_shuffle_epi8(details, shuffle));
  out.detail += std::size_t{2} * __builtin_popcount(kept);
}

using Lanes [[gnu::vector_size(32)]] = std::uint32_t;

/// As `put_one` for each whole eight of the targets. Writes up to 16 more bytes of detail.
[[gnu::target("avx2")]] Cursor put_eights(Cursor out, std::span<const std::uint32_t> targets,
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
        (target > holder ? target : holder) - (target < holder ? target : holder) < middle_reach;
    const auto is_near = is_close & (near_code - slot_code::first_near < near_codes);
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

template <typename Write>
void SlotEncoder::append(std::size_t count, const Write& write) {
  if (codes_.size() < code_count_ + count) codes_.resize(code_count_ + count);
  const std::size_t most = detail_bytes_ + count * far_bytes_ + sizeof(__m128i);
  if (details_.size() < most) details_.resize(most);
  Cursor out{codes_.data() + code_count_, details_.data() + detail_bytes_};
  write(out, far_bytes_);
  code_count_ += count;
  detail_bytes_ = out.detail - details_.data();
}

void SlotEncoder::put(std::span<const std::uint32_t> targets, const std::uint16_t* holders, Position base) {
  append(targets.size(), [=](Cursor& out, unsigned far_bytes) {
    std::size_t index = 0;
    if (__builtin_cpu_supports("avx2")) {
      out = put_eights(out, targets, holders, base);
      index = targets.size() / 8 * 8;
    }
    for (; index < targets.size(); ++index) put_one(out, targets[index], base + holders[index], far_bytes);
  });
}

void SlotEncoder::put(std::span<const Position> targets, const std::uint16_t* holders, Position base) {
  append(targets.size(), [=](Cursor& out, unsigned far_bytes) {
    for (std::size_t index = 0; index < targets.size(); ++index)
      put_one(out, targets[index], base + holders[index], far_bytes);
  });
}

void SlotEncoder::put(std::span<const Position> targets, Position holder) {
  append(targets.size(), [=](Cursor& out, unsigned far_bytes) {
    for (const Position target : targets) put_one(out, target, holder, far_bytes);
  });
}

ByteSpan SlotEncoder::details() {
  const std::size_t bytes = detail_bytes_ + slot_code::padding;
  if (details_.size() < bytes) details_.resize(bytes);
  std::fill_n(&details_[detail_bytes_], slot_code::padding, 0);
  return {details_.data(), bytes};
}

SlotDecoder::SlotDecoder(ByteSpan codes, ByteSpan details, Position last)
    : code_(codes.data()),
      end_(codes.data() + codes.size()),
      detail_(details.data()),
      last_(last),
      far_bytes_(slot_code::far_bytes(last)),
      far_mask_((std::uint64_t{1} << 8 * far_bytes_) - 1) {
  std::uint32_t fars = 0;
  std::uint32_t middles = 0;
  for (const std::uint8_t code : codes) {
    fars += code == slot_code::far ? 1 : 0;
    middles += code == slot_code::middle ? 1 : 0;
  }
  require_format(details.size() == fars * far_bytes_ + std::uint64_t{middles} * 2 + slot_code::padding,
                 "the two columns of some references do not fit each other");
}

}  // namespace heapreel
