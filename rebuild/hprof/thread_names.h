// HotSpot's dumps have a thread's name only as a string in the heap.
#pragma once

#include <filesystem>

#include "rebuild/heap/snapshot.h"

namespace heapreel::hprof {

/// Gives the threads of `catalog`, which is the snapshot's, the start of those names. Reads the file again,
/// as far as the last of them.
void name_threads(const std::filesystem::path& path, std::uint32_t dump, const Snapshot& snapshot,
                  Catalog& catalog);

}  // namespace heapreel::hprof
