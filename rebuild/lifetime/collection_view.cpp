#include "rebuild/lifetime/collection_view.h"

#include <algorithm>

namespace heapreel {
namespace {

std::pair<Position, std::size_t> address_order(const ChangedSlot& slot) {
  return {slot.holder.block->first, slot.index()};
}

}  // namespace

void CollectionView::observe(const Rebuilder& rebuilder) {
  rebuilder_ = &rebuilder;
  const State state = rebuilder.state().value();
  collection_ = state.collection;
  if (state.side == Side::before) changed_slots_.clear();
  for (const Overwrite& store : rebuilder.changes().overwrites) {
    if (!is_added(*store.holder.block))
      changed_slots_.push_back(
          {store.holder, store.slot, store.was, state.side == Side::before ? store.is : store.was});
  }
  if (state.side == Side::before) return;
  // Where both the program and the collector wrote a slot, the program's entry has both earlier values.
  std::ranges::stable_sort(changed_slots_, {}, address_order);
  const auto is_same = [](const ChangedSlot& left, const ChangedSlot& right) {
    return address_order(left) == address_order(right);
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
