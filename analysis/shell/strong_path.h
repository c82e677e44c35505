// Finds a path to an object that JNI can follow: through fields and elements that hold strongly.
#pragma once

#include <optional>

#include "analysis/graph/reachability.h"
#include "runtime/launch/live_client.h"

namespace heapreel::shell {

/// The shortest path from a class that is strongly held; failing that, from a root of the program's own.
/// Empty if there is neither. Linear in the heap.
std::optional<LivePath> strong_path(const HeapGraph& graph, const std::vector<Reach>& reach,
                                    ObjectIndex target);

}  // namespace heapreel::shell
