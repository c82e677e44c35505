#include "rebuild/lifetime/skipped_stores.h"

#include <algorithm>

#include "rebuild/replay/moves.h"

namespace heapreel {
namespace {

class StoreFinder {
 public:
  StoreFinder(const Rebuilder& rebuilder, const Reclaimed& reclaimed)
      : rebuilder_(rebuilder), reclaimed_(reclaimed), dropped_(rebuilder.dropped()) {}

  std::vector<SkippedStore> find(Block& block) {
    if (block.origin == rebuilder_.state()) {
      for_each_move(block, dropped_, [&](Position, Place was, Place is) { compare_moved(was, is); });
    } else {
      compare_kept(block);
    }
    return std::move(stores_);
  }

 private:
  void compare(Place holder, std::uint32_t slot, Position was) {
    const Position is = holder.block->slots[holder.block->first_slot(holder.entry) + slot];
    if (was == is && dropped_.block_at(was) == nullptr) return;
    const Place earlier = reclaimed_.earlier_object(was);
    const ObjectId id = earlier ? earlier.block->id(earlier.entry) : ObjectId::none;
    const ObjectId later = rebuilder_.heap().id_at(is);
    if (id != later) stores_.push_back({holder, slot, id, later == ObjectId::none});
  }

  void compare_moved(Place was, Place is) {
    if (!was || !was.has_shape_of(is)) return;
    for (std::uint32_t slot = 0; slot < is.block->slot_count(is.entry); ++slot)
      compare(is, slot, was.block->slots[was.block->first_slot(was.entry) + slot]);
  }

  void compare_kept(Block& block) {
    const std::vector<Overwrite>& overwrites = rebuilder_.changes().overwrites;
    auto next = std::ranges::lower_bound(overwrites, block.first, {},
                                         [](const Overwrite& store) { return store.holder.block->first; });
    const Position low = dropped_.size() == 0 ? 0 : dropped_[0].first;
    const Position high = dropped_.size() == 0 ? 0 : dropped_[dropped_.size() - 1].end();
    std::vector<std::pair<std::uint32_t, Position>> earlier;  // By index into the block's slots.
    for (; next != overwrites.end() && next->holder.block == &block; ++next)
      earlier.emplace_back(block.first_slot(next->holder.entry) + next->slot, next->was);
    std::ranges::stable_sort(earlier, {}, &std::pair<std::uint32_t, Position>::first);

    auto change = earlier.begin();
    Place holder{&block, 0};
    for (std::uint32_t index = 0; index < block.slots.size(); ++index) {
      while (change != earlier.end() && change->first < index) ++change;
      const bool has_changed = change != earlier.end() && change->first == index;
      const Position was = has_changed ? change->second : block.slots[index];
      if (!has_changed && was - low >= high - low) continue;
      while (block.first_slot(holder.entry + 1) <= index) ++holder.entry;
      if (block.is_object(holder.entry)) compare(holder, index - block.first_slot(holder.entry), was);
    }
  }

  const Rebuilder& rebuilder_;
  const Reclaimed& reclaimed_;
  const BlockList& dropped_;
  std::vector<SkippedStore> stores_;
};

}  // namespace

std::vector<SkippedStore> skipped_stores(const Rebuilder& rebuilder, const Reclaimed& reclaimed) {
  const BlockList& heap = rebuilder.heap();
  std::vector<std::vector<SkippedStore>> by_block(heap.size());
  for_each_in_parallel(heap.size(), [&](std::size_t index) {
    by_block[index] = StoreFinder(rebuilder, reclaimed).find(heap[index]);
  });
  std::vector<SkippedStore> all;
  for (const std::vector<SkippedStore>& some : by_block) all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace heapreel
