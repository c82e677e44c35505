// Walks a collection that is made of linked nodes: a hash table, a list or a tree.
#pragma once

#include <functional>

#include "analysis/values/collections.h"
#include "analysis/values/rules.h"

namespace heapreel {

/// Calls `visit` for each entry until it returns false. Each node is visited once, whatever the links are: a
/// race can tie a `HashMap` into a cycle, and a damaged dump anything.
void walk_nodes(const Snapshot& heap, ObjectIndex collection, const CollectionRule& rule,
                const std::function<bool(const CollectionEntry&)>& visit);

}  // namespace heapreel
