// Names for a trace whose writer forgets those of unloaded classes, so that their ids have holes. A reader
// fills each hole with an entry called `(unloaded)`, which no event of the trace uses.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tracing/format/catalog.h"
#include "tracing/format/chunk.h"

namespace heapreel {

/// The most ids that a trace can give to classes, and likewise to loaders, methods and sites.
inline constexpr std::uint32_t max_names = (1U << 24) - 1;

/// Entries of one of a catalog's tables, in ascending order of id.
template <typename Entry>
using EntriesById = std::vector<std::pair<std::uint32_t, const Entry*>>;

struct NameList {
  EntriesById<ClassInfo> classes;
  EntriesById<LoaderInfo> loaders;
  EntriesById<MethodInfo> methods;
  EntriesById<SiteInfo> sites;
  EntriesById<ThreadInfo> threads;  ///< These ids have no holes. A known one is a thread that was renamed.
};

Chunk to_chunk(const NameList& names);

}  // namespace heapreel
