#include "runtime/capture/object_starts.h"

#include <algorithm>

namespace heapreel {

// Only the cells at a range's two ends can be shared with another thread's range.
void ObjectStarts::merge(std::uint64_t first, const std::uint64_t* bits, std::size_t count) {
  std::atomic_ref(cells_[first]) |= bits[0];
  for (std::size_t index = 1; index + 1 < count; ++index) cells_[first + index] |= bits[index];
  std::atomic_ref(cells_[first + count - 1]) |= bits[count - 1];
}

void ObjectStarts::clear(Range range) {
  if (range.empty()) return;
  const std::uint64_t first = cell_of(range.begin);
  const std::uint64_t last = cell_of(range.end);
  const std::uint64_t below = low_bits(bit_of(range.begin));
  const std::uint64_t above = ~low_bits(bit_of(range.end));
  if (first == last) {
    std::atomic_ref(cells_[first]) &= below | above;
    return;
  }
  std::atomic_ref(cells_[first]) &= below;
  std::fill(cells_.data() + first + 1, cells_.data() + last, 0);
  std::atomic_ref(cells_[last]) &= above;
}

void ObjectStarts::clear_all() {
  madvise(cells_.data(), (cell_of(heap_.end) + 1) * sizeof(std::uint64_t), MADV_DONTNEED);
}

Address ObjectStarts::last_in(Range range) const {
  const std::uint64_t first = cell_of(range.begin);
  std::uint64_t index = cell_of(range.end);
  std::uint64_t bits = cell(index) & low_bits(bit_of(range.end));
  while (bits == 0 && index > first) bits = cell(--index);
  if (bits == 0) return Address::null;
  const Address start = heap_.begin + index * cell_bytes + (63 - std::countl_zero(bits)) * word_bytes;
  return start >= range.begin ? start : Address::null;
}

}  // namespace heapreel
