// Tells a holder's entries from the structure that has them, and finds the objects that may say what the
// entries are: a map's keys, or the strings in a list's elements.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/graph/holders.h"
#include "analysis/leaks/keys.h"

namespace heapreel {

/// What an object is to its holder. For a `HashMap` of strings: the map, its table and nodes, the strings,
/// and their bytes.
enum class Part : std::uint8_t { head, structure, element, contents };

/// For an object that has a path. May be called from several threads at once.
Part part_of(const Holders& holders, ObjectIndex object);

struct Entries {
  std::vector<ObjectIndex> map_nodes;
  std::vector<ObjectIndex> elements;  ///< Those that are in no map's node, and running threads.
};

/// The entries among `members`, which has each object after its parent. Where members have several holders,
/// those of the outermost that has many.
Entries entries_among(const Holders& holders, std::span<const ObjectIndex> members);

/// From a few hundred entries, evenly spread from the oldest to the newest. The likeliest source comes first.
std::vector<KeySource> key_sources(const OwnerTree& tree, Entries entries);

}  // namespace heapreel
