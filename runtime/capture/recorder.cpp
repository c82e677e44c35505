#include "runtime/capture/recorder.h"

#include "runtime/capture/run_walker.h"

namespace heapreel {
namespace {

constexpr std::size_t samples_per_chunk = 1U << 20;
/// With more new objects outside the young generation, listing their targets is not worth it.
constexpr std::uint64_t max_holder_bytes = 4U << 20;

template <typename Wanted>
RangeSet filled(const HeapMap& map, const Wanted& wanted) {
  std::vector<Range> used;
  for (const Region& region : map.regions) {
    if (wanted(region.space.kind)) used.push_back(region.space.used());
  }
  return RangeSet(std::move(used)) - map.unused;
}

RangeSet filled(const HeapMap& map) {
  return filled(map, [](SpaceKind) { return true; });
}

Checkpoint checkpoint_of(const HeapMap& map, std::vector<RunHeader> runs) {
  Checkpoint checkpoint{.unused = map.unused.ranges(), .runs = std::move(runs)};
  for (const Region& region : map.regions) checkpoint.spaces.push_back(region.space);
  return checkpoint;
}

}  // namespace

Recorder::Recorder(HeapView& heap, NameRegistry& names, BackgroundWriter& output, RecorderOptions options)
    : names_(names),
      options_(std::move(options)),
      workers_(heap, output, options_.threads, options_.task_bytes, options_.shortcuts),
      changes_(workers_),
      moves_(workers_) {}

std::uint64_t Recorder::elapsed_ns() const {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - began_).count();
}

Recorder::FirstCheckpoint Recorder::write_first_checkpoint(std::span<const Allocation> sampled,
                                                           ChunkStash* young_slots) {
  open_ = {};
  CollectionHeader& header = open_.header;
  header.info.start_ns = elapsed_ns();
  open_.begins_segment = workers_.output.begin_collection();
  const Opening opening = workers_.heap.begin_collection();
  workers_.begin_checkpoint(Side::before);
  header.gap = opening.gap;
  header.keyframe_before = open_.begins_segment || !opening.gap.empty();
  // A reader that lacks the earlier segments cannot count the ids that they used, so it is told.
  if (workers_.output.drops_segments()) header.first_id = ObjectId{next_id_};

  DescribeRequest request{.young_slots = young_slots};
  const RangeSet objects = filled(opening.map);
  if (header.keyframe_before) {
    request.restated = !opening.gap.empty() ? objects : has_described_ ? described_ : options_.preexisting;
    drop(RangeSet(described_));
  }
  request.ranges = objects - described_;
  Described description = describe(request, opening.map, workers_);
  described_ = objects;
  has_described_ = true;

  open_.new_young = (request.ranges - request.restated) & filled(opening.map, is_young);
  changes_.write_changes(objects - filled(opening.map, is_young));
  FirstCheckpoint first{checkpoint_of(opening.map, std::move(description.runs)),
                        request.ranges - open_.new_young - description.slotless,
                        workers_.heap.roots(workers_.starts)};
  changes_.watch(first.new_holders);
  open_.slotless = std::move(description.slotless);
  if (opening.gap.empty()) write_samples(sampled);
  write_checkpoint(first.checkpoint, Side::before);
  return first;
}

void Recorder::write_checkpoint(const Checkpoint& checkpoint, Side side) {
  for (const RunHeader& run : checkpoint.runs) next_id_ += run.range.bytes() / word_bytes;
  workers_.output.add(to_chunk(checkpoint, side));
}

CollectionInfo Recorder::commit(CollectionInfo info, std::uint64_t pause_ns) {
  workers_.output.add(names_.take_names(open_.begins_segment));
  info.start_ns = open_.header.info.start_ns;
  info.pause_ns = pause_ns;
  info.recorder_ns = elapsed_ns() - info.start_ns - pause_ns;
  open_.header.info = info;
  workers_.output.commit(std::exchange(open_, {}).header);
  return info;
}

CollectionInfo Recorder::observe(std::span<const Allocation> sampled, bool at_exit) {
  FirstCheckpoint first = write_first_checkpoint(sampled, nullptr);
  changes_.watch(open_.new_young - open_.slotless);
  for (const Side side : {Side::before, Side::after})
    workers_.output.add(to_chunk(first.roots, side, workers_.scale));
  first.checkpoint.runs.clear();
  write_checkpoint(first.checkpoint, Side::after);
  CollectionInfo info = workers_.heap.end_observation();
  info.kind = GcKind::observed;
  info.cause = "Observation";
  info.at_exit = at_exit;
  return commit(std::move(info), 0);
}

