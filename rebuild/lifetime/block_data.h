// What an observer keeps about each block of the heap, from one collection to the next.
#pragma once

#include <vector>

#include "rebuild/lifetime/collection_view.h"

namespace heapreel {

/// A block's data has the same index as the block has in its BlockList. New blocks get `Data{}`.
template <typename Data>
class BlockData {
 public:
  /// Starts afresh. A keyframe replaces every block, so call this before `follow` sees one.
  void reset(const BlockList& heap = {}) {
    blocks_.clear();
    for (const auto& block : heap) blocks_.push_back(block.get());
    in_heap_ = std::vector<Data>(heap.size());
    in_dropped_.clear();
  }

  /// Call it after each collection.
  void follow(const CollectionView& view) {
    const std::vector<const Block*> blocks = std::move(blocks_);
    std::vector<Data> data = std::move(in_heap_);
    reset(view.heap());
    in_dropped_.resize(view.dropped().size());
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const Position first = blocks[index]->first;
      Data& place = view.heap().block_at(first) == blocks[index]
                        ? in_heap_[view.heap().index_from(first)]
                        : in_dropped_[view.dropped().index_from(first)];
      place = std::move(data[index]);
    }
  }

  Data& operator[](std::size_t index) { return in_heap_[index]; }
  const Data& operator[](std::size_t index) const { return in_heap_[index]; }
  std::size_t size() const { return in_heap_.size(); }
  /// For the blocks that the last collection dropped.
  std::vector<Data>& dropped() { return in_dropped_; }

 private:
  std::vector<const Block*> blocks_;
  std::vector<Data> in_heap_;
  std::vector<Data> in_dropped_;
};

}  // namespace heapreel
