// Runs a recorded demand through a model of a collector with an eden, two survivor spaces and an old space.
// A simulated collection finds live what the nearest recorded one did, and also copies what a dead object
// in its own old space leads to. That space has its full size from the start.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/simulate/demand.h"
#include "analysis/simulate/policy.h"

namespace heapreel {

struct Setting {
  std::uint64_t young_bytes = 0;       ///< As `-Xmn`.
  unsigned max_tenuring = oldest_age;  ///< As `-XX:MaxTenuringThreshold`.
  PolicyType policy = built_in_policies().front();
  /// As `-XX:MaxGCPauseMillis`, for the policy `g1`, which then chooses the young size itself. 0 is none.
  std::uint64_t pause_goal_ns = 0;
};

/// Bytes are of young collections.
struct Prediction {
  std::uint64_t collections = 0;  ///< The full ones included.
  std::uint64_t full_collections = 0;
  std::uint64_t copied_bytes = 0;  ///< The promoted ones included.
  std::uint64_t promoted_bytes = 0;
  bool fits = true;  ///< False if the live objects outgrew the old space.

  /// False if a pause goal made eden smaller than the recorded intervals, for over a tenth of the allocation.
  /// There would then be more collections than are predicted.
  bool is_supported = true;
  std::uint64_t mean_young_bytes = 0;  ///< Over the collections.
  std::vector<Pause> pauses;
  TimeEstimate total_pause;
  TimeEstimate worst_pause;
};

/// The least that `simulate` accepts for this demand, in whole mebibytes.
std::uint64_t smallest_young_bytes(const Demand& demand);

/// One prediction for each setting, made in parallel. Throws UsageError for a setting that the demand cannot
/// support.
std::vector<Prediction> simulate(const Demand& demand, const std::vector<Setting>& settings);

}  // namespace heapreel
