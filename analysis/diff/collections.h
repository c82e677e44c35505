// What each collection did, and what recording it all cost.
#pragma once

#include <cstdint>
#include <vector>

#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// By GcIndex. Costs one replay.
std::vector<CollectionTotals> collection_totals(Replay& replay, const Progress& progress = {});

/// Summed over the collections.
struct PauseCost {
  std::uint64_t collector_ns = 0;  ///< In the collections that the program would have had anyway.
  std::uint64_t recorder_ns = 0;   ///< Added to those, plus the whole of those that the recorder asked for.
  std::uint64_t longest_recorder_ns = 0;  ///< The most that it added to one pause.
};

/// Kept for programs written against release 0.1. `Recording::cost` has the same sums, and more.
PauseCost pause_cost(const std::vector<CollectionInfo>& collections);

}  // namespace heapreel
