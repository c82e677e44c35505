// Runs the analyses of a whole trace together, on one replay.
#pragma once

#include <optional>
#include <vector>

#include "analysis/audit/audit.h"
#include "analysis/leaks/leaks.h"
#include "analysis/query/input.h"
#include "analysis/stats/stats.h"
#include "rebuild/lifetime/observer.h"

namespace heapreel {

struct SurveyOptions {
  Descriptions descriptions = built_in_descriptions();
  bool follows_lives = true;         ///< Without it there is no audit and no survival.
  std::vector<Observer*> observers;  ///< The caller's own, which share the replay.
  /// Gives the verdict a replay of its own, which lowers the peak of memory.
  bool verdict_apart = false;
};

struct Survey {
  std::shared_ptr<const std::vector<CollectionTotals>> totals;  ///< By GcIndex.
  std::shared_ptr<const LeakReport> leaks;
  std::shared_ptr<const Audit> audit;
  std::optional<Stats> survival;  ///< Without degrees and activity.
};

/// Afterwards a CollectionsQuery and an AuditQuery need no replay, and the input's replay stands at the last
/// state.
Survey survey(Input& input, const SurveyOptions& options);

}  // namespace heapreel
