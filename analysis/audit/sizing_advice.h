// Advice on the young generation's size, in the recorded collector's own flags, with what it costs.
#pragma once

#include <cstdint>
#include <string>

#include "analysis/simulate/demand.h"

namespace heapreel {

/// Rounded up, for a flag such as `-Xmx512m`.
inline std::uint64_t in_mebibytes(std::uint64_t bytes) { return (bytes + mebibyte - 1) / mebibyte; }

/// Simulates larger young generations, and names the smallest that saves most of what any of them saves in
/// the pauses from collection `first` on. Says so if none saves much, or if there is no `demand` to simulate.
/// Whole sentences.
std::string sizing_advice(const RunInfo& run, const Demand* demand, GcIndex first);

}  // namespace heapreel
