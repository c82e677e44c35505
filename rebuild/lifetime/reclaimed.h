// The objects that one collection reclaimed, with the references that they had before it.
#pragma once

#include <vector>

#include "rebuild/replay/rebuilder.h"

namespace heapreel {

/// A view of a rebuilder that keeps its changes, and stands at `after:N`. It leaves out the objects that died
/// in their first collection. Making one costs the objects that moved.
class Reclaimed {
 public:
  explicit Reclaimed(const Rebuilder& rebuilder);

  /// Those that may hold a reclaimed object, as they were before the collection.
  const std::vector<Block*>& blocks() const { return blocks_; }
  /// The object that lay at `position` before the collection, unless it was new then.
  Place earlier_object(Position position) const;
  /// For an object of `blocks` or from `earlier_object`.
  bool contains(Place object) const;
  /// True the first time that it is called for a reclaimed object.
  bool claim(Place object) {
    return contains(object) && std::exchange(fates_[number(object)], claimed) != claimed;
  }

 private:
  enum Fate : std::uint8_t { reclaimed, claimed, survived };

  bool was_new(const Block& block) const;
  bool is_in(const BlockList& list, const Block& block) const { return list.block_at(block.first) == &block; }
  std::uint64_t number(Place object) const;

  const Rebuilder& rebuilder_;
  const BlockList& dropped_;
  const BlockList& thinned_;  ///< Copies of the blocks in which objects died where they lie.
  std::vector<Block*> blocks_;
  std::vector<Fate> fates_;  ///< By `number`.
};

}  // namespace heapreel
