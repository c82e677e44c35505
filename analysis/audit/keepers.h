// Finds why each survivor of a collection survived. Costs the survivors and the slots that changed, unless
// the tracker had to search everything.
#pragma once

#include <vector>

#include "analysis/audit/audit.h"
#include "rebuild/lifetime/reach_tracker.h"

namespace heapreel {

/// The survivors that only one slot of one dead object accounts for.
struct KeptByDead {
  Place holder;
  std::uint32_t slot = 0;
  std::vector<Place> objects;
};

struct Keepers {
  std::array<Amount, keeper_count> amounts{};
  std::vector<KeptByDead> kept_by_dead;  ///< Together, what `dead_old` keeps.
};

/// For the collection that `reach` last observed.
Keepers find_keepers(const ReachTracker& reach);

}  // namespace heapreel
