#include "analysis/classify/ranking.h"

#include <algorithm>

namespace heapreel {

std::vector<Group> largest_first(const Groups& groups) {
  std::vector<Group> sorted;
  for (const auto& [key, amount] : groups) sorted.push_back({key, amount});
  std::ranges::stable_sort(sorted, std::greater(), [](const Group& group) { return group.amount.bytes; });
  return sorted;
}

std::vector<Group> largest_groups(const Snapshot& heap, const Chain& chain, const ObjectFilter& filter) {
  return largest_first(group_objects(BoundChain(chain, {heap.catalog(), &heap}), filter));
}

}  // namespace heapreel
