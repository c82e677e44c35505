// Follows the objects of the last state through collections that the trace skips.
//
// An object that stays where it is costs nothing. One that moves gets an entry, with its address in the last
// state and its address now, and each later collection that evacuates it costs one look at its forwarding
// word. Objects that were born since are not followed, apart from the sampled ones.
#pragma once

#include "runtime/capture/allocation.h"
#include "runtime/capture/source_table.h"

namespace heapreel {

class IdentityFollower {
 public:
  explicit IdentityFollower(CaptureWorkers& workers)
      : workers_(workers), encoding_(workers.heap.encoding()), dead_(encoding_.reserved) {}

  void add_samples(std::span<const Allocation> sampled) {
    samples_.insert(samples_.end(), sampled.begin(), sampled.end());
  }
  /// Call at the end of each skipped collection, unless it compacted. `earlier` is the heap as it began, and
  /// `described` is where objects of the last state still lay then. Returns the part of `described` in which
  /// they no longer count as lying; the caller takes those out of `workers.starts`.
  RangeSet follow(const HeapMap& earlier, const Outcome& outcome, const RangeSet& described);

  /// Whether the entries take so much memory that a state should be written.
  bool is_full() const;

  /// For the next state, once its new runs are described: writes their sources and the deaths, completes the
  /// checkpoint, and begins anew.
  void write(Checkpoint& checkpoint, const RangeSet& kept, SourceTable& sources);
  /// The sampled objects that are left, at their addresses now.
  std::vector<Allocation> take_samples() { return std::exchange(samples_, {}); }
  /// Forgets everything, for a state to which no identity carries over.
  void clear();

 private:
  struct Move {
    Address source;
    Address now;  ///< Null once the object is gone.
  };
  struct Step;

  void advance(std::vector<Move>& moves, const Step& step);
  /// Gives entries to the objects that lay in `ranges`.
  std::vector<Move> begin_moves(const RangeSet& ranges, bool in_place);
  RangeSet apply_marks(const HeapMap& map, const RangeSet& described);

  CaptureWorkers& workers_;
  const Encoding encoding_;
  // Apart, because most collections leave the old ones alone.
  std::vector<Move> young_;
  std::vector<Move> old_;
  std::vector<Allocation> samples_;
  RangeSet dropped_;
  ObjectStarts dead_;     ///< Objects of the last state that marking found dead where they lie.
  RangeSet with_deaths_;  ///< Includes all of `dead_`.
  std::atomic<bool> has_lost_some_ = false;
};

}  // namespace heapreel
