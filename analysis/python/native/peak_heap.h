// How large a trace's heap gets, which is what the memory for its analysis follows from.
#pragma once

#include "rebuild/heap/progress.h"
#include "rebuild/replay/recording.h"

namespace heapreel::python {

/// The most objects, and the most bytes of objects, that a replay holds in any state. It reads only the
/// checkpoints' headers, so what G1's marking frees in place still counts.
Amount peak_heap(const Recording& recording, const Progress& progress);

}  // namespace heapreel::python
