// The part of Recorder that writes a collection's two checkpoints.
#include "runtime/capture/recorder.h"
#include "runtime/capture/run_walker.h"

namespace heapreel {
namespace {

constexpr std::size_t samples_per_chunk = 1U << 20;
/// With more new objects outside the young generation, listing their targets is not worth it.
constexpr std::uint64_t max_holder_bytes = 4U << 20;

}  // namespace

Checkpoint checkpoint_of(const HeapMap& map, std::vector<RunHeader> runs) {
  Checkpoint checkpoint{.unused = map.unused.ranges(), .runs = std::move(runs)};
  for (const Region& region : map.regions) checkpoint.spaces.push_back(region.space);
  return checkpoint;
}

Recorder::FirstCheckpoint Recorder::write_first_checkpoint(const Opening& opening,
                                                           std::span<const Allocation> sampled,
                                                           ChunkStash* young_slots, bool may_leave_eden) {
  const bool follows_a_state = pause_.records != 0;
  begin_record(true);
  CollectionHeader& header = open_.header;
  header.gap = opening.gap;
  header.keyframe_before = open_.begins_segment || !opening.gap.empty();

  DescribeRequest request{.young_slots = young_slots};
  const RangeSet objects = filled(opening.map);
  if (header.keyframe_before) {
    request.restated = !opening.gap.empty() ? objects : has_described_ ? described_ : options_.preexisting;
    drop(RangeSet(described_));
    if (follower_) follower_->clear();
  } else if (may_leave_eden && can_leave_eden(opening)) {
    open_.unread = filled(opening.map, is_eden) - described_;
    open_.map = opening.map;
    open_.sampled.assign(sampled.begin(), sampled.end());
    // If the collection destroys eden after all, none of this checkpoint may reach the trace.
    workers_.output.hold();
  }
  workers_.starts.set_unknown(open_.unread);
  request.ranges = objects - described_ - open_.unread;
  Described description = describe(request, opening.map, workers_);
  if (values_) values_->write_outside_eden(description.runs, opening.map);
  described_ = objects - open_.unread;
  has_described_ = true;

  open_.new_young = (request.ranges - request.restated) & filled(opening.map, is_young);
  if (!follows_a_state) changes_.write_changes(objects - filled(opening.map, is_young));
  FirstCheckpoint first{request.ranges - open_.new_young - description.slotless,
                        workers_.heap.roots(workers_.starts)};
  workers_.starts.set_unknown({});
  changes_.watch(first.new_holders);
  open_.first = checkpoint_of(opening.map, std::move(description.runs));
  open_.slotless = std::move(description.slotless);
  if (opening.gap.empty()) write_samples(sampled);
  return first;
}

RootSet Recorder::write_second_checkpoint(const Outcome& outcome) {
  workers_.begin_checkpoint(Side::after);
  write_withheld_slots(outcome);

  const RangeSet objects = filled(outcome.map);
  const RangeSet evacuated = outcome.evacuated & described_;
  const RangeSet unmoved = outcome.unmoved & described_;
  const RangeSet dropped = outcome.compacted ? described_ : (described_ - objects) | evacuated | unmoved;
  const RangeSet added = objects - (described_ - dropped);
  // Eden's stack chunks are read against the objects that there were, so those starts must last until then.
  if (!open_.unread.empty()) {
    open_.vacated = dropped - added;
    open_.copies = added - dropped;
    workers_.starts.set_hidden(open_.vacated);
    forget(open_.vacated);
  }
  drop(dropped - evacuated - open_.vacated);
  if (outcome.marked) write_deaths(outcome.map);
  Described description = describe({added}, outcome.map, workers_);
  if (values_) values_->write_survivors(description.runs);
  if (!evacuated.empty() || !open_.unread.empty()) {
    const bool traceable = open_.outside_targets && outcome.moves_complete;
    sources_.open(description.runs);
    moves_.find({evacuated, open_.header.garbage_pointers ? RangeSet() : open_.new_young,
                 traceable ? open_.new_young & evacuated : RangeSet(),
                 std::move(open_.outside_targets).value_or(std::vector<Position>())});
    if (open_.unread.empty()) sources_.write();
  }
  drop(evacuated - open_.vacated);
  described_ = objects;

  changes_.watch_as_changed(open_.new_young - dropped - open_.slotless);
  // A light recording does not know what the skipped collections wrote.
  if (outcome.only_young_slots_changed && workers_.shortcuts != Shortcuts::never && !options_.light) {
    changes_.write_young_slots();
  } else {
    changes_.write_changes(objects - filled(outcome.map, is_young));
  }
  changes_.watch(added - description.slotless);

  RootSet roots = workers_.heap.roots(workers_.starts);
  RootSet roots_before = open_.roots->filter(roots, evacuated | open_.unread, dropped,
                                             workers_.calling_worker().reader, stale_words_);
  workers_.output.add(to_chunk(roots, Side::after, workers_.scale));
  Checkpoint checkpoint = checkpoint_of(outcome.map, std::move(description.runs));
  checkpoint.dropped = (dropped | open_.unread).ranges();
  checkpoint.unmoved = unmoved.ranges();
  checkpoint.moves_complete = outcome.moves_complete && !outcome.compacted;
  write_checkpoint(checkpoint, Side::after);
  open_.header.keyframe_after = outcome.compacted;
  return roots_before;
}

void Recorder::write_checkpoint(const Checkpoint& checkpoint, Side side) {
  for (const RunHeader& run : checkpoint.runs) next_id_ += run.range.bytes() / word_bytes;
  workers_.output.add(to_chunk(checkpoint, side));
}

// An earlier object can point to a new one only through a slot that has changed.
std::optional<std::vector<Position>> Recorder::targets_from_outside(const RangeSet& new_holders) {
  if (options_.shortcuts == Shortcuts::never || new_holders.bytes() > max_holder_bytes) return std::nullopt;
  std::optional<std::vector<Position>> outside_targets = workers_.patched_targets();
  if (!outside_targets) return outside_targets;
  ObjectReader& reader = workers_.calling_worker().reader;
  for (const Range range : new_holders) {
    workers_.starts.for_each(range, [&](Address object) {
      reader.for_each_reference(object, reader.shape(object), workers_.starts, [&](Address target) {
        if (target != Address::null) outside_targets->push_back(workers_.scale.position(target));
      });
    });
  }
  return outside_targets;
}

void Recorder::drop(const RangeSet& ranges) {
  workers_.run(ranges, [&](Range part, Worker&) { workers_.starts.clear(part); });
  forget(ranges);
}

void Recorder::forget(const RangeSet& ranges) {
  changes_.forget(ranges);
  described_ = described_ - ranges;
}

// With `pointers=live`, new objects' slots are still needed if the rebuilder has to match objects, or if the
// collection left the new garbage in place. Neither is known when a pause begins, so this mode cannot save
// time by leaving the garbage's slots unread.
void Recorder::write_withheld_slots(const Outcome& outcome) {
  const bool has_withheld =
      withheld_.size() != 0 || (options_.pointers == PointerMode::live && !open_.unread.empty());
  open_.header.garbage_pointers = !has_withheld || outcome.compacted || !outcome.moves_complete ||
                                  !(open_.new_young - outcome.evacuated).empty();
  if (open_.header.garbage_pointers) {
    workers_.run(withheld_.size(),
                 [&](std::size_t index, Worker&) { workers_.output.add(withheld_[index]); });
  }
  withheld_.clear();
}

void Recorder::write_samples(std::span<const Allocation> sampled) {
  std::vector<SampleEvent> samples;
  const auto flush = [&] {
    Chunk chunk = to_chunk(samples, workers_.scale);
    chunk.label.part = workers_.new_part();
    workers_.output.add(std::move(chunk));
    samples.clear();
  };
  for (const Allocation& allocation : sampled) {
    if (!workers_.starts.contains(allocation.object)) continue;
    const ObjectShape shape = workers_.calling_worker().reader.shape(allocation.object);
    samples.push_back({allocation.object, shape.layout.id, shape.length, allocation.site, allocation.thread});
    if (samples.size() == samples_per_chunk) flush();
  }
  if (!samples.empty()) flush();
}

void Recorder::write_deaths(const HeapMap& map) {
  workers_.run(marked_ranges(map), [&](Range part, Worker&) {
    std::vector<Position> dead;
    for_each_unmarked(part, map, workers_, [&](Address object) {
      dead.push_back(workers_.scale.position(object));
      workers_.starts.remove(object);
    });
    if (!dead.empty())
      workers_.output.add(places_chunk({ChunkKind::deaths, Side::after, workers_.new_part()}, dead));
  });
}

}  // namespace heapreel
