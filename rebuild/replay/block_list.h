// The blocks of one state in address order, and the way from a position to its object.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "rebuild/replay/block.h"
#include "tracing/format/range_set.h"

namespace heapreel {

/// One entry of one block; false if there is none.
struct Place {
  Block* block = nullptr;
  Entry entry = no_entry;

  explicit operator bool() const { return entry != no_entry; }
  Position position() const { return block->position(entry); }
  ClassId type() const { return block->type(entry); }
  /// Its index among the entries of all the list's blocks.
  std::uint64_t number() const { return block->first_number + entry; }
  bool has_shape_of(Place other) const { return block->has_shape_of(entry, *other.block, other.entry); }
};

/// Runs `work(index)` for each index below `count` on TBB's threads. If several throw, the error is that of
/// the lowest index, so that it does not depend on the number of threads.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

class BlockList {
 public:
  using Blocks = std::vector<std::unique_ptr<Block>>;

  BlockList() = default;
  explicit BlockList(Blocks blocks) { insert(std::move(blocks)); }
  // These two leave the blocks below the lowest change untouched, and renumber the rest.
  /// Throws FormatError if two overlap.
  void insert(Blocks blocks);
  /// Takes out the blocks in `ranges`. Throws FormatError if one lies partly outside them.
  Blocks remove(const RangeSet& ranges, const PositionScale& scale);
  /// Leaves the list empty.
  Blocks take() { return std::exchange(*this, {}).blocks_; }

  std::size_t size() const { return blocks_.size(); }
  Block& operator[](std::size_t index) const { return *blocks_[index]; }
  auto begin() const { return blocks_.begin(); }
  auto end() const { return blocks_.end(); }
  std::uint64_t entries() const { return entries_; }
  Amount objects() const;

  /// The first block that ends after `position`, or `size()`.
  std::size_t index_from(Position position) const {
    const std::uint64_t granule = position >> shift_;
    if (granule + 1 >= directory_.size()) return size();
    std::size_t index = directory_[granule];
    const std::size_t last = directory_[granule + 1];
    if (last - index > 4) return std::upper_bound(&ends_[index], &ends_[last], position) - ends_.data();
    while (ends_[index] <= position) ++index;
    return index;
  }
  /// Null if no block holds `position`.
  Block* block_at(Position position) const {
    const std::size_t index = index_from(position);
    return index < size() && blocks_[index]->first <= position ? blocks_[index].get() : nullptr;
  }
  /// Finds nothing in a block that is not decoded.
  Place object_at(Position position) const {
    Block* block = block_at(position);
    return block == nullptr ? Place{} : Place{block, block->find_object(position)};
  }
  /// `object_at` for up to `batch` positions. In a large heap each lookup misses the cache, and here the
  /// misses overlap.
  static constexpr std::size_t batch = 128;
  void objects_at(std::span<const Position> positions, Place* places) const;
  /// Null if no object starts there. A block that is not decoded cannot tell, and assumes that one does.
  ObjectId id_at(Position position) const;

 private:
  void reindex_from(std::size_t first);

  Blocks blocks_;
  std::vector<Position> ends_;            ///< With one more at the end, beyond every position.
  std::vector<std::uint32_t> directory_;  ///< `index_from` of each granule's first position.
  unsigned shift_ = 0;
  std::uint64_t entries_ = 0;
};

}  // namespace heapreel
