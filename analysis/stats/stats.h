// A trace in figures: what was allocated, how big it was, how long it lived, and how the heap is connected.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/stats/activity.h"
#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// The objects whose size or degree lies from `low` to `high`, both included.
struct Bucket {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  Amount amount;
};

/// One step of a survival curve. An object's age is the number of collections at which it was live: held
/// strongly or softly. Observations do not count. The last objects of a trace are not seen to die, so shares
/// are Kaplan-Meier estimates.
struct SurvivalStep {
  std::uint32_t age = 0;
  Amount reached;           ///< Seen to reach this age.
  Amount died;              ///< Seen to reach no higher age.
  double object_share = 1;  ///< Of all objects, those that reach this age.
  double byte_share = 1;
  /// A birth and a death each lie somewhere between two collections. These bound the mean lifetime of `died`.
  std::uint64_t shortest_ns = 0;
  std::uint64_t longest_ns = 0;
};

/// Classes that share a name count as one.
struct ClassStats {
  std::string name;
  bool is_array = false;
  Amount amount;
  std::uint64_t smallest_bytes = 0;
  std::uint64_t largest_bytes = 0;
  Amount survived;                     ///< Live at its first collection.
  Amount live_at_end;                  ///< Not seen to die.
  std::vector<SurvivalStep> survival;  ///< From age 0, without the ages at which nothing changes.
};

/// From the end of one collection to the start of the next.
struct AllocationInterval {
  GcIndex collection{};  ///< The one that ends it.
  std::uint64_t start_ns = 0;
  std::uint64_t duration_ns = 0;
  Amount allocated;

  double bytes_per_s() const;
};

struct Degrees {
  std::uint64_t objects = 0;
  std::uint64_t references = 0;  ///< Slots that are not null.
  std::uint64_t largest_in = 0;
  std::uint64_t largest_out = 0;
  std::vector<Bucket> in;
  std::vector<Bucket> out;
};

/// How many allocations have a site and a thread.
struct SiteCoverage {
  Amount allocated;
  Amount reported;

  Amount unreported() const { return reported.objects < allocated.objects ? allocated - reported : Amount{}; }
};

struct Stats {
  // Of all that was allocated while recording; of a dump, all that it holds.
  Amount total;
  Amount instances;
  Amount arrays;
  std::vector<ClassStats> classes;  ///< Most bytes first.
  std::vector<Bucket> sizes;
  Degrees degrees;

  // Only for a trace.
  std::vector<SurvivalStep> survival;  ///< As in ClassStats.
  std::vector<AllocationInterval> intervals;
  SiteCoverage sites;
  Amount unidentified;  ///< Their earlier selves count as dead, and they themselves not at all.
  Activity activity;
};

struct StatsOptions {
  std::optional<State> degrees_at;  ///< By default the last state.
  /// One entry for each ClassId: the objects that count. Empty for all.
  std::vector<std::uint8_t> classes;
};

/// Costs one replay from the start, the classes of all allocations, and what each collection changed.
Stats trace_stats(Replay& replay, const StatsOptions& options = {}, const Progress& progress = {});

/// For one state, such as a heap dump.
Stats heap_stats(const Snapshot& heap, const StatsOptions& options = {});

/// Costs a replay.
SiteCoverage site_coverage(Replay& replay);

}  // namespace heapreel
