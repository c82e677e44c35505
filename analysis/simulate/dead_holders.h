// Finds, for each object that dies, the dead object that would most likely keep it from a young collection:
// the longest-lived one that leads to it. A step is linear in the garbage that the collection left.
#pragma once

#include <tsl/robin_map.h>

#include "analysis/simulate/demand.h"
#include "analysis/stats/life_tracker.h"

namespace heapreel {

/// `lives` must observe each state first.
class DeadHolderFinder final : public Observer {
 public:
  explicit DeadHolderFinder(const LifeTracker& lives) : lives_(lives) {}

  void observe(Replay& replay) override;
  /// The lifespan of the object's dead holder; empty if none lived longer than it did. Forgets the object.
  Lifespan take(ObjectId id);

 private:
  const LifeTracker& lives_;
  tsl::robin_map<ObjectId, Lifespan, IdHash> holders_;
};

}  // namespace heapreel
