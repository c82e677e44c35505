// A pile is the memory that is charged to one holder, or to several that have the same entries. One dump and
// several charge differently, and share what follows from there.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "analysis/suspects/holder_tree.h"
#include "analysis/suspects/suspects.h"

namespace heapreel {

/// For each node, the holder that answers for it: its own, or one above it.
using Charges = std::vector<UseId>;

/// By UseId.
std::vector<Amount> charged_amounts(const HolderTree& tree, const Charges& charges);

struct PileOwner {
  UseId use = no_use;
  /// One of its references to another owner's entries. Empty for an owner that has entries of its own.
  std::optional<Edge> reference;
};

struct Pile {
  std::vector<PileOwner> owners;  ///< The first is the candidate that it began with.
  Amount held;

  bool has_owner(UseId use) const { return std::ranges::count(owners, use, &PileOwner::use) != 0; }
};

/// Makes a pile of each of the first few candidates, unless an earlier pile has taken it in. A holder joins a
/// pile if it refers to a good part of its entries, and has not many more of its own. Costs a pass over all
/// references, on all threads.
std::vector<Pile> join_owners(const HolderTree& tree, const Charges& charges,
                              std::span<const UseId> candidates);

/// For each group: its members, and all that would not be strongly held without them.
std::vector<Amount> freed_by_groups(const OwnerTree& tree, std::span<const std::vector<ObjectIndex>> groups);

/// One suspect for each pile, in their order. Drops the tree's weights.
std::vector<Suspect> describe_piles(HolderTree& tree, const Charges& charges, std::span<const Pile> piles,
                                    const Values& values, const ValueSource& stacks);

}  // namespace heapreel
