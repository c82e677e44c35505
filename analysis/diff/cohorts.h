// The diff of any two among many states, from one count of each. An object of a later state was in an earlier
// one exactly if it had appeared by then, so it is enough to count a state's objects by when they appeared.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "analysis/diff/diff.h"

namespace heapreel {

/// The objects of one group.
struct Cohorts {
  Amount reachable;
  /// All of them, by the first marked collection that they outlasted.
  std::map<GcIndex, Amount> by_first;

  /// Those that were there after a marked collection already; by default, all.
  Amount up_to(std::optional<GcIndex> collection = {}) const;
};

struct CohortCensus {
  GcIndex collection{};
  std::map<std::string, Cohorts> groups;
};

/// `heap` has identity, and is the state after the last of `marks`, which are ascending. Linear, on the TBB
/// threads that the caller allows.
CohortCensus count_cohorts(const Snapshot& heap, std::span<const Reach> reach, std::span<const GcIndex> marks,
                           const Classifier& classifier);

/// A group's fates as `diff_snapshots` has them, where `collection` is the earlier state's. `died` is exact
/// only if an object stays in its group for life, as it does in its class.
Fates fates_of(const Cohorts& earlier, GcIndex collection, const Cohorts& later);

}  // namespace heapreel
