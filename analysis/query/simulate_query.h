// The recorded program under other generational settings.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"
#include "analysis/simulate/policy.h"

namespace heapreel {

/// One row for each combination of a size, a threshold and a policy; at most 10,000.
struct SimulateQuery {
  std::vector<std::uint64_t> young_bytes;  ///< As `-Xmn`. By default the recorded size and multiples of it.
  std::vector<std::uint64_t> tenuring;     ///< As `-XX:MaxTenuringThreshold`. By default 15.
  std::vector<PolicyType> policies{built_in_policies().front()};
  std::optional<std::uint64_t> heap_bytes;  ///< As `-Xmx`. By default as recorded.
};
Answer ask(Input& input, const SimulateQuery& query);

}  // namespace heapreel
