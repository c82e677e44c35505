// Turns a heap into trace events. At each of a collection's two checkpoints it writes how the heap differs
// from the last one: ranges that are gone, ranges that are new, and slots that changed. So each state is
// exact by observation, and moves only add identity.
//
// A collection takes one of four paths:
// - The plain path does all of that in the pause (recorder_checkpoints.cpp).
// - Where the collection is sure to leave eden readable, eden is read after the pause (recorder_eden.cpp).
// - A light recording skips most collections, and catches up at a chosen one (recorder_light.cpp).
// - Under a concurrent collector, chosen pauses describe the whole heap (recorder_concurrent.cpp).
//
// `before_collection` and `after_collection` alternate. Calls come from one thread at a time, and all but
// `finish` while the program is stopped. After an exception the recorder must not be used again.
#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "runtime/capture/background_task.h"
#include "runtime/capture/change_watch.h"
#include "runtime/capture/cycle_follower.h"
#include "runtime/capture/describe.h"
#include "runtime/capture/eden_image.h"
#include "runtime/capture/identity_follower.h"
#include "runtime/capture/move_finder.h"
#include "runtime/capture/name_registry.h"
#include "runtime/capture/stack_word_filter.h"
#include "runtime/capture/value_writer.h"

namespace heapreel {

struct RecorderOptions {
  PointerMode pointers = PointerMode::all;
  RangeSet preexisting;  ///< What was allocated before recording began.
  unsigned threads = 1;
  Shortcuts shortcuts = Shortcuts::where_quicker;
  std::uint64_t task_bytes = 1U << 20;
  bool light = false;
  std::optional<ValueOptions> values;  ///< Without it, the trace holds no program data.
  /// Whether there is memory for an image of eden, of which the recorder already holds `held` bytes. Without
  /// this, eden is always read in the pause.
  std::function<bool(std::uint64_t bytes, std::uint64_t held)> has_room_for_eden;
};

/// One pause, as the recorder saw it.
struct RecordedPause {
  CollectionInfo info;   ///< Its `recorder_ns` includes the observations that were written in the pause.
  unsigned records = 0;  ///< How many collections and observations the trace gained.
  /// False for an observation, and for all but one pause of a concurrent cycle.
  bool ends_collection = false;
};

class Recorder {
 public:
  Recorder(HeapView& heap, NameRegistry& names, BackgroundWriter& output, RecorderOptions options);

  /// A light recording skips the collection if it can, unless `wants_state`.
  void before_collection(std::span<const Allocation> sampled, bool wants_state = true);
  RecordedPause after_collection(bool requested_by_recorder, bool at_exit = false);
  /// Whether `observe` is likely to write a state now. May be called while the program runs.
  Readiness readiness(bool at_exit = false) const;
  /// Writes a state without a collection, unless a concurrent collector is in the way.
  RecordedPause observe(std::span<const Allocation> sampled, bool at_exit = false);
  /// Returns once the last collection has been handed to the output.
  void finish();

  /// Since the recorder was made.
  std::uint64_t elapsed_ns() const;

 private:
  struct FirstCheckpoint {
    RangeSet new_holders;  ///< What it described, apart from new young objects and stretches without slots.
    RootSet roots;
  };

  Opening begin_pause();
  RecordedPause end_pause(CollectionInfo info);
  void begin_record(bool may_begin_segment);
  /// Sets the times. Whatever is left of the record is written by `commit`.
  void end_record(CollectionInfo info);
  void commit();
  /// Writes all of it but the roots and the checkpoint itself. If `young_slots` is set, those of new young
  /// objects go there. `may_leave_eden` allows for reading eden after the pause.
  FirstCheckpoint write_first_checkpoint(const Opening& opening, std::span<const Allocation> sampled,
                                         ChunkStash* young_slots, bool may_leave_eden);
  /// Writes all that is not in `open_.unread`. Returns the roots from before the collection.
  RootSet write_second_checkpoint(const Outcome& outcome);
  void write_observation(const Opening& opening, std::span<const Allocation> sampled, bool at_exit);
  void write_checkpoint(const Checkpoint& checkpoint, Side side);
  CollectionInfo observation_info(bool at_exit);
  std::optional<std::vector<Position>> targets_from_outside(const RangeSet& new_holders);
  void drop(const RangeSet& ranges);
  /// The same, but leaves their starts in place.
  void forget(const RangeSet& ranges);
  void write_samples(std::span<const Allocation> sampled);
  void write_deaths(const HeapMap& map);
  void write_withheld_slots(const Outcome& outcome);
  /// For a collection that destroyed what the recorder had put off reading.
  void write_gap(const Outcome& outcome);
  void note_skipped(const CollectionInfo& info);

