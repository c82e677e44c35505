#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/suspects/piles.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

constexpr std::size_t most_candidates = 24;
/// The share of a holder's bytes, or of its entries, that another must refer to. A cache of the latest few
/// entries does not.
constexpr double shared_share = 1.0 / 3;

struct CrossReference {
  UseId from;
  ObjectIndex target;
  ObjectIndex source;

  friend auto operator<=>(const CrossReference&, const CrossReference&) = default;
};

/// What one holder refers to of another's.
struct Overlap {
  double targets = 0;
  double bytes = 0;
  CrossReference example{};  ///< To the heaviest target.
};

class OwnerJoiner {
 public:
  OwnerJoiner(const HolderTree& tree, const Charges& charges, std::span<const UseId> candidates)
      : tree_(tree),
        charges_(charges),
        candidates_(candidates.first(std::min(candidates.size(), most_candidates))),
        held_(charged_amounts(tree, charges)),
        is_candidate_(held_.size()),
        is_taken_(held_.size()) {
    for (const UseId use : candidates_) is_candidate_[use] = true;
    for (const CrossReference& reference : cross_references()) {
      Overlap& overlap = overlaps_[{reference.from, charge_of(reference.target)}];
      if (overlap.targets++ == 0 || tree.weight(reference.target) > tree.weight(overlap.example.target))
        overlap.example = reference;
      overlap.bytes += tree.weight(reference.target);
    }
    std::erase_if(overlaps_, [&](const auto& entry) { return !is_joint(entry.first, entry.second); });
  }

  std::vector<Pile> piles() {
    std::vector<Pile> all;
    for (const UseId use : candidates_) {
      if (!is_taken_[use]) all.push_back(pile_from(use));
    }
    return all;
  }

 private:
  UseId charge_of(ObjectIndex object) const { return charges_[tree_.node_of(object)]; }

  double entries_of(UseId id) const {
    const HolderUse& use = tree_.uses()[id];
    return static_cast<double>(std::max(use.size.heads, use.size.elements));
  }

  /// A second reference to a collection as a whole makes no second owner: taking an entry out is enough.
  bool is_entry_or_below(ObjectIndex object) const {
    const HolderNode& node = tree_.nodes()[tree_.node_of(object)];
    const Part part = tree_.part(object);
    const bool has_no_elements = static_cast<double>(tree_.uses()[node.use].size.elements) < several;
    return node.use != charge_of(object) || part == Part::element || part == Part::contents ||
           has_no_elements || tree_.is_threads(node.holder);
  }

  /// Each object of a candidate once for each other holder that refers to it.
  std::vector<CrossReference> cross_references() const {
    tbb::enumerable_thread_specific<std::vector<CrossReference>> found;
    for_ranges_in_parallel(tree_.tree().graph().size(), [&](std::size_t first, std::size_t last) {
      std::vector<CrossReference>& references = found.local();
      for (auto source = static_cast<ObjectIndex>(first); source < last; ++source) {
        if (tree_.node_of(source) == no_node) continue;
        const UseId from = charge_of(source);
        tree_.tree().graph().for_each_edge(source, [&](const Edge& edge) {
          if (edge.strength != Strength::strong || tree_.node_of(edge.target) == no_node) return;
          const UseId to = charge_of(edge.target);
          if (to == from || !is_candidate_[to] || tree_.tree().parent(edge.target) == source) return;
          // Many objects in a row often refer to the same one.
          const bool repeats = !references.empty() && references.back().from == from &&
                               references.back().target == edge.target;
          if (!repeats && is_entry_or_below(edge.target)) references.push_back({from, edge.target, source});
        });
      }
    });
    std::vector<CrossReference> all;
    for (std::vector<CrossReference>& some : found) {
      all.insert(all.end(), some.begin(), some.end());
      some = {};
    }
    tbb::parallel_sort(all.begin(), all.end());
    const auto is_same = [](const auto& left, const auto& right) {
      return left.from == right.from && left.target == right.target;
    };
    all.erase(std::unique(all.begin(), all.end(), is_same), all.end());
    return all;
  }

  bool is_joint(std::pair<UseId, UseId> pair, const Overlap& overlap) const {
    // A map's entry is two elements: a key and a value.
    const auto is_much_of = [&](UseId use) { return 2 * overlap.targets >= shared_share * entries_of(use); };
    return overlap.bytes >= shared_share * static_cast<double>(held_[pair.second].bytes) &&
           overlap.targets >= std::min(several, shared_share * entries_of(pair.second)) &&
           is_much_of(pair.first);
  }

  Edge edge_of(const CrossReference& reference) const {
    Edge found;
    tree_.tree().graph().for_each_edge(reference.source, [&](const Edge& edge) {
      if (edge.target == reference.target && edge.strength == Strength::strong) found = edge;
    });
    return found;
  }

  Pile pile_from(UseId first) {
    Pile pile;
    std::set<UseId> members;
    const auto add = [&](const PileOwner& owner) {
      if (is_taken_[owner.use] || !members.insert(owner.use).second) return;
      pile.owners.push_back(owner);
      // A small holder may join several piles. Its bytes count for the first.
      pile.held += std::exchange(held_[owner.use], {});
      is_taken_[owner.use] = is_candidate_[owner.use];
    };
    add({first});
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows while it is read.
    for (std::size_t next = 0; next < pile.owners.size(); ++next) {
      const UseId member = pile.owners[next].use;
      for (const auto& [pair, overlap] : overlaps_) {
        if (pair.second == member) add({pair.first, edge_of(overlap.example)});
        if (pair.first == member && overlap.targets >= several) add({pair.second});
      }
    }
    return pile;
  }

  const HolderTree& tree_;
  const Charges& charges_;
  std::span<const UseId> candidates_;
  std::vector<Amount> held_;
  std::vector<bool> is_candidate_;
  std::vector<bool> is_taken_;
  std::map<std::pair<UseId, UseId>, Overlap> overlaps_;  ///< By the holder that refers, and the other.
};

}  // namespace

std::vector<Amount> charged_amounts(const HolderTree& tree, const Charges& charges) {
  std::vector<Amount> amounts(tree.uses().size());
  for (NodeId node = 0; node < charges.size(); ++node) amounts[charges[node]] += tree.nodes()[node].size.own;
  return amounts;
}

std::vector<Pile> join_owners(const HolderTree& tree, const Charges& charges,
                              std::span<const UseId> candidates) {
  if (candidates.empty()) return {};
  return OwnerJoiner(tree, charges, candidates).piles();
}

}  // namespace heapreel
