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

/// Makes questions about single objects quicker. Making it costs about as much as one such question.
///
/// The owners' paths must not pass through the object itself. In the whole heap's tree they do only if the
/// object lies on a cycle, or above the key of a thread-local value, which names a holder. A second tree is
/// then needed, which can leave out all that leads to neither.
class OwnerIndex {
 public:
  /// `whole` has the default options, and must outlive it.
  explicit OwnerIndex(const OwnerTree& whole);

  const OwnerTree& whole() const { return whole_; }
  bool is_above_key(ObjectIndex object) const { return is_above_key_[object]; }
  /// If true, the object leads to no cycle and to no key. False proves nothing.
  bool is_dead_end(ObjectIndex object) const { return is_dead_end_[object]; }

 private:
  const OwnerTree& whole_;
  std::vector<bool> is_above_key_;
  std::vector<bool> is_dead_end_;
};

/// An owner is a holder that refers to one of the objects, or to an object on such a holder's best path.
/// Garbage owns nothing, and neither does what is reachable only through the objects themselves.
Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects);
/// The same, for a caller that already has `reachability(graph)`, and maybe an index.
Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects, std::span<const Reach> reach,
                    const OwnerIndex* index = nullptr, const Progress& progress = {});

}  // namespace heapreel
