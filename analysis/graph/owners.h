// Why objects are alive: all their owners, each with a path. Near-linear in the heap, however many refer to
// them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/graph/paths.h"
#include "analysis/graph/reachability.h"

namespace heapreel {

struct Owner {
  std::string holder;  ///< See Holder.
  /// Empty if it refers to the objects themselves. Otherwise the class of what it holds on another owner's
  /// path.
  std::string by_way_of;
  std::uint64_t objects = 0;  ///< How many it holds, of the one or of the other.
  Path path;                  ///< To one of the objects.
};

struct Ownership {
  /// Strong ones first; then static fields before threads, globals and stacks; then those that hold most.
  std::vector<Owner> owners;
  Amount asked;
  Amount strongly_held;
  Amount unreachable;
  Amount nested;  ///< Reachable only through others of the objects.
};

/// An owner is a holder that refers to one of the objects, or to an object on such a holder's best path.
/// Garbage owns nothing, and neither does what is reachable only through the objects themselves.
Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects);
/// The same, for a caller that already has `reachability(graph)`.
Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects, std::span<const Reach> reach);

}  // namespace heapreel
