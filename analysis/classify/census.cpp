#include "analysis/classify/census.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <memory>
#include "analysis/classify/ranking.h"

namespace heapreel {
namespace {

/// Inlines `filter`, which matters at ten million objects.
template <typename Filter>
Amount sum_where(const Snapshot& snapshot, const Filter& filter) {
  using Objects = tbb::blocked_range<ObjectIndex>;
  const auto add = [&](const Objects& objects, Amount sum) {
    for (ObjectIndex object = objects.begin(); object != objects.end(); ++object) {
      if (filter(object)) sum += {1, snapshot.bytes(object)};
    }
    return sum;
  };
  return tbb::parallel_reduce(Objects(0, snapshot.size(), 4096), Amount{}, add, std::plus<>());
}

}  // namespace

Census take_census(const Snapshot& snapshot, const Chain& chain, Scope scope) {
  return take_census(snapshot, reachability(HeapGraph(snapshot)), chain, scope);
}

Census take_census(const Snapshot& snapshot, std::span<const Reach> reach, const Chain& chain, Scope scope) {
  const BoundChain classifiers(chain, {snapshot.catalog(), &snapshot});
  const auto reached = [&](Reach firmest, Reach weakest) {
    return sum_where(
        snapshot, [&](ObjectIndex object) { return reach[object] >= firmest && reach[object] <= weakest; });
  };
  const Groups groups = group_objects(classifiers, [&](ObjectIndex object) {
    return scope == Scope::everything || is_strong(reach[object]);
  });

  Census census{total_of(groups), largest_first(groups)};
  census.reachable = reached(Reach::strong, Reach::possible);
  census.possibly_reachable = reached(Reach::possible, Reach::possible);
  census.unreachable = reached(Reach::soft, Reach::none);
  census.weakly_reachable = reached(Reach::soft, Reach::phantom);
  for (const Range& filler : snapshot.data().fillers) census.filler_bytes += filler.bytes();
  return census;
}

ObjectFilter filter_for(const Snapshot& snapshot, Scope scope) {
  if (scope == Scope::everything) return [](ObjectIndex /*object*/) { return true; };
  const auto reachable = std::make_shared<const std::vector<std::uint8_t>>(strongly_reachable(snapshot));
  return [reachable](ObjectIndex object) { return (*reachable)[object] != 0; };
}

Amount amount_of(const Snapshot& snapshot) {
  return sum_where(snapshot, [](ObjectIndex /*object*/) { return true; });
}

Amount amount_of(const Snapshot& snapshot, const ObjectFilter& filter) { return sum_where(snapshot, filter); }

Amount unidentified_among(const Snapshot& snapshot, const ObjectFilter& filter) {
  if (!snapshot.data().has_identity) return {};
  return sum_where(snapshot, [&](ObjectIndex object) {
    return snapshot.origin(object).arrival == Arrival::unidentified && filter(object);
  });
}

}  // namespace heapreel
