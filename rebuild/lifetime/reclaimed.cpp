#include "rebuild/lifetime/reclaimed.h"

#include <algorithm>
#include <array>

namespace heapreel {

Reclaimed::Reclaimed(const Rebuilder& rebuilder)
    : rebuilder_(rebuilder), dropped_(rebuilder.dropped()), thinned_(rebuilder.changes().before_deaths) {
  for (const BlockList* list : {&dropped_, &thinned_}) {
    for (const auto& block : *list) {
      if (!was_new(*block)) blocks_.push_back(block.get());
    }
  }
  if (blocks_.empty()) return;
  fates_.resize(dropped_.entries() + thinned_.entries());
  for_each_in_parallel(rebuilder.added().size(), [&](std::size_t index) {
    const Block& block = *rebuilder.added()[index];
    std::array<Position, BlockList::batch> sources{};
    std::array<Place, BlockList::batch> places;
    for (Entry entry = 0; entry < block.size();) {
      std::size_t count = 0;
      for (; entry < block.size() && count < sources.size(); ++entry) {
        if (block.is_object(entry)) sources[count++] = block.sources[entry];
      }
      dropped_.objects_at({sources.data(), count}, places.data());
      for (const Place survivor : std::span(places.data(), count)) {
        if (survivor) fates_[survivor.number()] = survived;
      }
    }
  });
  for_each_in_parallel(thinned_.size(), [&](std::size_t index) {
    const Block& was = thinned_[index];
    const Block& is = *rebuilder.heap().block_at(was.first);
    for (Entry entry = 0; entry < was.size(); ++entry)
      fates_[dropped_.entries() + was.first_number + entry] = is.is_object(entry) ? survived : reclaimed;
  });
}

bool Reclaimed::was_new(const Block& block) const {
  const GcIndex collection = rebuilder_.state().value().collection;
  // Restated objects have ids of their own if they were seen before.
  return block.origin == after(collection) || (block.origin == before(collection) && block.ids.empty());
}

Place Reclaimed::earlier_object(Position position) const {
  for (const BlockList* list : {&dropped_, &thinned_, &rebuilder_.heap()}) {
    if (Block* block = list->block_at(position))
      return was_new(*block) ? Place{} : Place{block, block->find_object(position)};
  }
  return {};
}

std::uint64_t Reclaimed::number(Place object) const {
  return is_in(dropped_, *object.block) ? object.number() : dropped_.entries() + object.number();
}

bool Reclaimed::contains(Place object) const {
  return (is_in(dropped_, *object.block) || is_in(thinned_, *object.block)) &&
         fates_[number(object)] != survived;
}

}  // namespace heapreel
