// The dominator tree, merged and pruned until it can be drawn. Linear in the heap.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/graph/dominators.h"
#include "analysis/graph/holders.h"

namespace heapreel {

/// The objects of one class that the parent's objects dominate through one field. Those of the same class
/// that they dominate in turn are among them, so a linked list or a search tree is one node.
struct RetainedNode {
  std::uint32_t parent = 0;
  std::string type;  ///< `class App` for a class object. Empty for the first node.
  /// Empty for an element, or where several paths lead from the parent. An object that several roots share
  /// has no dominator, so under the first node this is the holder on the object's best path.
  std::string field;
  std::uint64_t objects = 0;
  std::uint64_t retained_bytes = 0;
};

/// Each object's holder, in 4 bytes an object and without the paths.
struct HolderNames {
  HolderNames() = default;
  explicit HolderNames(const Holders& holders);

  Column<HolderId> by_object;
  std::vector<std::string> names;  ///< By HolderId.
};

/// The first node stands for the roots; parents come before their children. Where there are more than
/// `most_nodes`, those that retain the least are left out.
std::vector<RetainedNode> retained_tree(const Snapshot& heap, const Dominators& dominators,
                                        const HolderNames& holders, std::size_t most_nodes);

}  // namespace heapreel
