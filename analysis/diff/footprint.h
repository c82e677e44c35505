// What one whole run allocated, and what it still held at its end. Two runs are compared by these.
#pragma once

#include "analysis/classify/tally.h"
#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

struct Footprint {
  /// Only the retained objects have a holder, a root and an age; the others are `(temporary)`.
  Groups allocated;
  Groups retained;  ///< Strongly reachable in the last state.
};

/// Costs one replay, the classes of all allocations, and one snapshot. The replay needs a `seek` afterwards.
Footprint footprint_of(Replay& replay, const Chain& chain, const Progress& progress = {});

}  // namespace heapreel
