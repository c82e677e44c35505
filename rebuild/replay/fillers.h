// Tells fillers from objects where the JVM uses the same classes for both, as JDK 17 does with `int[]`. This
// works only in what a collection has just written: a real object there has a source or a referrer.
#pragma once

#include <span>

#include "rebuild/replay/block_list.h"
#include "tracing/format/event_columns.h"

namespace heapreel {

/// True if an object that cannot be a filler has no source.
bool lacks_sources(const Block& block, const ClassTable& classes);

/// A concurrent collector's states repeat fillers that an earlier one took for dead space. This forgets their
/// sources.
void forget_filler_sources(Block& block, const BlockList& earlier, const ClassTable& classes);

/// For a collection whose moves are all known.
void kill_sourceless(Block& block);

/// For any other: kills the possible fillers in `added` that have no source and that nothing refers to.
void kill_unreferenced(std::span<Block* const> added, const BlockList& heap, const RootSet& roots,
                       const ClassTable& classes, const PositionScale& scale);

}  // namespace heapreel
