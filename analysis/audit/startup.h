// Where a program's start-up ends. Its pauses happen once, so advice that rests on them misleads.
#pragma once

#include <cstdint>
#include <span>

#include "rebuild/replay/recording.h"

namespace heapreel {

/// The first collection after start-up. Start-up is over once the loaded classes and the live bytes have both
/// reached nine tenths of their median in the run's second half, and at half time at the latest. A trace that
/// does not begin with its program has none. `live_bytes` has an entry for each collection.
GcIndex end_of_startup(const Recording& recording, std::span<const std::uint64_t> live_bytes);

}  // namespace heapreel
