#include "rebuild/replay/reference_check.h"

namespace heapreel {

ReferenceCheck::ReferenceCheck(const PositionScale& scale) {
  while ((scale.last() + 1) >> zone_shift_ >= Zones().size()) ++zone_shift_;
}

ReferenceCheck::Summary ReferenceCheck::summarise(const Block& block, const BlockList& heap) const {
  Summary summary;
  // Targets in other blocks are set aside a batch at a time, so that the common cases need no branch.
  std::array<Position, BlockList::batch> others{};
  std::array<Place, BlockList::batch> places;
  const auto check = [&](std::size_t first, std::size_t last) {
    for (; first < last; first += others.size()) {
      std::size_t count = 0;
      std::size_t nulls = 0;
      const std::size_t end = std::min(last, first + others.size());
      for (std::size_t slot = first; slot < end; ++slot) {
        const Position target = block.slots[slot];
        others[count] = target;
        count += static_cast<std::size_t>(target != null_position) & ~block.object_bit(target);
        nulls += static_cast<std::size_t>(target == null_position);
      }
      summary.count.references += end - first - nulls;
      heap.objects_at({others.data(), count}, places.data());
      for (std::size_t index = 0; index < count; ++index) {
        summary.count.dangling += places[index] ? 0 : 1;
        summary.targets[others[index] >> zone_shift_] = true;
      }
    }
  };
  block.for_object_slots(check);
  summary.targets[block.first >> zone_shift_] = true;
  return summary;
}

ReferenceCount ReferenceCheck::count(const Rebuilder& rebuilder) {
  const PositionScale& scale = rebuilder.source().scale();
  Zones vacated;
  for (const Range range : rebuilder.vacated()) {
    const std::size_t last = (scale.position(range.end) - 1) >> zone_shift_;
    for (std::size_t zone = scale.position(range.begin) >> zone_shift_; zone <= last; ++zone)
      vacated[zone] = true;
  }
  const BlockList& heap = rebuilder.heap();
  std::erase_if(summaries_,
                [&](const auto& entry) { return rebuilder.vacated().contains(scale.address(entry.first)); });
  std::vector<std::pair<const Block*, Summary*>> stale;
  for (const auto& block : heap) {
    const auto [entry, is_new] = summaries_.try_emplace(block->first);
    Summary& summary = entry->second;
    const bool was_patched = std::exchange(block->patched, false);
    if (is_new || was_patched || summary.count.dangling > 0 || (summary.targets & vacated).any()) {
      stale.emplace_back(block.get(), &summary);
    }
  }
  for_each_in_parallel(
      stale.size(), [&](std::size_t index) { *stale[index].second = summarise(*stale[index].first, heap); });
  ReferenceCount total;
  for (const auto& [first, summary] : summaries_) {
    total.references += summary.count.references;
    total.dangling += summary.count.dangling;
  }
  return total;
}

Place ReferenceCheck::reachable_dangler(const Rebuilder& rebuilder, const RootSet& roots) {
  const BlockList& heap = rebuilder.heap();
  std::vector<bool> seen(heap.entries());
  std::vector<Place> pending;
  const auto reach = [&](Position target) {
    const Place object = heap.object_at(target);
    if (object && !seen[object.number()]) {
      seen[object.number()] = true;
      pending.push_back(object);
    }
    return static_cast<bool>(object);
  };
  for (const RootEvent& root : roots.roots) {
    if (root.certain && !is_weak(root.kind) && root.holder == Address::null) {
      reach(rebuilder.source().scale().position(root.target));
    }
  }
  while (!pending.empty()) {
    const Place object = pending.back();
    pending.pop_back();
    const ClassFacts& facts = rebuilder.source().classes()[object.type()];
    const std::uint32_t slots =
        facts.shape == Shape::stack_chunk ? facts.fields : object.block->slot_count(object.entry);
    for (std::uint32_t slot = 0; slot < slots; ++slot) {
      const Position target = object.block->slots[object.block->first_slot(object.entry) + slot];
      if (target == null_position || slot == facts.referent_slot || slot == facts.discovered_slot) continue;
      if (!reach(target)) return object;
    }
  }
  return {};
}

}  // namespace heapreel
