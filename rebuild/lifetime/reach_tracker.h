// How firmly the roots hold each object after each collection. The answer is always that of a plain search,
// also where a weak reference or a stale stack word brings an object back to life.
//
// A collection costs the roots, the objects that moved, the slots that changed, and the objects whose path
// from the roots was cut: hold_solver.h has the algorithm. The whole heap is searched, in parallel, after a
// full collection, a marking or a keyframe, and wherever much of it changed. Keeps 17 bytes an object.
#pragma once

#include <span>
#include <vector>

#include "rebuild/lifetime/reach_state.h"

namespace heapreel {

class ReachTracker {
 public:
  /// Above this share of the heap, the whole search is quicker than following the change.
  static constexpr double usual_change_limit = 0.25;

  explicit ReachTracker(double change_limit = usual_change_limit) : change_limit_(change_limit) {}

  /// Call it in every state of a rebuilder that keeps its changes, from any state on.
  void observe(const Rebuilder& rebuilder);

  // The rest is for `after:N`. Any number of threads may call it.
  const CollectionView& view() const { return view_; }
  const BlockGraph& graph() const { return state_.graph; }
  /// By entry; `none` for dead space.
  std::span<const Hold> holds(const Block& block) const {
    return state_.blocks[view_.heap().index_from(block.first)].holds;
  }
  Hold hold(Place object) const { return holds(*object.block)[object.entry]; }

  /// If false, then in the blocks that are not new only the view's `changed_slots` lead to other objects than
  /// they did, or into a new block; and only `changes` have another hold.
  bool searched_everything() const { return searched_everything_; }
  /// Whether anything about the block may differ from the previous collection.
  bool is_renewed(const Block& block) const { return searched_everything_ || view_.is_new(block); }
  /// In the blocks that are not renewed, in ascending order of address.
  std::span<const HoldChange> changes() const { return changes_; }

 private:
  bool can_follow(GcIndex collection) const;

  double change_limit_;
  CollectionView view_;
  ReachState state_;
  bool follows_next_ = false;
  bool searched_everything_ = true;
  std::vector<HoldChange> changes_;
};

}  // namespace heapreel
