// What a simulated collector decides for itself. To try a policy, derive a class and hand `simulate` a maker;
// to give it a name on the command line, list it in policy.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace heapreel {

inline constexpr unsigned oldest_age = 15;

/// What a policy needs to meet a pause goal.
struct PauseGoal {
  double copying_ns = 0;  ///< What the goal leaves for copying, after a pause's fixed time.
  double ns_per_byte = 0;
  /// The collector's threads, if the trace begins with its program. G1 then starts from a guess at its speed.
  std::optional<std::uint64_t> threads_at_start;
};

/// How a young collection ended.
struct Scavenge {
  std::uint64_t young_bytes = 0;
  std::uint64_t survivor_capacity = 0;                         ///< Of one survivor space.
  std::array<std::uint64_t, oldest_age + 1> survivor_bytes{};  ///< By age, from 1.
  std::uint64_t promoted_bytes = 0;
  unsigned max_tenuring = oldest_age;

  std::uint64_t eden_bytes = 0;           ///< What was allocated since the previous collection.
  std::uint64_t eden_survivor_bytes = 0;  ///< The part of that which was copied.
  std::uint64_t old_bytes = 0;            ///< Garbage included.
  std::uint64_t heap_bytes = 0;           ///< What the recorded JVM had committed at this time.
  std::optional<PauseGoal> goal;          ///< If the setting has one.
};

/// As in HotSpot: the lowest age at which the survivors fill over half their space.
unsigned half_full_threshold(const Scavenge& last);

/// One object serves one simulation, on one thread.
class Policy {
 public:
  virtual ~Policy() = default;

  /// The next collection promotes the objects of this age and above.
  virtual unsigned next_threshold(const Scavenge& last) = 0;
  virtual std::uint64_t next_young_bytes(const Scavenge& last) { return last.young_bytes; }
  /// With regions, as in G1, eden has all of the young generation that the survivors do not use, and old
  /// garbage is freed without a full collection.
  virtual bool has_regions() const { return false; }
};

struct PolicyType {
  std::string name;
  std::function<std::unique_ptr<Policy>()> make;
};

/// The first is the default.
const std::vector<PolicyType>& built_in_policies();

}  // namespace heapreel
