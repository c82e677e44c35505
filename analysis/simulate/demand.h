// What a program asks of any generational collector: how fast it fills eden, and how long its objects live.
// Both are known only at the recorded collections.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "analysis/simulate/pause_model.h"
#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

inline constexpr std::uint64_t mebibyte = 1U << 20;

/// Live at the recorded collections from `birth` up to, but not including, `death`.
struct Lifespan {
  GcIndex birth{};
  GcIndex death{};

  std::uint32_t length() const { return raw(death) - raw(birth); }
  friend auto operator<=>(const Lifespan&, const Lifespan&) = default;
};

struct Death {
  GcIndex at{};  ///< The first recorded collection at which they are neither live nor copied as if they were.
  /// The lifespan of a dead object that leads to them, or empty. Young collections go on copying them while
  /// that object lies in the old space.
  Lifespan dead_holder;

  friend auto operator<=>(const Death&, const Death&) = default;
};

/// The bytes of the objects that die in each way.
using Deaths = std::map<Death, std::uint64_t>;

/// The stretch that ends with one recorded collection.
struct Interval {
  std::uint64_t eden_bytes = 0;  ///< Taken from eden, fillers included.
  Deaths young;                  ///< Born in eden, and live at that collection.
  Deaths old;                    ///< Born in an old space, likewise.
  bool forces_full = false;      ///< The collection was a full one that no larger heap would have spared.
  bool is_recorders = false;     ///< The recorder asked for it.
  std::uint64_t committed_bytes = 0;  ///< The heap's size after it.
};

struct Demand {
  std::vector<Interval> intervals;  ///< By GcIndex.
  std::uint64_t heap_bytes = 0;
  std::uint64_t young_bytes = 0;  ///< Typical of the recording.
  unsigned survivor_ratio = 8;
  std::uint64_t eden_slack_bytes = 0;  ///< What was left of eden when an allocation did not fit, on average.
  /// A smaller eden would be collected between recorded collections, for over a tenth of the allocation.
  std::uint64_t smallest_eden_bytes = 0;
  Amount unidentified;  ///< They count as old from where they appear.

  // What really happened, without the recorder's own collections. Bytes are of young and mixed collections.
  std::uint64_t collections = 0;
  std::uint64_t full_collections = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t promoted_bytes = 0;
  std::vector<Pause> pauses;
  std::vector<Pause> timed_pauses;  ///< With the recorder's, which show what a full collection costs.
  std::optional<std::uint64_t> threads_at_start;  ///< As in PauseGoal.
};

/// The same program with this as its `-Xms` and `-Xmx`.
Demand with_heap(Demand demand, std::uint64_t heap_bytes);

/// Costs one replay from the start, and the garbage that each collection leaves. Throws InputError if the
/// trace has a gap, or too few collections.
Demand read_demand(Replay& replay, const Progress& progress = {});

}  // namespace heapreel
