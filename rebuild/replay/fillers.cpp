#include "rebuild/replay/fillers.h"

#include <atomic>

#include "rebuild/heap/shared_bits.h"

namespace heapreel {
namespace {

bool is_sourceless(const Block& block, Entry entry) {
  return block.sources[entry] == null_position && block.is_object(entry);
}

}  // namespace

bool lacks_sources(const Block& block, const ClassTable& classes) {
  for (Entry entry = 0; entry < block.size(); ++entry) {
    if (is_sourceless(block, entry) && !classes[block.type(entry)].may_be_filler) return true;
  }
  return false;
}

void forget_filler_sources(Block& block, const BlockList& earlier, const ClassTable& classes) {
  for (Entry entry = 0; entry < block.size(); ++entry) {
    const Position source = block.sources[entry];
    if (source != null_position && block.is_object(entry) && classes[block.type(entry)].may_be_filler &&
        !earlier.object_at(source))
      block.sources.set(entry, null_position);
  }
}

void kill_sourceless(Block& block) {
  for (Entry entry = 0; entry < block.size(); ++entry) {
    if (is_sourceless(block, entry)) block.kill(entry);
  }
  block.recount();
}

void kill_unreferenced(std::span<Block* const> added, const BlockList& heap, const RootSet& roots,
                       const ClassTable& classes, const PositionScale& scale) {
  if (added.empty()) return;
  const auto is_suspect = [&](const Block& block, Entry entry) {
    return is_sourceless(block, entry) && classes[block.type(entry)].may_be_filler;
  };
  // Few zones hold a suspect, so this small table spares most lookups.
  constexpr unsigned zone_shift = 10;
  std::vector<std::atomic<bool>> has_suspect(
      heap.size() == 0 ? 0 : (heap[heap.size() - 1].end() >> zone_shift) + 1);
  for_each_in_parallel(added.size(), [&](std::size_t index) {
    const Block& block = *added[index];
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (is_suspect(block, entry))
        has_suspect[block.position(entry) >> zone_shift].store(true, std::memory_order_relaxed);
    }
  });
  SharedBits referenced(heap.entries());
  const auto note = [&](Position target) {
    const std::size_t zone = target >> zone_shift;
    if (zone >= has_suspect.size() || !has_suspect[zone].load(std::memory_order_relaxed)) return;
    const Place object = heap.object_at(target);
    if (object && !referenced.contains(object.number())) referenced.insert(object.number());
  };
  for (const RootEvent& root : roots.roots) note(scale.position(root.target));
  for_each_in_parallel(heap.size(), [&](std::size_t index) {
    heap[index].for_object_slots([&](std::size_t slot, std::size_t last) {
      for (; slot < last; ++slot) note(heap[index].slots[slot]);
    });
  });
  for_each_in_parallel(added.size(), [&](std::size_t index) {
    Block& block = *added[index];
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (is_suspect(block, entry) && !referenced.contains(block.first_number + entry)) block.kill(entry);
    }
    block.recount();
  });
}

}  // namespace heapreel
