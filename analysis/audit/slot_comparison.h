// The first half of the safety check: finds the slots of reachable survivors that a collection may have
// changed. A slot is compared only if it or its holder is new or was written, unless the tracker searched
// everything. The tracker has shown that the others lead to what they did.
#pragma once

#include <vector>

#include "rebuild/lifetime/reach_tracker.h"

namespace heapreel {

/// An edge that does not plainly lead to the same object as before the collection.
struct ChangedEdge {
  Position holder = null_position;  ///< Before the collection, as is `target`.
  std::uint32_t slot = 0;
  Position target = null_position;
  Place now;  ///< What it leads to afterwards.
};

struct SlotComparison {
  std::uint64_t checked = 0;
  std::uint64_t unproven = 0;  ///< The slots of unidentified objects.
  std::vector<ChangedEdge> changed;
};

class SlotComparer {
 public:
  /// Call it after every collection and observation.
  SlotComparison compare(const ReachTracker& reach);

 private:
  BlockData<std::uint64_t> comparable_;  ///< How many slots the reachable objects of each block have.
};

}  // namespace heapreel
