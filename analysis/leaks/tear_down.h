// Joins the verdicts from before a program's tear-down and from its last state.
#pragma once

#include "analysis/leaks/leaks.h"

namespace heapreel {

/// A leak that the program let go of as it exited is still a leak, and growth that it let go of is still
/// watched or undecided. The last state has the later sizes of the leaks that have not shrunk.
LeakReport across_tear_down(LeakReport earlier, LeakReport last);

}  // namespace heapreel
