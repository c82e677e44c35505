// Where the objects that the trace describes begin: one bit for each word of the heap. It lets the recorder
// find an object from a changed card, and tell a reference on a stack from a number. Threads may change
// disjoint ranges at the same time.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "tracing/format/bits.h"
#include "tracing/format/range_set.h"
#include "tracing/format/sparse_table.h"

namespace heapreel {

class ObjectStarts {
 public:
  /// The heap bytes that one word of the bitmap stands for.
  static constexpr std::uint64_t cell_bytes = 64 * word_bytes;

  explicit ObjectStarts(Range heap) : heap_(heap), cells_(heap.bytes() / cell_bytes + 2) {}

  /// For any address at all.
  bool contains(Address address) const {
    return heap_.contains(address) && raw(address) % word_bytes == 0 &&
           ((cell(cell_of(address)) >> bit_of(address)) & 1) != 0;
  }

  /// Whether a word of a stack, or another that may be no reference, counts as pointing to an object.
  bool may_contain(Address address) const {
    if (contains(address)) return !hidden_.contains(address);
    return raw(address) % word_bytes == 0 && heap_.contains(address) && unknown_.contains(address);
  }
  /// These ranges hold objects that have not been walked, so each of their words may be a start.
  void set_unknown(RangeSet ranges) { unknown_ = std::move(ranges); }
  /// The starts in these ranges are those of the collection's other side, which `may_contain` leaves out.
  void set_hidden(RangeSet ranges) { hidden_ = std::move(ranges); }
  bool is_hidden(Address address) const { return contains(address) && hidden_.contains(address); }

  std::uint64_t cell_of(Address address) const { return (address - heap_.begin) / cell_bytes; }
  unsigned bit_of(Address address) const { return (address - heap_.begin) / word_bytes % 64; }
  std::uint64_t cell(std::uint64_t index) const {
    return std::atomic_ref(cells_[index]).load(std::memory_order_relaxed);
  }

  void prefetch(Address address) const { __builtin_prefetch(&cells_[cell_of(address)]); }

  /// Adds the starts in `bits`, whose first word is the cell `first`.
  void merge(std::uint64_t first, const std::uint64_t* bits, std::size_t count);
  void add(Address address) {
    std::atomic_ref(cells_[cell_of(address)]) |= std::uint64_t{1} << bit_of(address);
  }
  /// True if it was there. Of several threads that remove one address, one gets true.
  bool remove(Address address) {
    const std::uint64_t bit = std::uint64_t{1} << bit_of(address);
    return (std::atomic_ref(cells_[cell_of(address)]).fetch_and(~bit, std::memory_order_relaxed) & bit) != 0;
  }
  void clear(Range range);
  /// Also gives the memory back.
  void clear_all();

  /// The last start in `range`, or null.
  Address last_in(Range range) const;

  /// Leaves out the starts that `except` has too, a bitmap of the same form.
  template <typename Visit>
  void for_each(Range range, const Visit& visit, const std::uint64_t* except = nullptr) const {
    if (range.empty()) return;
    const std::uint64_t first = cell_of(range.begin);
    const std::uint64_t last = cell_of(range.end);
    for (std::uint64_t index = first; index <= last; ++index) {
      std::uint64_t bits = cell(index);
      if (except != nullptr && bits != 0) bits &= ~except[index];
      if (index == first) bits &= ~low_bits(bit_of(range.begin));
      if (index == last) bits &= low_bits(bit_of(range.end));
      const Address base = heap_.begin + index * cell_bytes;
      for (; bits != 0; bits &= bits - 1) visit(base + std::countr_zero(bits) * word_bytes);
    }
  }

 private:
  Range heap_;
  SparseTable<std::uint64_t> cells_;
  RangeSet unknown_;
  RangeSet hidden_;
};

}  // namespace heapreel
