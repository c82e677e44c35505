#include "runtime/capture/recorder.h"

#include "runtime/capture/run_walker.h"

namespace heapreel {

Recorder::Recorder(HeapView& heap, NameRegistry& names, BackgroundWriter& output, RecorderOptions options)
    : names_(names),
      options_(std::move(options)),
      workers_(heap, output, options_.threads, options_.task_bytes, options_.shortcuts) {
  if (options_.values) values_.emplace(workers_, *options_.values);
  if (heap.concurrent() != nullptr) {
    cycles_.emplace(heap.encoding());
  } else if (options_.light) {
    follower_.emplace(workers_);
  } else if (options_.has_room_for_eden && options_.shortcuts != Shortcuts::never) {
    reader_.emplace();
  }
}

std::uint64_t Recorder::elapsed_ns() const {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - began_).count();
}

void Recorder::finish() {
  workers_.limit_threads(options_.threads);
  if (reader_) reader_->wait();
  if (!cycles_) return;
  cycles_->abandon_zones();
  cycles_->hold(true);
  cycles_->catch_up();
}

Opening Recorder::begin_pause() {
  const std::uint64_t start_ns = elapsed_ns();
  workers_.limit_threads(options_.threads);
  const bool has_waited = reader_ && reader_->wait();
  pause_ = {
      .start_ns = start_ns, .waited_ns = has_waited ? elapsed_ns() - start_ns : 0, .accounted_ns = start_ns};
  return workers_.heap.begin_collection();
}

RecordedPause Recorder::end_pause(CollectionInfo info) {
  info.start_ns = pause_.start_ns;
  info.recorder_ns = elapsed_ns() - info.start_ns - info.pause_ns;
  const bool ends_collection = !info.is_observation();
  return {std::move(info), pause_.records, ends_collection};
}

void Recorder::begin_record(bool may_begin_segment) {
  open_ = {};
  if (may_begin_segment) {
    open_.begins_segment = workers_.output.begin_collection();
  } else {
    workers_.output.begin_collection_in_segment();
  }
  workers_.heap.list_classes();
  workers_.begin_checkpoint(Side::before);
  // A reader that lacks the earlier segments cannot count the ids that they used, so it is told.
  if (workers_.output.drops_segments()) open_.header.first_id = ObjectId{next_id_};
}

void Recorder::end_record(CollectionInfo info) {
  workers_.output.add(names_.take_names(open_.begins_segment));
  info.write_tracking = changes_.tracking();
  info.waited_ns = std::exchange(pause_.waited_ns, 0);
  info.unread_bytes = std::exchange(unread_bytes_, 0);
  info.skipped = std::exchange(skipped_, {});
  info.start_ns = std::exchange(pause_.accounted_ns, elapsed_ns());
  info.recorder_ns = pause_.accounted_ns - info.start_ns - info.pause_ns;
  open_.header.info = std::move(info);
  ++pause_.records;
}

void Recorder::commit() { workers_.output.commit(std::exchange(open_, {}).header); }

void Recorder::note_skipped(const CollectionInfo& info) {
  const std::uint64_t start_ns = std::exchange(pause_.accounted_ns, elapsed_ns());
  skipped_.push_back(
      {info.kind, start_ns, info.pause_ns, pause_.accounted_ns - start_ns - info.pause_ns, info.phase});
}

CollectionInfo Recorder::observation_info(bool at_exit) {
  CollectionInfo info = workers_.heap.end_observation();
  info.kind = GcKind::observed;
  info.cause = "Observation";
  info.at_exit = at_exit;
  return info;
}

// Its first checkpoint says what changed, and its second is empty.
void Recorder::write_observation(const Opening& opening, std::span<const Allocation> sampled, bool at_exit) {
  RootSet roots = write_first_checkpoint(opening, sampled, nullptr, false).roots;
  stale_words_.remove_from(roots);
  if (values_) values_->write_eden(open_.first.runs, opening.map, roots, open_.header.keyframe_before);
  changes_.watch(open_.new_young - open_.slotless);
  for (const Side side : {Side::before, Side::after})
    workers_.output.add(to_chunk(roots, side, workers_.scale));
  write_checkpoint(open_.first, Side::before);
  write_checkpoint(checkpoint_of(opening.map, {}), Side::after);
  end_record(observation_info(at_exit));
  commit();
}

void Recorder::write_gap(const Outcome& outcome) {
  note_skipped(outcome.info);
  write_observation({outcome.map, "a collection moved objects in a way that the agent had not expected"}, {},
                    false);
}

RecordedPause Recorder::observe(std::span<const Allocation> sampled, bool at_exit) {
  if (cycles_) return observe_concurrent(sampled, at_exit);
  const Opening opening = begin_pause();
  if (follower_ && !skipped_.empty() && opening.gap.empty()) {
    follower_->add_samples(sampled);
    write_catch_up(opening.map, nullptr, observation_info(at_exit));
  } else {
    write_observation(opening, sampled, at_exit);
  }
  return end_pause({.kind = GcKind::observed, .write_tracking = changes_.tracking()});
}

void Recorder::before_collection(std::span<const Allocation> sampled, bool wants_state) {
  if (cycles_) return before_concurrent_pause(sampled, wants_state);
  const Opening opening = begin_pause();
  pause_.is_skipping = follower_ && begin_skipping(opening, sampled, wants_state);
  if (!pause_.is_skipping) {
    // If a state was written just now, it has the samples.
    FirstCheckpoint first =
        write_first_checkpoint(opening, pause_.records == 0 ? sampled : std::span<const Allocation>(),
                               options_.pointers == PointerMode::live ? &withheld_ : nullptr, true);
    if (values_ && opening.outlook == Outlook::marks)
      values_->write_eden(open_.first.runs, opening.map, first.roots, open_.header.keyframe_before);
    if (open_.unread.empty()) open_.outside_targets = targets_from_outside(first.new_holders);
    if (open_.outside_targets) {
      for (const RootEvent& root : first.roots.roots)
        open_.outside_targets->push_back(workers_.scale.position(root.target));
    }
    open_.roots.emplace(std::move(first.roots), workers_.starts, workers_.calling_worker().reader);
  }
  pause_.handed_over_ns = elapsed_ns();
}

RecordedPause Recorder::after_collection(bool requested_by_recorder, bool at_exit) {
  if (cycles_) return after_concurrent_pause(requested_by_recorder);
  const std::uint64_t collector_ns = elapsed_ns() - pause_.handed_over_ns;
  Outcome outcome = workers_.heap.end_collection();
  CollectionInfo& info = outcome.info;
  info.pause_ns = collector_ns;
  info.requested_by_recorder = requested_by_recorder && outcome.compacted;
  info.at_exit = at_exit && info.requested_by_recorder;
  info.write_tracking = changes_.tracking();
  if (pause_.is_skipping) {
    end_skipping(outcome);
    return end_pause(info);
  }

  if (!open_.unread.empty() && info.kind == GcKind::other) read_eden_in_place();
  if (!(open_.unread - outcome.evacuated).empty()) {
    workers_.output.discard_held();
    write_gap(outcome);
    return end_pause(info);
  }
  workers_.output.release_held();
  RootSet roots = write_second_checkpoint(outcome);
  if (open_.unread.empty()) {
    workers_.output.add(to_chunk(roots, Side::before, workers_.scale));
    write_checkpoint(open_.first, Side::before);
    end_record(info);
    commit();
  } else {
    read_eden_later(outcome, std::move(roots));
  }
  return end_pause(info);
}

}  // namespace heapreel
