#include "analysis/simulate/policy.h"

#include "analysis/simulate/g1_policy.h"

namespace heapreel {
namespace {

class AdaptiveTenuring final : public Policy {
 public:
  unsigned next_threshold(const Scavenge& last) override { return half_full_threshold(last); }
};

class FixedTenuring final : public Policy {
 public:
  unsigned next_threshold(const Scavenge& last) override { return last.max_tenuring; }
};

}  // namespace

unsigned half_full_threshold(const Scavenge& last) {
  std::uint64_t total = 0;
  for (unsigned age = 1; age < last.max_tenuring; ++age) {
    total += last.survivor_bytes[age];
    if (total > last.survivor_capacity / 2) return age;
  }
  return last.max_tenuring;
}

const std::vector<PolicyType>& built_in_policies() {
  static const std::vector<PolicyType> types{{"adaptive", std::make_unique<AdaptiveTenuring>},
                                             {"fixed", std::make_unique<FixedTenuring>},
                                             g1_policy()};
  return types;
}

}  // namespace heapreel
