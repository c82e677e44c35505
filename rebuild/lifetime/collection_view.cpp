#include "rebuild/lifetime/collection_view.h"

#include <algorithm>

namespace heapreel {
namespace {

constexpr auto is_lower = [](const ChangedSlot& left, const ChangedSlot& right) {
  if (left.holder.block != right.holder.block) return left.holder.block->first < right.holder.block->first;
  return std::pair(left.holder.entry, left.slot) < std::pair(right.holder.entry, right.slot);
};

}  // namespace

void CollectionView::observe(const Rebuilder& rebuilder) {
  rebuilder_ = &rebuilder;
  const State state = rebuilder.state().value();
  collection_ = state.collection;
  // One collection can change millions of slots, so their memory is given back.
  if (state.side == Side::before) changed_slots_ = std::vector<ChangedSlot>();
  const std::size_t earlier_slots = changed_slots_.size();
  changed_slots_.reserve(earlier_slots + rebuilder.changes().overwrites.size());
  for (const Overwrite& store : rebuilder.changes().overwrites) {
    if (!is_added(*store.holder.block))
      changed_slots_.push_back(
          {store.holder, store.slot, store.was, state.side == Side::before ? store.is : store.was});
  }
  const auto added = changed_slots_.begin() + static_cast<std::ptrdiff_t>(earlier_slots);
  if (!std::is_sorted(added, changed_slots_.end(), is_lower))
    std::stable_sort(added, changed_slots_.end(), is_lower);
  if (state.side == Side::before) return;
  // Where both the program and the collector wrote a slot, the program's entry has both earlier values.
  std::inplace_merge(changed_slots_.begin(), added, changed_slots_.end(), is_lower);
  const auto is_same = [](const ChangedSlot& left, const ChangedSlot& right) {
    return left.holder.block == right.holder.block && left.holder.entry == right.holder.entry &&
           left.slot == right.slot;
  };
  changed_slots_.erase(std::unique(changed_slots_.begin(), changed_slots_.end(), is_same),
                       changed_slots_.end());
}

std::span<const ChangedSlot> CollectionView::changed_slots(const Block& block) const {
  const auto block_start = [](const ChangedSlot& slot) { return slot.holder.block->first; };
  return {std::ranges::lower_bound(changed_slots_, block.first, {}, block_start),
          std::ranges::upper_bound(changed_slots_, block.first, {}, block_start)};
}

Place CollectionView::earlier_object(Position position) const {
  if (Block* block = dropped().block_at(position)) {
    if (!block->is_decoded()) source().decode({&block, 1}, dropped());
    return {block, block->find_object(position)};
  }
  for (const BlockList* list : {&rebuilder_->changes().before_deaths, &heap()}) {
    Block* block = list->block_at(position);
    if (block != nullptr && !is_added(*block)) return {block, block->find_object(position)};
  }
  return {};
}

}  // namespace heapreel
