#include "tracing/format/slot_codec.h"

#include <algorithm>

#include "tracing/format/slot_vectors.h"

namespace heapreel {
namespace {

/// Has no branch. Writes a whole word of detail, whatever its width. Far targets are written in full: coding
/// them through a table of recent targets makes the compressed trace larger, and compression slower.
inline void put_one(SlotCursor& out, Position target, Position holder, unsigned far_bytes) {
  const std::uint64_t distance = target - holder;
  const std::uint64_t near_code = distance + slot_code::near_self;
  const std::uint64_t is_set = 0 - std::uint64_t{target != null_position};
  const std::uint64_t is_near = 0 - std::uint64_t{near_code - slot_code::first_near < slot_code::near_codes};
  const std::uint64_t is_close =
      0 - std::uint64_t{distance + slot_code::middle_reach - 1 < 2 * slot_code::middle_reach - 1};
  const std::uint64_t detail = (distance & is_close) | (target & ~is_close);
  *out.code++ = ((near_code & is_near) | ((slot_code::far - is_close) & ~is_near)) & is_set;
  std::memcpy(out.detail, &detail, sizeof(detail));
  out.detail += ((2 & is_close) | (far_bytes & ~is_close)) & ~is_near & is_set;
}

}  // namespace

template <typename Write>
void SlotEncoder::append(std::size_t count, const Write& write) {
  if (codes_.size() < code_count_ + count) codes_.resize(code_count_ + count);
  const std::size_t most = detail_bytes_ + count * far_bytes_ + slot_vector_bytes;
  if (details_.size() < most) details_.resize(most);
  SlotCursor out{codes_.data() + code_count_, details_.data() + detail_bytes_};
  write(out, far_bytes_);
  code_count_ += count;
  detail_bytes_ = out.detail - details_.data();
}

void SlotEncoder::put(std::span<const std::uint32_t> targets, const std::uint16_t* holders, Position base) {
  append(targets.size(), [=](SlotCursor& out, unsigned far_bytes) {
    for (std::size_t index = put_slot_vectors(out, targets, holders, base); index < targets.size(); ++index)
      put_one(out, targets[index], base + holders[index], far_bytes);
  });
}

void SlotEncoder::put(std::span<const Position> targets, const std::uint16_t* holders, Position base) {
  append(targets.size(), [=](SlotCursor& out, unsigned far_bytes) {
    for (std::size_t index = 0; index < targets.size(); ++index)
      put_one(out, targets[index], base + holders[index], far_bytes);
  });
}

void SlotEncoder::put(std::span<const Position> targets, Position holder) {
  append(targets.size(), [=](SlotCursor& out, unsigned far_bytes) {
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
