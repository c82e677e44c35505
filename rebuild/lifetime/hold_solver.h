// Keeps each object's hold right while references come and go.
//
// Counting references would miss dead cycles. So each reachable object also has a rank, and a reference
// *supports* its target if it comes from a root or from a lower rank. Ranks fall along a chain of supports,
// so the chain ends at a root: an object with support is reachable. An object that loses all support is a
// *suspect*. Its own references are withdrawn, which may make more suspects. A suspect that still has a
// reference after that is held from outside: it gets the highest rank, and brings back what it leads to. The
// others have lost their hold. The idea is that of Ramalingam and Reps's incremental shortest paths, with
// counts in place of reverse edges, as in Bacon and Rajan's cycle collector.
//
// Say a queue drops its first node. The queue's new reference to the second node supports it, so the first
// is the only suspect, however long the queue is.
#pragma once

#include <vector>

#include "rebuild/lifetime/reach_state.h"

namespace heapreel {

/// One object in a ReachState; false if there is none.
struct ReachRef {
  ReachBlock* block = nullptr;
  Entry entry = no_entry;

  explicit operator bool() const { return entry != no_entry; }
  Place place() const { return {block->block, entry}; }
  Hold& hold() const { return block->holds[entry]; }
  ReachCounts& counts() const { return block->counts[entry]; }
  Offer offer(Strength strength) const { return Offer::of(hold(), counts().rank, strength); }
};

/// For one collection: first every `remove`, then every `add`, then `solve`.
class HoldSolver {
 public:
  /// At most `new_objects` are not reachable yet because they are new.
  HoldSolver(const CollectionView& view, ReachState& state, std::uint32_t new_objects);

  /// The object at `position` after the collection.
  ReachRef find(Position position) const;

  /// `target` may be an object that the collection has since moved or freed.
  void remove(Offer offer, ReachRef target);
  /// `holder` is false for a root.
  void add(ReachRef holder, Offer offer, ReachRef target);
  /// `remove` does not remember the objects that moved, so each must be named at its new place.
  void check_support(ReachRef object) {
    if (object.counts().support == 0 && object.hold() != Hold::none) unsupported_.push_back(object);
  }

  /// False if there are more than `most_suspects`; the state is then of no use.
  bool solve(std::size_t most_suspects);
  /// Every step of every object in a block that is not new, in order of time.
  std::vector<HoldChange> take_changes() { return std::move(changes_); }

 private:
  /// A reference that offers a firmer hold than its target had when it was added.
  struct Gain {
    ReachRef holder;
    Hold holder_hold;
    Offer offer;
    ReachRef target;
  };

  void count(Offer offer, ReachRef target);
  static void add_support(Offer offer, ReachRef target);
  void change_other_offers(ReachRef object, Hold hold, std::int64_t difference);
  std::uint32_t other_offers(ReachRef object, Hold hold) const;
  void set_hold(ReachRef object, Hold hold);
  Rank rank_after(Rank holder);
  void withdraw(ReachRef object);
  void raise(ReachRef object, Offer offer);
  void restore_withdrawn();
  void apply_gains();
  void settle(const std::vector<ReachRef>& suspects);

  const CollectionView& view_;
  ReachState& state_;
  std::uint32_t order_limit_;  ///< Orders from `state_.first_order` up to this one are for the new objects.
  bool ranks_new_objects_ = true;
  std::vector<Gain> gains_;
  std::vector<ReachRef> unsupported_;
  std::vector<ReachRef> to_restore_;
  std::vector<HoldChange> changes_;
};

}  // namespace heapreel
