// Pairs the objects after a collection with their earlier selves. A collection changes addresses but not the
// graph, so each pair leads to more: if A became A', then what A.next held became what A'.next holds. A pair
// is stored as the later object's source. No result depends on the number of threads.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "rebuild/heap/shared_bits.h"
#include "rebuild/replay/block_list.h"

namespace heapreel {

/// One object's place before and after a collection, or a claim that it is.
struct ObjectPair {
  Position earlier = null_position;
  Position later = null_position;

  friend auto operator<=>(const ObjectPair&, const ObjectPair&) = default;
};

class Pairing {
 public:
  /// Both lists are decoded. A block of `now` without `sources` was kept, and `earlier` has a copy of it.
  Pairing(const BlockList& earlier, const BlockList& now, const ClassTable& classes);

  const BlockList& now() const { return now_; }
  bool is_paired(Place later) const { return source_of(later) != null_position; }
  bool is_taken(Place earlier) const { return taken_.contains(earlier.number()); }
  static Position source_of(Place later) {
    return later.block->sources.empty() ? later.position() : later.block->sources.load(later.entry);
  }

  /// Call it first. Makes the pairs that follow from `proofs` and from the moves that the trace gives, on all
  /// threads. An object that two of them claim stays unpaired.
  void prove(std::span<const ObjectPair> proofs);
  /// Makes a pair that is certain, if both objects are free and alike, and all that follow from it.
  void pair(ObjectPair certain);

  /// Makes the pair and all that follow from it, and returns those that are new. If any contradicts the
  /// graphs or an earlier pair, it makes none. It stops early once it has made `enough`.
  std::optional<std::vector<ObjectPair>> try_pair(
      ObjectPair claim, std::size_t enough = std::numeric_limits<std::size_t>::max());
  /// The same for several at once, on all threads. Failure undoes all since the last `commit`.
  bool try_all(std::span<const ObjectPair> claims);

  /// Puts the present pairs out of the reach of `undo_if`.
  void commit();
  /// Linear in the heap. `is_undone` is called from several threads at once.
  void undo_if(const std::function<bool(ObjectPair)>& is_undone);
  void undo_uncommitted();
  void undo(std::span<const ObjectPair> made);

 private:
  class Search;
  class Walker;

  void take_given_moves();
  /// Returns the earlier objects that competing proofs claim.
  std::vector<Place> follow_proofs(std::span<const ObjectPair> proofs, bool in_parallel);
  bool is_committed(Place later) const { return is_paired(later) && !fresh_.contains(later.number()); }
  /// False if either is paired already. Thread-safe.
  bool claim(Place earlier, Place later);
  void release(Place earlier, Place later);

  const BlockList& earlier_;
  const BlockList& now_;
  const ClassTable& classes_;
  SharedBits taken_;                           ///< The earlier objects that are paired,
  SharedBits committed_;                       ///< and those of them that were at the last `commit`.
  SharedBits fresh_;                           ///< The later objects that were paired since then.
  std::vector<std::uint8_t> has_given_moves_;  ///< By block of `now_`.
};

}  // namespace heapreel
