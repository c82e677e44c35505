// The part of Recorder for a collector that moves objects while the program runs.
//
// A pause only hands its news to the CycleFollower. A chosen one, or an observation, describes the whole heap
// anew, and the follower's thread adds where each object lay in the last state.
//
// A collection that stops the program and compacts the heap leaves no word of its moves. Where that is
// foreseen, there is a state on both sides of it, for the rebuilder to match. Otherwise it is a gap.
#include <algorithm>

#include "runtime/capture/recorder.h"

namespace heapreel {
namespace {

/// Writing the sources leaves the other processors to the program.
constexpr unsigned threads_per_follower = 4;

}  // namespace

void Recorder::begin_concurrent_pause(std::span<const Allocation> sampled) {
  const std::uint64_t start_ns = elapsed_ns();
  pause_ = {.start_ns = start_ns, .accounted_ns = start_ns};
  if (sampled.empty()) return;
  cycles_->add_step([copy = std::vector(sampled.begin(), sampled.end())](ObjectTracks& tracks) {
    tracks.add_samples(copy);
  });
}

Readiness Recorder::readiness(bool at_exit) const {
  if (!cycles_) return Readiness::ready;
  const Readiness readiness = workers_.heap.concurrent()->readiness(at_exit);
  return readiness == Readiness::ready && !at_exit && !cycles_->is_idle() ? Readiness::later : readiness;
}

ObjectTracks* Recorder::tracks_outside_cycle(bool is_last) {
  ConcurrentView& view = *workers_.heap.concurrent();
  if (view.readiness(is_last) != Readiness::ready || !cycles_->hold(is_last)) return nullptr;
  cycles_->read(all_deadlines, ReadTime::expiring);
  ObjectTracks& tracks = cycles_->catch_up();
  // It may have been too late for some marks.
  return view.readiness(is_last) == Readiness::ready ? &tracks : nullptr;
}

RecordedPause Recorder::observe_concurrent(std::span<const Allocation> sampled, bool at_exit) {
  begin_concurrent_pause(sampled);
  if (ObjectTracks* tracks = tracks_outside_cycle(at_exit))
    write_state(*tracks, {.kind = GcKind::observed, .cause = "Observation", .at_exit = at_exit}, at_exit);
  return end_pause({.kind = GcKind::observed});
}

void Recorder::before_concurrent_pause(std::span<const Allocation> sampled, bool wants_state) {
  begin_concurrent_pause(sampled);
  pause_.wants_state = wants_state;
  const bool may_compact = workers_.heap.concurrent()->begin_pause();
  ObjectTracks* tracks = may_compact && has_described_ && gap_.empty() ? tracks_outside_cycle(true) : nullptr;
  if (tracks != nullptr) {
    write_state(*tracks, {.kind = GcKind::observed, .cause = "Observation"}, true);
    begin_record(false);
    open_.first = checkpoint_of(last_map_, {});
    open_.roots.emplace(roots_of_state(), workers_.starts, workers_.calling_worker().reader);
  }
  pause_.is_skipping = tracks == nullptr;
  pause_.handed_over_ns = elapsed_ns();
}

RecordedPause Recorder::after_concurrent_pause(bool requested_by_recorder) {
  const std::uint64_t collector_ns = elapsed_ns() - pause_.handed_over_ns;
  PauseNews news = workers_.heap.concurrent()->end_pause();
  CollectionInfo& info = news.info;
  info.pause_ns = collector_ns;
  info.phase.requested_by_recorder = requested_by_recorder;
  unread_bytes_ += std::exchange(info.unread_bytes, 0);
  if (news.compacted && has_described_ && pause_.is_skipping)
    gap_ = "a full collection moved objects, and the agent had no state from just before it";

  const bool takes_state = pause_.is_skipping
                               ? pause_.wants_state && news.offers_state && cycles_->hold(false)
                               : cycles_->hold(true);
  cycles_->follow(news);
  if (takes_state) {
    cycles_->read(all_deadlines, ReadTime::needed);
    ObjectTracks& tracks = cycles_->catch_up();
    pause_.is_skipping ? write_state(tracks, info, false) : write_after_compaction(tracks, news);
  }
  cycles_->evacuate(std::move(news.evacuating));
  if (!takes_state) note_skipped(info);
  RecordedPause pause = end_pause(std::move(info));
  pause.ends_collection = news.ends_marking && (takes_state || !pause_.wants_state);
  return pause;
}

// A class that is about to be unloaded is still listed, but its class object is dead.
RootSet Recorder::roots_of_state() {
  RootSet roots = workers_.heap.roots(workers_.starts);
  std::ranges::replace_if(
      roots.class_objects, [&](Address object) { return !workers_.starts.contains(object); }, Address::null);
  return roots;
}

Checkpoint Recorder::describe_whole_heap(const ObjectTracks& tracks, bool restated) {
  workers_.limit_threads(options_.threads);
  ObjectReader& reader = workers_.calling_worker().reader;
  last_map_ = workers_.heap.concurrent()->map([&](Address object) { return reader.shape(object).bytes; });
  last_map_.marks = tracks.marks();
  workers_.heap.add_unused(last_map_);
  const RangeSet earlier = described_;
  drop(earlier);
  described_ = filled(last_map_);
  has_described_ = true;
  Described description = describe({described_, restated ? described_ : RangeSet()}, last_map_, workers_);
  if (values_) values_->write_survivors(description.runs);
  Checkpoint checkpoint = checkpoint_of(last_map_, std::move(description.runs));
  if (!restated) checkpoint.dropped = earlier.ranges();
  return checkpoint;
}

CollectionInfo Recorder::with_sizes(const CollectionInfo& pause) {
  CollectionInfo info = workers_.heap.end_observation();
  info.kind = pause.kind;
  info.cause = pause.cause;
  info.pause_ns = pause.pause_ns;
  info.at_exit = pause.at_exit;
  info.phase = pause.phase;
  return info;
}

void Recorder::write_sources_and_commit(ObjectTracks& tracks, const Checkpoint& checkpoint) {
  sources_.open(checkpoint.runs);
  tracks.set_sources(sources_, workers_);
  sources_.write();
  commit();
  tracks.restart(workers_.starts, described_);
}

void Recorder::write_state(ObjectTracks& tracks, const CollectionInfo& pause, bool finishes_in_pause) {
  if (!has_described_ || !gap_.empty()) {
    if (!pause.is_observation()) note_skipped(pause);
    return write_keyframe(tracks, pause.at_exit);
  }
  begin_record(false);
  workers_.begin_checkpoint(Side::after);
  Checkpoint checkpoint = describe_whole_heap(tracks, false);
  workers_.output.add(to_chunk(roots_of_state(), Side::after, workers_.scale));
  write_samples(tracks.take_samples());
  write_checkpoint(checkpoint, Side::after);
  CollectionInfo info = with_sizes(pause);
  info.lacks_before = true;
  // A segment begins with a first checkpoint, which these records lack.
  const bool begins_segment = !pause.at_exit && workers_.output.is_segment_due();
  end_record(std::move(info));
  if (finishes_in_pause || begins_segment) {
    write_sources_and_commit(tracks, checkpoint);
    if (begins_segment) write_keyframe(tracks, false);
    return;
  }
  workers_.limit_threads(std::max(1U, options_.threads / threads_per_follower));
  cycles_->add_step([this, checkpoint = std::move(checkpoint)](ObjectTracks& later) {
    write_sources_and_commit(later, checkpoint);
  });
}

void Recorder::write_keyframe(ObjectTracks& tracks, bool at_exit) {
  begin_record(true);
  open_.header.keyframe_before = true;
  open_.header.gap = std::exchange(gap_, {});
  const Checkpoint checkpoint = describe_whole_heap(tracks, true);
  const RootSet roots = roots_of_state();
  for (const Side side : {Side::before, Side::after})
    workers_.output.add(to_chunk(roots, side, workers_.scale));
  write_samples(tracks.take_samples());
  write_checkpoint(checkpoint, Side::before);
  write_checkpoint(checkpoint_of(last_map_, {}), Side::after);
  end_record(observation_info(at_exit));
  commit();
  tracks.restart(workers_.starts, described_);
}

// If the collection copied after all, the tracks know most of its moves, and the rebuilder matches the rest.
void Recorder::write_after_compaction(ObjectTracks& tracks, const PauseNews& news) {
  const RangeSet earlier = described_;
  workers_.heap.list_classes();
  workers_.begin_checkpoint(Side::after);
  Checkpoint checkpoint = describe_whole_heap(tracks, false);
  checkpoint.moves_complete = false;
  RootSet roots = roots_of_state();
  const RootSet roots_before =
      open_.roots->filter(roots, {}, earlier, workers_.calling_worker().reader, stale_words_);
  workers_.output.add(to_chunk(roots_before, Side::before, workers_.scale));
  workers_.output.add(to_chunk(roots, Side::after, workers_.scale));
  write_checkpoint(open_.first, Side::before);
  write_checkpoint(checkpoint, Side::after);
  open_.header.keyframe_after = news.compacted;
  end_record(with_sizes(news.info));
  write_sources_and_commit(tracks, checkpoint);
}

}  // namespace heapreel
