// Checks each collection against the rules of the language. A collection may clear a referent that is not
// strongly reachable, relink `Reference.discovered` and the pending list, and point a reference's `next` at
// the reference itself. One that looks unsafe costs a search of the state before it.
#pragma once

#include <optional>

#include "analysis/audit/audit.h"
#include "analysis/audit/slot_comparison.h"

namespace heapreel {

class SafetyChecker {
 public:
  /// Call it after every collection and observation. Adds to `safety`.
  void check(const ReachTracker& reach, Safety& safety);

 private:
  SlotComparer slots_;
  std::optional<Replay> second_replay_;  ///< For the whole states that a suspicious collection calls for.
};

}  // namespace heapreel
