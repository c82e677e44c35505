#include "analysis/diff/collections.h"

namespace heapreel {

std::vector<CollectionTotals> collection_totals(Replay& replay, const Progress& progress) {
  std::vector<CollectionTotals> totals(replay.recording().collections().size());
  for (std::uint32_t index = 0; index < totals.size(); ++index) {
    replay.seek(after(GcIndex{index}));
    totals[index] = replay.totals();
    if (progress) progress(index + 1, totals.size());
  }
  return totals;
}

PauseCost pause_cost(const std::vector<CollectionInfo>& collections) {
  RunCost cost;
  for (const CollectionInfo& collection : collections) cost.add(collection);
  return {cost.collector_ns, cost.recorder_ns, cost.longest_recorder_ns};
}

}  // namespace heapreel
