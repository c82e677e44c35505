// The one figure for how much of a run went into the collector's pauses.
#pragma once

#include <algorithm>

#include "rebuild/replay/recording.h"

namespace heapreel {

/// From 0 to 1. What recording added counts neither as a pause nor as part of the run.
inline double pause_share(const Recording& recording) {
  const RunCost& cost = recording.cost();
  const std::uint64_t run_ns =
      recording.duration_ns() -
      std::min(recording.duration_ns(), recording.cost_since_ns() + cost.recorder_ns);
  return static_cast<double>(cost.collector_ns) /
         static_cast<double>(std::max({run_ns, cost.collector_ns, std::uint64_t{1}}));
}

}  // namespace heapreel
