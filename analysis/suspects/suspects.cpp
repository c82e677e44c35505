// Each node of the holder tree is charged to the holder above it that multiplies most. With 10,000 sessions
// of 3 attributes, the map of sessions answers for all the attributes. With 10 sessions of 100,000, the field
// `attributes` answers for itself.
#include "analysis/suspects/suspects.h"

#include <algorithm>

#include "analysis/leaks/verdict.h"
#include "analysis/suspects/piles.h"

namespace heapreel {
namespace {

/// An inner holder takes over from an outer one only if it multiplies this many times more, since an entry
/// that leaks takes its own collections with it.
constexpr double inner_factor = 2;
/// A pool has a bounded number of threads, so they count as no more than this against a holder within them.
constexpr double most_pooled_threads = 16;
/// Shares of the live heap. A holder with less may still be a joint owner.
constexpr double suspect_share = 0.05;
constexpr double examined_share = 0.005;

struct Blame {
  UseId use = no_use;
  double multitude = 0;  ///< How many times that holder multiplies what is in this node.
};

Blame blame_for(const HolderTree& tree, const HolderNode& node, Blame above) {
  const double heads = node.heads.count();
  if (tree.is_threads(node.holder))
    return {node.use, std::min(static_cast<double>(node.size.heads), most_pooled_threads)};
  const double own = node.elements.count() / std::max(heads, 1.0);
  if (node.parent == no_node) return {node.use, std::max(heads, own)};
  above.multitude = std::min(above.multitude, heads);
  // A static field with several heads is in as many copies of its class, and it is those that multiply.
  const bool stays_above =
      above.multitude >= several && (node.is_in_class || own < inner_factor * above.multitude);
  return stays_above ? above : Blame{node.use, own};
}

}  // namespace

SuspectReport find_suspects(const Structures& structures, const Values& values, const ValueSource& stacks) {
  const HeapGraph graph(values.heap());
  const OwnerTree owners(graph, structures, leak_tree_options());
  Holders holders(owners);
  HolderTree tree(holders);

  std::vector<Blame> blames;
  Charges charges;
  for (const HolderNode& node : tree.nodes()) {
    blames.push_back(blame_for(tree, node, node.parent == no_node ? Blame{} : blames[node.parent]));
    charges.push_back(blames.back().use);
  }
  const std::vector<Amount> held = charged_amounts(tree, charges);
  const auto share_of = [&](Amount amount) {
    return static_cast<double>(amount.bytes) / static_cast<double>(tree.total().bytes);
  };
  std::vector<UseId> candidates;
  for (UseId use = 0; use < held.size(); ++use) {
    const Holder& holder = holders[tree.uses()[use].holder];
    const Description* exemption = structures.exemption(holder.name);
    const bool is_ignored = exemption != nullptr && exemption->kind == Description::Kind::ignore;
    // Nobody can let go of the JVM's own classes and constants.
    const bool is_the_jvms = holder.kind == Holder::Kind::other && !holder.name.starts_with("its ");
    if (share_of(held[use]) >= examined_share && !is_ignored && !is_the_jvms) candidates.push_back(use);
  }
  std::ranges::stable_sort(candidates, std::greater(), [&](UseId use) { return held[use].bytes; });

  std::vector<Pile> piles = join_owners(tree, charges, candidates);
  std::ranges::stable_sort(piles, std::greater(), [](const Pile& pile) { return pile.held.bytes; });
  while (piles.size() > 1 && share_of(piles.back().held) < suspect_share) piles.pop_back();
  return {tree.total(), describe_piles(tree, charges, piles, values, stacks)};
}

}  // namespace heapreel
