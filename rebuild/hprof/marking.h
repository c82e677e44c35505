// Which objects of a snapshot a marking from its roots would keep.
#pragma once

#include <vector>

#include "rebuild/heap/snapshot.h"

namespace heapreel::hprof {

/// One entry for each object. A reference object keeps its referent only if it is at least as firm as
/// `weakest`. Linear time.
std::vector<bool> mark(const Snapshot& heap, Strength weakest, bool only_certain_roots = false);

}  // namespace heapreel::hprof
