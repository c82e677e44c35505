#include <arm_neon.h>

#include <bit>

#include "tracing/format/slot_vectors.h"

namespace heapreel {
namespace {

/// Writes the details of four slots, and returns their codes. A comparison gives a lane of all ones, or -1.
inline uint16x4_t put_four(std::uint8_t*& details, uint32x4_t target, uint32x4_t holder) {
  const uint32x4_t distance = vsubq_u32(target, holder);
  const uint32x4_t near_code = vaddq_u32(distance, vdupq_n_u32(slot_code::near_self));
  // Not from `distance`, which across the whole heap could wrap around to a short one.
  const uint32x4_t is_close = vcltq_u32(vabdq_u32(target, holder), vdupq_n_u32(slot_code::middle_reach));
  const uint32x4_t near_index = vsubq_u32(near_code, vdupq_n_u32(slot_code::first_near));
  const uint32x4_t is_near = vandq_u32(is_close, vcltq_u32(near_index, vdupq_n_u32(slot_code::near_codes)));
  const uint32x4_t is_set = vtstq_u32(target, target);

  const uint32x4_t low = vandq_u32(vbicq_u32(is_set, is_near), uint32x4_t{1, 2, 4, 8});
  const uint32x4_t high = vandq_u32(vbicq_u32(is_set, is_close), uint32x4_t{16, 32, 64, 128});
  const unsigned kept = vaddvq_u32(vorrq_u32(low, high));
  const uint8x16_t detail = vreinterpretq_u8_u32(vbslq_u32(is_close, distance, target));
  vst1q_u8(details, vqtbl1q_u8(detail, vld1q_u8(detail_shuffles[kept].data())));
  details += std::size_t{2} * std::popcount(kept);

  const uint32x4_t far_or_middle = vsubq_u32(vdupq_n_u32(slot_code::far), is_close);
  return vmovn_u32(vandq_u32(vbslq_u32(is_near, near_code, far_or_middle), is_set));
}

}  // namespace

std::size_t put_slot_vectors(SlotCursor& out, std::span<const std::uint32_t> targets,
                             const std::uint16_t* holders, std::uint32_t base) {
  const std::size_t count = targets.size() / 8 * 8;
  const uint32x4_t bases = vdupq_n_u32(base);
  std::uint8_t* const codes = out.code;
  std::uint8_t* details = out.detail;
  for (std::size_t first = 0; first < count; first += 8) {
    const uint16x8_t offsets = vld1q_u16(holders + first);
    const uint16x4_t lower =
        put_four(details, vld1q_u32(&targets[first]), vaddw_u16(bases, vget_low_u16(offsets)));
    const uint16x4_t upper =
        put_four(details, vld1q_u32(&targets[first + 4]), vaddw_high_u16(bases, offsets));
    vst1_u8(codes + first, vmovn_u16(vcombine_u16(lower, upper)));
  }
  out = {codes + count, details};
  return count;
}

}  // namespace heapreel
