// One best path from a root to every object. Linear in the heap; 13 bytes an object. Runs on the TBB threads
// that the caller allows, and gives the same tree for any number of them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analysis/graph/structures.h"
#include "rebuild/heap/progress.h"

namespace heapreel {

struct OwnerTreeOptions {
  /// Edges and roots to leave out. `is_cut` is called from several threads at once.
  std::function<bool(const Edge&)> is_cut;
  std::function<bool(const Root&)> is_root_cut;
  /// Counts what waits in the finalizer's queue as strongly held, as the collector does.
  bool hold_queued_finalizers = false;
  Progress progress;
};

/// The best path is the firmest. Among those it comes from the longest-lived kind of root: a static field,
/// then a thread, a global, and last a stack, outermost frame first. Among those it has the fewest fields,
/// not counting the insides of data structures, so that an object's owner does not change with its place in a
/// list. A running thread is always a root of the tree. The graph and the structures must outlive it.
class OwnerTree {
 public:
  OwnerTree(const HeapGraph& graph, const Structures& structures, const OwnerTreeOptions& options = {});

  const HeapGraph& graph() const { return *graph_; }
  const Snapshot& snapshot() const { return graph_->snapshot(); }
  const Structures& structures() const { return *structures_; }

  /// The objects that have a path, each after its parent.
  std::span<const ObjectIndex> order() const { return order_; }
  /// All the snapshot's roots, best first.
  std::span<const Root> roots() const { return roots_; }
  bool reaches(ObjectIndex object) const { return strengths_[object] != unreached; }
  bool holds_strongly(ObjectIndex object) const { return strengths_[object] == Strength::strong; }

  // The rest are for objects that have a path.
  /// The weakest link of the path.
  Strength strength(ObjectIndex object) const { return strengths_[object]; }
  /// `no_object` for a root.
  ObjectIndex parent(ObjectIndex object) const { return parents_[object]; }
  /// For an object that has a parent.
  Edge edge_to(ObjectIndex object) const;
  bool contains(const Edge& edge) const {
    return parents_[edge.target] == edge.source && slots_[edge.target] == edge.slot;
  }
  /// For an object that has none.
  const Root& root_at(ObjectIndex object) const { return roots_[slots_[object]]; }

 private:
  class Builder;
  static constexpr Strength unreached{0xff};

  const HeapGraph* graph_;
  const Structures* structures_;
  std::vector<Root> roots_;
  Column<ObjectIndex> order_;
  Column<ObjectIndex> parents_;
  Column<std::uint32_t> slots_;
  Column<Strength> strengths_;
};

/// Lower for the kinds of root that live longer.
int rank_of(RootKind kind);

}  // namespace heapreel
