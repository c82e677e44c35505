// The part of Rebuilder that saves and restores identity.
#include "rebuild/replay/keyframe_ids.h"

#include "rebuild/replay/rebuilder.h"

namespace heapreel {
namespace {

/// How many objects lie before each block, with the total at the end.
std::vector<std::uint64_t> objects_before(const BlockList& heap) {
  std::vector<std::uint64_t> counts{0};
  for (const auto& block : heap) counts.push_back(counts.back() + block->objects().objects);
  return counts;
}

}  // namespace

KeyframeIds Rebuilder::save_ids() const {
  const std::vector<std::uint64_t> first = objects_before(heap_);
  KeyframeIds saved{Column<ObjectId>(first.back()), next_id(), origins_, samples_.all()};
  for_each_in_parallel(heap_.size(), [&](std::size_t index) {
    const Block& block = heap_[index];
    ObjectId* next = saved.ids.data() + first[index];
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (block.is_object(entry)) *next++ = block.id(entry);
    }
  });
  return saved;
}

bool Rebuilder::restore_ids(const KeyframeIds& saved) {
  const std::vector<std::uint64_t> first = objects_before(heap_);
  if (first.back() != saved.ids.size()) return false;
  for_each_in_parallel(heap_.size(), [&](std::size_t index) {
    Block& block = heap_[index];
    const ObjectId* next = saved.ids.data() + first[index];
    block.ids.resize(block.size());
    for (Entry entry = 0; entry < block.size(); ++entry)
      block.ids[entry] = block.is_object(entry) ? *next++ : ObjectId::none;
  });
  identity_ = true;
  next_id_ = raw(saved.next_id);
  origins_ = saved.origins;
  samples_.add(saved.samples);
  return true;
}

}  // namespace heapreel
