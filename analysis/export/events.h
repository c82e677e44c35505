// Writes a trace as text, one event a line. docs/research.md describes the columns.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// The words of the first column.
const std::vector<std::string>& event_names();

/// Writes the events that have one of `names`, as it goes, and stops when `out` fails. Holds two snapshots.
/// It ends with the collection `last`, if given.
void write_events(Replay& replay, const std::vector<std::string>& names, std::ostream& out,
                  const Progress& progress = {}, std::optional<GcIndex> last = {});

}  // namespace heapreel
