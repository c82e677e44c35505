// Writes a trace, or one heap, as an SQLite database. docs/research.md describes the tables.
#pragma once

#include <cstdint>
#include <filesystem>

#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

enum class ObjectChoice : std::uint8_t {
  all,
  survivors,  ///< Those that outlast a collection, are sampled, or are in the chosen state.
};

/// `path` is an empty or missing file. `state` fills the tables `heap`, `refs` and `roots`. Costs a snapshot
/// after each collection, and a row an object. Throws InputError if the file cannot be written.
void write_sqlite(Replay& replay, State state, ObjectChoice choice, const std::filesystem::path& path,
                  const Progress& progress = {});

/// For a heap dump: no collections, births or deaths.
void write_sqlite(const Snapshot& heap, const std::filesystem::path& path);

}  // namespace heapreel
