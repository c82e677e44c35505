// The part of Recorder that skips collections.
//
// A skipped collection costs only the following of identity. At the end of a chosen one, eden is empty, and
// one checkpoint says how the heap differs from the last state. Eden's garbage is never read then.
//
// A collection that may compact leaves no forwarding words, and the rebuilder needs the exact heap on both
// sides of it. So the recorder first catches up, eden included, and then takes the plain path.
#include "runtime/capture/recorder.h"

namespace heapreel {

bool Recorder::begin_skipping(const Opening& opening, std::span<const Allocation> sampled, bool wants_state) {
  if (!has_described_ || !opening.gap.empty()) return false;
  if (opening.outlook == Outlook::unknown) {
    if (skipped_.empty()) return false;
    follower_->add_samples(sampled);
    write_catch_up(opening.map, nullptr, observation_info(false));
    return false;
  }
  follower_->add_samples(sampled);
  open_.map = opening.map;
  // The end of a marking may unload classes, which must have been listed by then.
  if (opening.outlook == Outlook::marks) workers_.heap.list_classes();
  pause_.wants_state = opening.outlook != Outlook::marks && (wants_state || follower_->is_full());
  if (pause_.wants_state) {
    workers_.heap.list_classes();
    workers_.begin_checkpoint(Side::before);
    workers_.starts.set_unknown(filled(opening.map) - described_);
    open_.roots.emplace(workers_.heap.roots(workers_.starts), workers_.starts,
                        workers_.calling_worker().reader);
    workers_.starts.set_unknown({});
  }
  return true;
}

void Recorder::end_skipping(const Outcome& outcome) {
  if (collects(outcome.info.kind)) unread_bytes_ += (filled(open_.map, is_eden) - described_).bytes();
  if (outcome.compacted) return write_gap(outcome);
  drop(follower_->follow(open_.map, outcome, described_));
  if (!pause_.wants_state || !collects(outcome.info.kind) || outcome.info.evacuation_failed) {
    open_ = {};
    return note_skipped(outcome.info);
  }
  write_catch_up(outcome.map, &outcome, outcome.info);
}

void Recorder::write_catch_up(const HeapMap& map, const Outcome* outcome, CollectionInfo info) {
  std::optional<StackWordFilter> stack_words = std::move(open_.roots);
  const RangeSet vacated = filled(open_.map) - filled(map);
  begin_record(false);
  workers_.begin_checkpoint(Side::after);

  const RangeSet objects = filled(map);
  const RangeSet kept = described_;
  Described description = describe({objects - kept}, map, workers_);
  described_ = objects;
  changes_.write_changes(objects - filled(map, is_young));
  changes_.watch(objects - kept - description.slotless);

  RootSet roots = workers_.heap.roots(workers_.starts);
  if (outcome == nullptr) {
    stale_words_.remove_from(roots);
  } else {
    stack_words->filter(roots, outcome->evacuated, vacated, workers_.calling_worker().reader, stale_words_);
  }
  workers_.output.add(to_chunk(roots, Side::after, workers_.scale));
  if (values_) {
    values_->write_outside_eden(description.runs, map);
    values_->write_eden(description.runs, map, roots, false);
  }
  write_samples(follower_->take_samples());
  Checkpoint checkpoint = checkpoint_of(map, std::move(description.runs));
  follower_->write(checkpoint, kept, sources_);
  write_checkpoint(checkpoint, Side::after);

  info.lacks_before = true;
  const bool at_exit = info.at_exit;
  end_record(std::move(info));
  commit();
  // A segment begins with a first checkpoint, which these records lack.
  if (!at_exit && workers_.output.is_segment_due()) write_observation({map}, {}, false);
}

}  // namespace heapreel
