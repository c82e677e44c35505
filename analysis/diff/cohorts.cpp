#include "analysis/diff/cohorts.h"

#include <tbb/enumerable_thread_specific.h>
#include <tsl/robin_map.h>

#include <algorithm>

#include "analysis/classify/key_tree.h"

namespace heapreel {

Amount Cohorts::up_to(std::optional<GcIndex> collection) const {
  Amount sum;
  for (const auto& [first, amount] : by_first) {
    if (!collection || first <= collection) sum += amount;
  }
  return sum;
}

CohortCensus count_cohorts(const Snapshot& heap, std::span<const Reach> reach, std::span<const GcIndex> marks,
                           const Classifier& classifier) {
  struct Count {
    GroupKey group = 0;
    GcIndex first{};
    Amount all;
    Amount reachable;
  };
  tbb::enumerable_thread_specific<tsl::robin_map<std::uint64_t, Count, SpreadingHash>> by_thread;
  visit_subjects(heap, filter_for(heap, Scope::everything), [&](std::span<Subject> objects) {
    auto& counts = by_thread.local();
    for (const Subject& object : objects) {
      const GroupKey group = classifier.key(object);
      const GcIndex first = *std::ranges::lower_bound(marks, heap.origin(object.index).collection);
      Count& count =
          counts.try_emplace(std::uint64_t{group} << 32 | raw(first), Count{group, first}).first.value();
      count.all += {1, object.bytes};
      if (is_strong(reach[object.index])) count.reachable += {1, object.bytes};
    }
  });

  CohortCensus census{marks.back()};
  for (const auto& counts : by_thread) {
    for (const auto& [key, count] : counts) {
      Cohorts& cohorts = census.groups[classifier.label(count.group)];
      cohorts.by_first[count.first] += count.all;
      cohorts.reachable += count.reachable;
    }
  }
  return census;
}

Fates fates_of(const Cohorts& earlier, GcIndex collection, const Cohorts& later) {
  const Amount survived = later.up_to(collection);
  const Amount there = earlier.up_to();
  const Amount died{there.objects - std::min(there.objects, survived.objects),
                    there.bytes - std::min(there.bytes, survived.bytes)};
  return {.born = later.up_to() - survived, .died = died, .survived = survived};
}

}  // namespace heapreel