  // recorder_eden.cpp
  bool can_leave_eden(const Opening& opening);
  /// `distance` is that of the image, or 0 for an eden that the collection left alone.
  Described describe_unread(std::uint64_t distance, bool has_slots);
  void read_eden_in_place();
  void read_eden_later(const Outcome& outcome, RootSet roots);

  // recorder_light.cpp
  /// False if the collection must take the plain path.
  bool begin_skipping(const Opening& opening, std::span<const Allocation> sampled, bool wants_state);
  void end_skipping(const Outcome& outcome);
  /// Writes a record that has only a second checkpoint. `outcome` is null for an observation.
  void write_catch_up(const HeapMap& map, const Outcome* outcome, CollectionInfo info);

  // recorder_concurrent.cpp
  void begin_concurrent_pause(std::span<const Allocation> sampled);
  void before_concurrent_pause(std::span<const Allocation> sampled, bool wants_state);
  RecordedPause after_concurrent_pause(bool requested_by_recorder);
  RecordedPause observe_concurrent(std::span<const Allocation> sampled, bool at_exit);
  /// Null if no state can be read now. For the last chance of one, it waits for the follower.
  ObjectTracks* tracks_outside_cycle(bool is_last);
  void write_state(ObjectTracks& tracks, const CollectionInfo& pause, bool finishes_in_pause);
  void write_keyframe(ObjectTracks& tracks, bool at_exit);
  void write_after_compaction(ObjectTracks& tracks, const PauseNews& news);
  Checkpoint describe_whole_heap(const ObjectTracks& tracks, bool restated);
  RootSet roots_of_state();
  CollectionInfo with_sizes(const CollectionInfo& pause);
  void write_sources_and_commit(ObjectTracks& tracks, const Checkpoint& checkpoint);

  NameRegistry& names_;
  const RecorderOptions options_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  CaptureWorkers workers_;
  ChangeWatch changes_{workers_};
  SourceTable sources_{workers_};
  MoveFinder moves_{workers_, sources_};
  std::optional<ValueWriter> values_;
  ChunkStash withheld_;
  RangeSet described_;
  bool has_described_ = false;
  std::uint64_t next_id_ = 1;  ///< One more than the words of all runs so far.

  // Since the last record.
  std::vector<SkippedCollection> skipped_;
  std::uint64_t unread_bytes_ = 0;

  struct Pause {
    std::uint64_t start_ns = 0;
    std::uint64_t waited_ns = 0;
    std::uint64_t handed_over_ns = 0;
    /// The time up to here is accounted for, by a record or as a skipped collection.
    std::uint64_t accounted_ns = 0;
    unsigned records = 0;
    bool is_skipping = false;
    bool wants_state = false;
  } pause_;

  /// Kept from the first checkpoint of a collection to its commit.
  struct Open {
    CollectionHeader header;
    bool begins_segment = false;
    HeapMap map;
    Checkpoint first;
    RangeSet new_young;  ///< Not worth hashing until it is known to outlast the collection.
    RangeSet slotless;
    RangeSet unread;  ///< The part of eden that is left for after the pause.
    // Only if some of eden is unread: what the collection emptied apart from that, and what it filled.
    RangeSet vacated;
    RangeSet copies;
    std::vector<Allocation> sampled;
    std::optional<StackWordFilter> roots;
    std::optional<std::vector<Position>> outside_targets;  ///< See MoveRequest.
  } open_;

  StaleWords stale_words_;
  std::optional<IdentityFollower> follower_;  ///< In a light recording.
  std::optional<EdenImage> image_;            ///< Once it has been wanted.
  // Under a concurrent collector.
  HeapMap last_map_;
  std::string gap_;  ///< Why no identity carries over to the next state.
  // Last, since their threads use all of the above.
  std::optional<BackgroundTask> reader_;
  std::optional<CycleFollower> cycles_;
};

Checkpoint checkpoint_of(const HeapMap& map, std::vector<RunHeader> runs);

}  // namespace heapreel
