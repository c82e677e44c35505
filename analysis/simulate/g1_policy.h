// G1's choice of the young generation's size, with its default flags.
#pragma once

#include "analysis/simulate/policy.h"

namespace heapreel {

/// Named `g1`. Without a pause goal it keeps the size that it is given, as G1 does under `-Xmn`.
PolicyType g1_policy();

/// Where G1 starts under a pause goal, and the least that it takes.
std::uint64_t smallest_g1_young_bytes(std::uint64_t heap_bytes);

}  // namespace heapreel
