// What one step of a replay overwrote, for analyses that follow changes instead of examining whole states.
#pragma once

#include <vector>

#include "rebuild/replay/block_list.h"

namespace heapreel {

/// A slot of an earlier object that now holds something else.
struct Overwrite {
  Place holder;
  std::uint32_t slot = 0;  ///< Within the holder.
  Position was = null_position;
  Position is = null_position;
};

struct StepChanges {
  /// In ascending order of address. At `before:N` these are the program's stores. At `after:N` they are the
  /// collector's, and `was` is a position from before the collection.
  std::vector<Overwrite> overwrites;
  /// At `after:N`: copies of the blocks in which objects died where they lie, as they were before.
  BlockList before_deaths;
  /// At a `before:N` that is a keyframe: the blocks of the previous state.
  BlockList replaced;
};

}  // namespace heapreel
