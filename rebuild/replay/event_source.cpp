#include "rebuild/replay/event_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "tracing/format/patch_codec.h"

namespace heapreel {
namespace {

ClassTable class_table_of(const Recording& recording) {
  try {
    return {*recording.catalog(), recording.run()};
  } catch (const FormatError& error) {
    throw InputError(fmt::format("{} is damaged: {}", recording.path().string(), error.what()));
  }
}

void apply_patch(const Patch& patch, SlotDecoder& targets, const BlockList& heap,
                 std::vector<Overwrite>* overwrites = nullptr) {
  std::size_t index = heap.index_from(patch.object);
  Entry entry = index < heap.size() ? heap[index].find_entry(patch.object) : no_entry;
  require_format(entry != no_entry && patch.first_slot <= heap[index].slot_count(entry),
                 "a patch hits no object");
  std::size_t slot = heap[index].first_slot(entry) + patch.first_slot;
  for (std::size_t left = patch.count;; slot = 0, entry = 0) {
    Block& block = heap[index];
    const std::size_t last = std::min(block.slots.size(), slot + left);
    left -= last - slot;
    for (; slot < last; ++slot) {
      const Position target = targets.get(patch.object);
      if (overwrites != nullptr && block.slots[slot] != target) {
        while (block.first_slot(entry + 1) <= slot) ++entry;
        const auto within = static_cast<std::uint32_t>(slot - block.first_slot(entry));
        if (block.is_object(entry))
          overwrites->push_back({{&block, entry}, within, block.slots[slot], target});
      }
      block.slots.set(slot, target);
    }
    std::atomic_ref(block.patched).store(true, std::memory_order_relaxed);
    if (left == 0) return;
    require_format(++index < heap.size() && heap[index].first == block.end() && heap[index].is_decoded(),
                   "a patch runs past its objects");
  }
}

}  // namespace

EventSource::EventSource(Recording recording)
    : recording_(std::move(recording)),
      classes_(class_table_of(recording_)),
      scale_(recording_.run().reserved) {}

State EventSource::stand_in(State state) const {
  // A trace begins with a keyframe, which has both states.
  const bool is_missing = state.side == Side::before && stored(state.collection).header.info.lacks_before;
  return is_missing ? State::at_ordinal(state.ordinal() - 1) : state;
}

Checkpoint EventSource::checkpoint(State state) const {
  if (stand_in(state) != state) {
    Checkpoint previous = checkpoint(stand_in(state));
    return {.spaces = std::move(previous.spaces), .unused = std::move(previous.unused)};
  }
  return reader().read(stored(state.collection), {ChunkKind::checkpoint, state.side},
                       [&](const Chunk& chunk) { return read_checkpoint(chunk, reader().run()); });
}

RootSet EventSource::roots(State state) const {
  state = stand_in(state);
  return reader().read(stored(state.collection), {ChunkKind::roots, state.side},
                       [&](const Chunk& chunk) { return read_roots(chunk, scale_, *reader().catalog()); });
}

std::vector<SampleEvent> EventSource::samples(GcIndex collection) const {
  std::vector<SampleEvent> all;
  for (const ChunkPlace& place : stored(collection).all(ChunkKind::samples, Side::before)) {
    const std::vector<SampleEvent> some = reader().read(
        place, [&](const Chunk& chunk) { return read_samples(chunk, scale_, *reader().catalog()); });
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

std::uint64_t EventSource::decode_shapes(Block& block) const {
  return reader().read(stored(block.origin.collection),
                       {ChunkKind::shapes, block.origin.side, block.header.part},
                       [&](const Chunk& chunk) { return block.decode_shapes(chunk, classes_); });
}

void EventSource::decode(std::span<Block* const> blocks, const BlockList& list) const {
  std::vector<Block*> wanted;
  std::ranges::copy_if(blocks, std::back_inserter(wanted),
                       [](const Block* block) { return !block->is_decoded(); });
  try {
    if (!wanted.empty()) decode_new(wanted, list);
  } catch (...) {
    for (Block* block : wanted) block->undecode();
    throw;
  }
}

void EventSource::decode_new(std::span<Block* const> blocks, const BlockList& list) const {
  const State origin = blocks.front()->origin;
  const StoredCollection& collection = stored(origin.collection);
  // Each slot takes at least a byte of the trace. Checking that keeps a small damaged file from making us
  // allocate a huge array.
  std::uint64_t completion_bytes = 0;
  for (const ChunkPlace& place : collection.all(ChunkKind::completions, origin.side))
    completion_bytes += place.header.message_bytes;
  std::atomic<std::uint64_t> left_out = 0;
  for_each_in_parallel(blocks.size(), [&](std::size_t index) {
    Block& block = *blocks[index];
    const bool has_its_slots = (left_out += decode_shapes(block)) <= completion_bytes;
    TraceReader::blaming(collection.place,
                         [&] { require_format(has_its_slots, "an object lacks its slots"); });
    const ChunkLabel label{ChunkKind::slots, origin.side, block.header.part};
    if (!collection.header.garbage_pointers && collection.find(label) == nullptr) {
      block.decode_slots(nullptr, scale_);
    } else {
      reader().read(collection, label, [&](const Chunk& chunk) { block.decode_slots(&chunk, scale_); });
    }
  });
  apply_completions(origin, blocks, list);
}

void EventSource::apply_completions(State state, std::span<Block* const> blocks,
                                    const BlockList& list) const {
  std::vector<bool> wanted(list.size() + 1);
  for (const Block* block : blocks) wanted[list.index_from(block->first)] = true;
  const auto complete = [&](const Patch& patch, SlotDecoder& targets) {
    const std::size_t index = list.index_from(patch.object);
    if (wanted[index] && list[index].first <= patch.object) return apply_patch(patch, targets, list);
    for (std::uint32_t skipped = 0; skipped < patch.count; ++skipped) targets.get(patch.object);
  };
  const std::span<const ChunkPlace> places = stored(state.collection).all(ChunkKind::completions, state.side);
  for_each_in_parallel(places.size(), [&](std::size_t index) {
    reader().read(places[index], [&](const Chunk& chunk) { read_patches(chunk, scale_, complete); });
  });
}

void EventSource::read_sources(Block& block) const {
  block.sources = PositionColumn(block.size(), scale_.last());
  const ChunkPlace* place =
      stored(block.origin.collection).find({ChunkKind::sources, Side::after, block.header.part});
  if (place == nullptr) return block.sources.set_null(0, block.size());
  reader().read(*place, [&](const Chunk& chunk) {
    const std::vector<Position> sources = read_places(chunk, scale_);
    require_format(sources.size() == block.objects().objects,
                   "a run has another number of sources than of objects");
    auto next = sources.begin();
    for (Entry entry = 0; entry < block.size(); ++entry) {
      block.sources.set(entry, block.is_object(entry) ? *next++ : null_position);
    }
  });
}

void EventSource::apply_patches(State state, const BlockList& heap, StepChanges* changes) const {
  const std::span<const ChunkPlace> places = stored(state.collection).all(ChunkKind::patches, state.side);
  std::vector<std::vector<Overwrite>> by_chunk(places.size());
  for_each_in_parallel(places.size(), [&](std::size_t index) {
    reader().read(places[index], [&](const Chunk& chunk) {
      read_patches(chunk, scale_, [&](const Patch& patch, SlotDecoder& targets) {
        apply_patch(patch, targets, heap, changes == nullptr ? nullptr : &by_chunk[index]);
      });
    });
  });
  if (changes == nullptr) return;
  for (const std::vector<Overwrite>& some : by_chunk)
    changes->overwrites.insert(changes->overwrites.end(), some.begin(), some.end());
  const auto lower = [](const Overwrite& left, const Overwrite& right) {
    return left.holder.number() < right.holder.number();
  };
  if (!std::ranges::is_sorted(changes->overwrites, lower))
    std::ranges::stable_sort(changes->overwrites, lower);
}

std::vector<Range> EventSource::apply_deaths(State state, const BlockList& heap, StepChanges* changes) const {
  std::vector<Block*> touched;
  std::unordered_set<const Block*> seen;
  BlockList::Blocks copies;
  for (const ChunkPlace& place : stored(state.collection).all(ChunkKind::deaths, state.side)) {
    reader().read(place, [&](const Chunk& chunk) {
      for (const Position position : read_places(chunk, scale_)) {
        Block* block = heap.block_at(position);
        const Entry entry = block == nullptr ? no_entry : block->find_entry(position);
        require_format(entry != no_entry, "a death hits no object");
        if ((touched.empty() || touched.back() != block) && seen.insert(block).second) {
          touched.push_back(block);
          if (changes != nullptr && block->origin != state) copies.push_back(std::make_unique<Block>(*block));
        }
        block->kill(entry);
      }
    });
  }
  if (changes != nullptr) changes->before_deaths = BlockList(std::move(copies));
  std::vector<Range> ranges;
  for (Block* block : touched) {
    block->recount();
    ranges.push_back(block->header.range);
  }
  return ranges;
}

}  // namespace heapreel
