// Turns a heap into trace events. At each of a collection's two checkpoints it writes how the heap differs
// from the last one: ranges that are gone, ranges that are new, and slots that changed. So each state is
// exact by observation, and moves only add identity.
//
// `before_collection` and `after_collection` alternate. Calls come from one thread, while the program is
// stopped. After an exception the recorder must not be used again.
#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "runtime/capture/change_watch.h"
#include "runtime/capture/describe.h"
#include "runtime/capture/move_finder.h"
#include "runtime/capture/name_registry.h"
#include "runtime/capture/stack_word_filter.h"

namespace heapreel {

/// A sampled object, at the address that it has when the next collection begins.
struct Allocation {
  Address object{};
  SiteId site{};
  ThreadId thread = ThreadId::none;
};

struct RecorderOptions {
  PointerMode pointers = PointerMode::all;
  RangeSet preexisting;  ///< What was allocated before recording began.
  unsigned threads = 1;
  Shortcuts shortcuts = Shortcuts::where_quicker;
  std::uint64_t task_bytes = 1U << 20;
};

class Recorder {
 public:
  Recorder(HeapView& heap, NameRegistry& names, BackgroundWriter& output, RecorderOptions options);

  void before_collection(std::span<const Allocation> sampled);
  CollectionInfo after_collection(bool requested_by_recorder, bool at_exit = false);
  /// Writes a state without a collection: one checkpoint that says what changed, and a second that is empty.
  CollectionInfo observe(std::span<const Allocation> sampled, bool at_exit = false);

  /// Since the recorder was made.
  std::uint64_t elapsed_ns() const;

 private:
  struct FirstCheckpoint {
    Checkpoint checkpoint;
    RangeSet new_holders;  ///< What it described, apart from new young objects and stretches without slots.
    RootSet roots;
  };

  /// Writes all of it but the roots. If `young_slots` is set, those of new young objects go there.
  FirstCheckpoint write_first_checkpoint(std::span<const Allocation> sampled, ChunkStash* young_slots);
  void write_checkpoint(const Checkpoint& checkpoint, Side side);
  CollectionInfo commit(CollectionInfo info, std::uint64_t pause_ns);
  std::optional<std::vector<Position>> targets_from_outside(const RangeSet& new_holders);
  void drop(const RangeSet& ranges);
  void write_samples(std::span<const Allocation> sampled);
  void write_deaths(const HeapMap& map);
  void write_withheld_slots(const Outcome& outcome);

  NameRegistry& names_;
  const RecorderOptions options_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  CaptureWorkers workers_;
  ChangeWatch changes_;
  MoveFinder moves_;
  ChunkStash withheld_;
  RangeSet described_;
  bool has_described_ = false;
  std::uint64_t next_id_ = 1;  ///< One more than the words of all runs so far.

  /// Kept from the first checkpoint of a collection to the second.
  struct Open {
    CollectionHeader header;
    bool begins_segment = false;
    std::uint64_t handed_over_ns = 0;
    RangeSet new_young;  ///< Not worth hashing until it is known to outlast the collection.
    RangeSet slotless;
    std::optional<StackWordFilter> roots;
    std::optional<std::vector<Position>> outside_targets;  ///< See MoveRequest.
  } open_;
};

}  // namespace heapreel
