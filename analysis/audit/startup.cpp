#include "analysis/audit/startup.h"

#include <algorithm>
#include <vector>

namespace heapreel {
namespace {

constexpr double settled_share = 0.9;

/// How many collections it takes to reach the level of those from `half` on.
std::size_t collections_to_settle(std::span<const std::uint64_t> levels, std::size_t half) {
  std::vector<std::uint64_t> later(levels.begin() + static_cast<std::ptrdiff_t>(half), levels.end());
  std::ranges::sort(later);
  const double settled = settled_share * static_cast<double>(later[later.size() / 2]);
  const auto reached = std::ranges::find_if(
      levels, [&](std::uint64_t level) { return static_cast<double>(level) >= settled; });
  return reached - levels.begin() + 1;
}

}  // namespace

GcIndex end_of_startup(const Recording& recording, std::span<const std::uint64_t> live_bytes) {
  const std::vector<CollectionInfo>& collections = recording.collections();
  if (collections.empty() || recording.run().attached || recording.dropped_collections() != 0) return {};
  const std::size_t half =
      std::ranges::lower_bound(collections, collections.back().start_ns / 2, {}, &CollectionInfo::start_ns) -
      collections.begin();
  std::vector<std::uint64_t> classes(collections.size());
  std::ranges::transform(collections, classes.begin(), &CollectionInfo::classes_loaded);
  return static_cast<GcIndex>(std::min(
      half, std::max(collections_to_settle(classes, half), collections_to_settle(live_bytes, half))));
}

}  // namespace heapreel
