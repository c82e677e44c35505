// Names for the slots of a replay's objects.
#pragma once

#include <string>

#include "rebuild/lifetime/block_graph.h"

namespace heapreel {

/// The field behind a slot; null for an array element, a position in a stack chunk, or an edge that is no
/// slot. `graph` is of the state that has `holder`.
const FieldInfo* field_of(const EventSource& source, const BlockGraph& graph, Place holder,
                          std::uint32_t slot);

/// `declaring.Class.field`; for an element, the array's class.
std::string slot_label(const EventSource& source, const BlockGraph& graph, Place holder, std::uint32_t slot);

}  // namespace heapreel
