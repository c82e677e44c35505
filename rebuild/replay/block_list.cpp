#include "rebuild/replay/block_list.h"

#include <tbb/parallel_for.h>

#include <exception>
#include <mutex>

namespace heapreel {

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) return work(0);
  std::mutex mutex;
  std::size_t failed = count;
  std::exception_ptr error;
  const auto run = [&](std::size_t index) {
    try {
      work(index);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (index > failed) return;
      failed = index;
      error = std::current_exception();
    }
  };
  tbb::parallel_for(std::size_t{0}, count, run, tbb::simple_partitioner());
  if (error) std::rethrow_exception(error);
}

void BlockList::insert(Blocks blocks) {
  if (blocks.empty()) return;
  const auto lower = [](const auto& left, const auto& right) { return left->first < right->first; };
  std::sort(blocks.begin(), blocks.end(), lower);
  const auto first = static_cast<std::ptrdiff_t>(index_from(blocks.front()->first));
  const auto added =
      blocks_.insert(blocks_.end(), std::move_iterator(blocks.begin()), std::move_iterator(blocks.end()));
  std::inplace_merge(blocks_.begin() + first, added, blocks_.end(), lower);
  reindex_from(first);
}

BlockList::Blocks BlockList::remove(const RangeSet& ranges, const PositionScale& scale) {
  Blocks removed;
  std::size_t first = size();
  for (const Range range : ranges) {
    const Position begin = scale.position(range.begin);
    const Position end = scale.position(range.end);
    for (std::size_t index = index_from(begin); index < size() && blocks_[index]->first < end; ++index) {
      require_format(blocks_[index]->first >= begin && ends_[index] <= end,
                     "a collection drops part of a run");
      first = std::min(first, index);
      removed.push_back(std::move(blocks_[index]));
    }
  }
  if (removed.empty()) return removed;
  blocks_.erase(std::remove(blocks_.begin() + static_cast<std::ptrdiff_t>(first), blocks_.end(), nullptr),
                blocks_.end());
  reindex_from(first);
  return removed;
}

void BlockList::reindex_from(std::size_t first) {
  ends_.resize(first);
  const Position unchanged_below = first == 0 ? 0 : ends_.back();
  entries_ = first == 0 ? 0 : blocks_[first - 1]->first_number + blocks_[first - 1]->size();
  for (const auto& block : std::span(blocks_).subspan(first)) {
    require_format(ends_.empty() || ends_.back() <= block->first, "two runs overlap");
    ends_.push_back(block->end());
    block->first_number = entries_;
    entries_ += block->size();
  }
  const Position last_end = ends_.empty() ? 0 : ends_.back();
  ends_.push_back(std::numeric_limits<Position>::max());

  // The granules only grow, unless all is new. Otherwise their size would swing with every collection.
  const std::size_t granules = std::max<std::size_t>(4096, 8 * size());
  const unsigned earlier_shift = shift_;
  if (first == 0) shift_ = 0;
  while (last_end >> shift_ > granules) ++shift_;
  const std::uint64_t first_granule = shift_ == earlier_shift ? unchanged_below >> shift_ : 0;
  std::uint32_t index = first_granule == 0 ? 0 : directory_[first_granule - 1];
  directory_.resize((last_end >> shift_) + 2);
  for (std::uint64_t granule = first_granule; granule < directory_.size(); ++granule) {
    while (ends_[index] <= granule << shift_) ++index;
    directory_[granule] = index;
  }
}

Amount BlockList::objects() const {
  Amount total;
  for (const auto& block : blocks_) total += block->objects();
  return total;
}

void BlockList::objects_at(std::span<const Position> positions, Place* places) const {
  for (std::size_t index = 0; index < positions.size(); ++index) {
    places[index] = {block_at(positions[index])};
    if (places[index].block != nullptr) places[index].block->prefetch_cell(positions[index]);
  }
  for (std::size_t index = 0; index < positions.size(); ++index) {
    if (places[index].block != nullptr)
      places[index].entry = places[index].block->find_object(positions[index]);
  }
}

ObjectId BlockList::id_at(Position position) const {
  const Block* block = block_at(position);
  if (block == nullptr) return ObjectId::none;
  if (!block->is_decoded()) return ObjectId{raw(block->first_id) + (position - block->first)};
  const Entry entry = block->find_object(position);
  return entry == no_entry ? ObjectId::none : block->id(entry);
}

}  // namespace heapreel
