// Finds the thread behind a suspect, and the frame that has it.
#pragma once

#include <optional>
#include <span>

#include "analysis/graph/owner_tree.h"
#include "analysis/suspects/suspects.h"

namespace heapreel {

/// `example` is one of the suspect's objects, and `heads` are what its holder's field refers to. Empty if no
/// thread is at the root of the example's path, and no frame refers to one of the heads.
std::optional<SuspectThread> thread_behind(const OwnerTree& tree, ObjectIndex example,
                                           std::span<const ObjectIndex> heads, const ValueSource& stacks);

}  // namespace heapreel