void Recorder::before_collection(std::span<const Allocation> sampled) {
  FirstCheckpoint first =
      write_first_checkpoint(sampled, options_.pointers == PointerMode::live ? &withheld_ : nullptr);
  open_.outside_targets = targets_from_outside(first.new_holders);
  if (open_.outside_targets) {
    for (const RootEvent& root : first.roots.roots)
      open_.outside_targets->push_back(workers_.scale.position(root.target));
  }
  open_.roots.emplace(std::move(first.roots), workers_.calling_worker().reader);
  open_.handed_over_ns = elapsed_ns();
}

CollectionInfo Recorder::after_collection(bool requested_by_recorder, bool at_exit) {
  const std::uint64_t taken_back_ns = elapsed_ns();
  const Outcome outcome = workers_.heap.end_collection();
  workers_.begin_checkpoint(Side::after);
  write_withheld_slots(outcome);

  const RangeSet objects = filled(outcome.map);
  const RangeSet evacuated = outcome.evacuated & described_;
  const RangeSet unmoved = outcome.unmoved & described_;
  const RangeSet dropped = outcome.compacted ? described_ : (described_ - objects) | evacuated | unmoved;
  const RangeSet added = objects - (described_ - dropped);
  drop(dropped - evacuated);
  if (outcome.marked) write_deaths(outcome.map);
  Described description = describe({added}, outcome.map, workers_);
  if (!evacuated.empty()) {
    const bool traceable = open_.outside_targets && outcome.moves_complete;
    moves_.write_sources({evacuated, description.runs,
                          open_.header.garbage_pointers ? RangeSet() : open_.new_young,
                          traceable ? open_.new_young & evacuated : RangeSet(),
                          std::move(open_.outside_targets).value_or(std::vector<Position>())});
  }
  drop(evacuated);
  described_ = objects;

  changes_.watch_as_changed(open_.new_young - dropped - open_.slotless);
  changes_.write_changes(objects - filled(outcome.map, is_young));
  changes_.watch(added - description.slotless);

  RootSet roots = workers_.heap.roots(workers_.starts);
  const RootSet roots_before =
      open_.roots->filter(roots, evacuated, dropped, workers_.calling_worker().reader);
  workers_.output.add(to_chunk(roots_before, Side::before, workers_.scale));
  workers_.output.add(to_chunk(roots, Side::after, workers_.scale));
  Checkpoint checkpoint = checkpoint_of(outcome.map, std::move(description.runs));
  checkpoint.dropped = dropped.ranges();
  checkpoint.unmoved = unmoved.ranges();
  checkpoint.moves_complete = outcome.moves_complete && !outcome.compacted;
  write_checkpoint(checkpoint, Side::after);

  open_.header.keyframe_after = outcome.compacted;
  CollectionInfo info = outcome.info;
  info.requested_by_recorder = requested_by_recorder && outcome.compacted;
  info.at_exit = at_exit && info.requested_by_recorder;
  return commit(std::move(info), taken_back_ns - open_.handed_over_ns);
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
  changes_.forget(ranges);
  described_ = described_ - ranges;
}

// With `pointers=live`, new objects' slots are still needed if the rebuilder has to match objects, or if the
// collection left the new garbage in place.
void Recorder::write_withheld_slots(const Outcome& outcome) {
  open_.header.garbage_pointers = withheld_.size() == 0 || outcome.compacted || !outcome.moves_complete ||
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
  std::vector<Range> marked;
  for (const Region& region : map.regions) marked.push_back({region.space.bottom, region.marked_below});
  workers_.run(RangeSet(std::move(marked)), [&](Range part, Worker& worker) {
    std::vector<Position> dead;
    workers_.starts.for_each(part, [&](Address object) {
      if (is_marked(map, worker.reader.encoding(), object)) return;
      dead.push_back(workers_.scale.position(object));
      workers_.starts.remove(object);
    });
    if (!dead.empty())
      workers_.output.add(places_chunk({ChunkKind::deaths, Side::after, workers_.new_part()}, dead));
  });
}

}  // namespace heapreel
