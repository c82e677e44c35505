// Which states a trace has. A light recording leaves out the one before most of its collections.
#pragma once

#include "rebuild/heap/state.h"
#include "rebuild/replay/recording.h"

namespace heapreel {

/// `state` is of one of the trace's collections.
inline bool is_recorded(const Recording& recording, State state) {
  return state.side == Side::after || !recording.collections()[raw(state.collection)].lacks_before;
}

}  // namespace heapreel
