#include "analysis/audit/slot_comparison.h"

#include <atomic>

namespace heapreel {
namespace {

/// The collector recodes a parked thread's frames when it first copies them, so those are not compared.
std::uint32_t comparable_slots(const CollectionView& view, Place object) {
  const ClassFacts& facts = view.source().classes()[object.type()];
  return facts.shape == Shape::stack_chunk ? facts.fields : object.block->slot_count(object.entry);
}

/// A replay decodes new objects only on demand, and their slots are about to be compared.
void decode_sources(const CollectionView& view) {
  std::vector<std::atomic<bool>> is_wanted(view.dropped().size());
  const std::span<Block* const> added = view.rebuilder().added();
  for_each_in_parallel(added.size(), [&](std::size_t index) {
    const Block& block = *added[index];
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (block.slot_count(entry) == 0 || !block.is_object(entry) || block.sources[entry] == null_position)
        continue;
      std::atomic<bool>& wanted = is_wanted[view.dropped().index_from(block.sources[entry])];
      if (!wanted.load(std::memory_order_relaxed)) wanted = true;
    }
  });
  std::vector<Block*> blocks;
  for (std::size_t index = 0; index < is_wanted.size(); ++index) {
    if (is_wanted[index]) blocks.push_back(&view.dropped()[index]);
  }
  view.source().decode(blocks, view.dropped());
}

void compare_slot(const CollectionView& view, Place holder, std::uint32_t slot, Position then,
                  std::vector<ChangedEdge>& changed) {
  const Position position = holder.block->slots[holder.block->first_slot(holder.entry) + slot];
  if (then == null_position && position == null_position) return;
  const Place now = view.heap().object_at(position);
  if (now && then != null_position && view.earlier_position(now) == then) return;
  // The collector relinks its own list of references as it likes.
  if (slot != view.source().classes()[holder.type()].discovered_slot)
    changed.push_back({view.earlier_position(holder), slot, then, now});
}

/// Adds to `comparable` what the next collection will check, if it leaves the block alone.
SlotComparison compare_block(const ReachTracker& reach, Block& block, std::uint64_t& comparable) {
  const CollectionView& view = reach.view();
  const bool is_added = view.is_added(block);
  PositionColumn kept_slots;
  if (!is_added) {
    kept_slots = block.slots;
    for (const ChangedSlot& slot : view.changed_slots(block)) kept_slots.set(slot.index(), slot.before);
  }
  SlotComparison result;
  const std::span<const Hold> holds = reach.holds(block);
  for (Place holder{&block, 0}; holder.entry < block.size(); ++holder.entry) {
    // What a dead object points to is nobody's concern.
    if (holds[holder.entry] == Hold::none || block.slot_count(holder.entry) == 0) continue;
    comparable += comparable_slots(view, holder);
    const Place earlier = is_added ? view.dropped().object_at(block.sources[holder.entry]) : holder;
    if (!earlier) {
      result.unproven += block.slot_count(holder.entry);
      continue;
    }
    const PositionColumn& slots = is_added ? earlier.block->slots : kept_slots;
    const std::uint32_t first = earlier.block->first_slot(earlier.entry);
    const std::uint32_t count = std::min(comparable_slots(view, holder), comparable_slots(view, earlier));
    result.checked += count;
    for (std::uint32_t slot = 0; slot < count; ++slot)
      compare_slot(view, holder, slot, slots[first + slot], result.changed);
  }
  return result;
}

}  // namespace

SlotComparison SlotComparer::compare(const ReachTracker& reach) {
  const CollectionView& view = reach.view();
  const BlockList& heap = view.heap();
  reach.searched_everything() ? comparable_.reset(heap) : comparable_.follow(view);
  for (const auto& [object, previous] : reach.changes()) {
    std::uint64_t& slots = comparable_[heap.index_from(object.block->first)];
    if (previous == Hold::none) slots += comparable_slots(view, object);
    if (reach.hold(object) == Hold::none) slots -= comparable_slots(view, object);
  }
  SlotComparison all;
  std::vector<std::size_t> renewed;
  for (std::size_t index = 0; index < heap.size(); ++index) {
    if (reach.is_renewed(heap[index])) {
      renewed.push_back(index);
    } else {
      all.checked += comparable_[index];
    }
  }
  decode_sources(view);
  std::vector<SlotComparison> parts(renewed.size());
  for_each_in_parallel(renewed.size(), [&](std::size_t index) {
    std::uint64_t comparable = 0;
    parts[index] = compare_block(reach, heap[renewed[index]], comparable);
    comparable_[renewed[index]] = comparable;
  });
  for (const SlotComparison& part : parts) {
    all.checked += part.checked;
    all.unproven += part.unproven;
    all.changed.insert(all.changed.end(), part.changed.begin(), part.changed.end());
  }
  for (const ChangedSlot& slot : view.changed_slots()) {
    const Block& block = *slot.holder.block;
    if (reach.is_renewed(block) || heap.block_at(block.first) != &block) continue;
    if (reach.hold(slot.holder) != Hold::none && slot.slot < comparable_slots(view, slot.holder))
      compare_slot(view, slot.holder, slot.slot, slot.before, all.changed);
  }
  return all;
}

}  // namespace heapreel
