// Hides the garbage among a `before` state's new young objects, which is most of eden, and leaves the blocks
// that hold nothing else undecoded.
#pragma once

#include "rebuild/replay/rebuilder.h"

namespace heapreel {

/// While this exists, a new young object counts as dead space unless it can be reached from a root or from an
/// object that is not new and young.
class WithoutNewGarbage {
 public:
  explicit WithoutNewGarbage(const Rebuilder& rebuilder);
  WithoutNewGarbage(const WithoutNewGarbage&) = delete;
  WithoutNewGarbage& operator=(const WithoutNewGarbage&) = delete;
  ~WithoutNewGarbage();

 private:
  bool is_new(const Block& block) const;
  std::vector<Position> leads() const;
  std::vector<bool> reach(std::vector<Position> pending) const;

  const Rebuilder& rebuilder_;
  const BlockList& heap_;
  std::vector<Block*> new_blocks_;
};

}  // namespace heapreel
