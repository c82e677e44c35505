// The recorded program under other generational settings.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"
#include "analysis/simulate/policy.h"

namespace heapreel {

/// One row for each combination of a size, a threshold and a policy, and for each of a pause goal and a
/// threshold; at most 10,000. With no size and no goal, there are several rows around the recorded setting.
struct SimulateQuery {
  std::vector<std::uint64_t> young_bytes;  ///< As `-Xmn`. By default the recorded size and multiples of it.
  std::vector<std::uint64_t> tenuring;     ///< As `-XX:MaxTenuringThreshold`. By default 15.
  std::vector<PolicyType> policies{built_in_policies().front()};
  std::optional<std::uint64_t> heap_bytes;    ///< As `-Xmx`. By default as recorded.
  std::vector<std::uint64_t> pause_goals_ns;  ///< As `-XX:MaxGCPauseMillis`, for the policy `g1`.
};
Answer ask(Input& input, const SimulateQuery& query);

}  // namespace heapreel
