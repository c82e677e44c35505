// Positions in four bytes each, or in five for a heap of more than 32 GiB.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

#include "rebuild/heap/column.h"
#include "tracing/format/position.h"

namespace heapreel {

class PositionColumn {
 public:
  PositionColumn() = default;
  /// The entries are unset. None may be larger than `last`.
  PositionColumn(std::size_t size, Position last)
      : low_(size), high_(last > std::numeric_limits<std::uint32_t>::max() ? size : 0) {}

  std::size_t size() const { return low_.size(); }
  bool empty() const { return low_.empty(); }

  Position operator[](std::size_t index) const {
    return high_.empty() ? low_[index] : low_[index] | Position{high_[index]} << 32;
  }
  /// `index` may be `size()`.
  [[gnu::always_inline]] void prefetch(std::size_t index) const { __builtin_prefetch(low_.data() + index); }
  void set(std::size_t index, Position position) {
    low_[index] = static_cast<std::uint32_t>(position);
    if (!high_.empty()) [[unlikely]]
      high_[index] = High{static_cast<std::uint8_t>(position >> 32)};
  }
  /// These two may run on several threads at once. While an entry is being stored, a load may give half of
  /// it.
  Position load(std::size_t index) const {
    const Position low = std::atomic_ref(low_[index]).load(std::memory_order_relaxed);
    if (high_.empty()) return low;
    return low | Position{std::atomic_ref(high_[index]).load(std::memory_order_relaxed)} << 32;
  }
  void store(std::size_t index, Position position) {
    std::atomic_ref(low_[index]).store(static_cast<std::uint32_t>(position), std::memory_order_relaxed);
    if (!high_.empty()) [[unlikely]]
      std::atomic_ref(high_[index])
          .store(High{static_cast<std::uint8_t>(position >> 32)}, std::memory_order_relaxed);
  }
  void set_null(std::size_t first, std::size_t last) {
    std::fill(low_.data() + first, low_.data() + last, 0);
    if (!high_.empty()) std::fill(high_.data() + first, high_.data() + last, High{});
  }

 private:
  // A store of a plain byte could alias anything, and would make the compiler reload every loop's state.
  enum High : std::uint8_t {};

  // Mutable only because `std::atomic_ref` cannot load from a constant.
  mutable Column<std::uint32_t> low_;
  mutable Column<High> high_;
};

}  // namespace heapreel
