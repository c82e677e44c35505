// Proves identities across a collection whose moves the trace does not hold: a full collection, or a failed
// evacuation. The evidence is used from the surest to the weakest, and what none of it settles stays
// unpaired.
#pragma once

#include <span>

#include "rebuild/replay/block_list.h"
#include "tracing/format/event_columns.h"
#include "tracing/format/range_set.h"

namespace heapreel {

struct MatchSide {
  const BlockList& heap;
  const RootSet& roots;
};

struct MatchInput {
  MatchSide earlier;
  MatchSide now;
  std::span<const Space> earlier_spaces;
  const RangeSet& unmoved;
  bool compacted = false;
  bool scavenged = false;
  const ClassTable& classes;
  const PositionScale& scale;
};

/// Fills in the null `sources` of the later heap's new blocks, and turns the originals that copied objects
/// left behind, and the fillers that look like objects, into dead space. See Pairing for what the lists
/// must hold. Linear, on the TBB threads that the caller allows.
void match(const MatchInput& input);

}  // namespace heapreel
