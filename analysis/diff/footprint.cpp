#include "analysis/diff/footprint.h"

#include "analysis/classify/census.h"
#include "analysis/diff/temporaries.h"

namespace heapreel {

Footprint footprint_of(Replay& replay, const Chain& chain, const Progress& progress) {
  const auto collections = static_cast<std::uint32_t>(replay.recording().collections().size());
  Temporaries temporaries(chain, *replay.recording().catalog(), GcIndex{0});
  for (std::uint32_t collection = 0; collection < collections; ++collection) {
    replay.seek(before(GcIndex{collection}));
    temporaries.add_allocations(replay);
    if (progress) progress(collection + 1, collections);
  }
  replay.seek(after(GcIndex{collections - 1}));
  const Snapshot last = replay.take_snapshot();
  const ObjectFilter is_retained = filter_for(last, Scope::reachable);
  const BoundChain classifiers(chain, {last.catalog(), &last});
  Footprint footprint{temporaries.finish(last, is_retained, IdSet(last, is_retained)),
                      group_objects(classifiers, is_retained)};
  const auto was_allocated = [&](ObjectIndex object) {
    return is_retained(object) && last.origin(object).arrival == Arrival::allocated;
  };
  for (const auto& [key, amount] : group_objects(classifiers, was_allocated))
    footprint.allocated[key] += amount;
  return footprint;
}

}  // namespace heapreel
