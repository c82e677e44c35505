// One heap state, grouped. Linear in the heap, on the TBB threads that the caller allows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/classify/tally.h"
#include "analysis/graph/reachability.h"

namespace heapreel {

/// Which objects a query is about.
enum class Scope : std::uint8_t { everything, reachable };

struct Group {
  Labels key;
  Amount amount;
};

struct Census {
  Amount total;               ///< Of the groups.
  std::vector<Group> groups;  ///< Most bytes first.

  // Of the whole state, whatever the scope. Every object is reachable or unreachable.
  Amount reachable;           ///< The roots hold it strongly.
  Amount possibly_reachable;  ///< The part of `reachable` that only stack words hold, which may be stale.
  Amount unreachable;
  Amount weakly_reachable;  ///< The part of `unreachable` that soft, weak, final or phantom references hold.
  std::uint64_t filler_bytes = 0;
};

Census take_census(const Snapshot& snapshot, const Chain& chain, Scope scope = Scope::everything);
/// The same, for a caller that has the snapshot's reachability already.
Census take_census(const Snapshot& snapshot, std::span<const Reach> reach, const Chain& chain, Scope scope);

/// Accepts the objects that are in `scope`. Making it is linear; copying it costs nothing.
ObjectFilter filter_for(const Snapshot& snapshot, Scope scope);

/// All objects, or those that pass `filter`, added up.
Amount amount_of(const Snapshot& snapshot);
Amount amount_of(const Snapshot& snapshot, const ObjectFilter& filter);

/// Those among them that may be earlier objects under new ids.
Amount unidentified_among(const Snapshot& snapshot, const ObjectFilter& filter);

}  // namespace heapreel
