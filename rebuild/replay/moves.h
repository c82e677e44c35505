// Visits the objects of a block that a collection made, each with its earlier self.
#pragma once

#include <array>

#include "rebuild/replay/block_list.h"

namespace heapreel {

/// Calls `visit(source, was, is)` for each object that has a source. `was` is what `earlier.object_at` finds.
template <typename Visit>
void for_each_move(Block& block, const BlockList& earlier, const Visit& visit) {
  std::array<Position, BlockList::batch> sources{};
  std::array<Entry, BlockList::batch> entries{};
  std::array<Place, BlockList::batch> places;
  Place last;
  for (Entry entry = 0; entry < block.size();) {
    // A compaction keeps neighbours together, and then the next source needs no lookup.
    for (; last && entry < block.size() && ++last.entry < last.block->size(); ++entry) {
      if (block.sources[entry] != last.position() || !block.is_object(entry) ||
          !last.block->is_object(last.entry))
        break;
      visit(last.position(), last, Place{&block, entry});
    }
    std::size_t count = 0;
    for (; entry < block.size() && count < BlockList::batch; ++entry) {
      entries[count] = entry;
      sources[count] = block.sources[entry];
      count += block.is_object(entry) && sources[count] != null_position ? 1 : 0;
    }
    earlier.objects_at({sources.data(), count}, places.data());
    for (const Place was : std::span(places.data(), count)) {
      if (!was) continue;
      was.block->prefetch_row(was.entry);
      if (!was.block->ids.empty()) __builtin_prefetch(&was.block->ids[was.entry]);
    }
    for (std::size_t index = 0; index < count; ++index)
      visit(sources[index], places[index], Place{&block, entries[index]});
    last = count == 0 ? Place{} : places[count - 1];
  }
}

}  // namespace heapreel
