// Groups the objects that came and went between two states, in one pass and with no memory for each: it
// counts every allocation on the way, and at the end takes back those that are still there.
#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "analysis/classify/tally.h"
#include "analysis/diff/id_set.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

class Temporaries {
 public:
  /// Counts what collection `first` and later ones find newly allocated. `catalog` must outlive it.
  Temporaries(const Chain& chain, const Catalog& catalog, GcIndex first);

  /// Call at each `before` state from collection `first` on.
  void add_allocations(Replay& replay);

  /// `remains` accepts the objects of the last state that count as still there, and `remaining` has their
  /// ids.
  Groups finish(const Snapshot& last, const ObjectFilter& remains, const IdSet& remaining);

 private:
  SpaceKind space_of_birth(ObjectId id) const;

  GcIndex first_;
  BoundChain classifiers_;
  Tally tally_;
  std::vector<SampleRecord> samples_;
  std::mutex outside_eden_mutex_;
  std::unordered_map<ObjectId, SpaceKind> outside_eden_;  ///< The few that were allocated elsewhere.
};

}  // namespace heapreel
