#include "analysis/graph/owners.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

/// Tells in constant time whether an object's path passes through another.
class Ancestry {
 public:
  explicit Ancestry(const OwnerTree& tree) : sizes_(tree.graph().size(), 1), numbers_(sizes_.size()) {
    const std::span<const ObjectIndex> order = tree.order();
    std::for_each(order.rbegin(), order.rend(), [&](ObjectIndex object) {
      if (tree.parent(object) != no_object) sizes_[tree.parent(object)] += sizes_[object];
    });
    std::vector<std::uint32_t> next(sizes_.size());
    std::uint32_t next_root = 0;
    for (const ObjectIndex object : order) {
      std::uint32_t& number = tree.parent(object) == no_object ? next_root : next[tree.parent(object)];
      numbers_[object] = number;
      next[object] = number + 1;
      number += sizes_[object];
    }
  }

  bool is_below(ObjectIndex object, ObjectIndex top) const {
    return numbers_[object] - numbers_[top] < sizes_[top];
  }

 private:
  std::vector<std::uint32_t> sizes_;
  std::vector<std::uint32_t> numbers_;
};

class OwnerSearch {
 public:
  OwnerSearch(const OwnerTree& tree, const std::vector<bool>& asked)
      : tree_(tree), asked_(asked), holders_(tree), is_on_way_(asked.size()), onward_(asked.size()) {}

  std::vector<Owner> run() {
    for_each_edge([&](const Edge& edge) { return asked_[edge.target]; },
                  [&](const Edge& edge) {
                    note(edge, false);
                    mark_way(edge);
                  });
    for (const Root& root : tree_.roots()) {
      if (asked_[root.object]) note(root, false);
    }
    find_upstream();
    std::vector<Owner> owners;
    owners.reserve(groups_.size());
    for (auto& [key, group] : groups_) owners.push_back(describe(key, group));
    std::ranges::stable_sort(owners, {}, [](const Owner& owner) {
      return std::tuple(owner.path.strength, rank_of(owner.path.root), !owner.path.certain,
                        !owner.by_way_of.empty(), ~owner.objects, std::string_view(owner.holder));
    });
    return owners;
  }

 private:
  struct Key {
    HolderId holder;
    Strength strength;
    bool upstream;
    friend auto operator<=>(const Key&, const Key&) = default;
  };
  struct Group {
    const Root* root = nullptr;  ///< The example is this root, or else the edge.
    Edge edge;
    std::vector<ObjectIndex> held;
  };

  /// Visits the edges that `is_wanted` accepts, in the tree's order, but for those of the objects asked
  /// about. `is_wanted` runs on several threads, beside `visit`.
  template <typename IsWanted, typename Visit>
  void for_each_edge(const IsWanted& is_wanted, const Visit& visit) const {
    find_then_use_in_order<Edge>(
        tree_.order().size(),
        [&](std::size_t first, std::size_t last, std::vector<Edge>& edges) {
          tree_.graph().for_each_edge_of(tree_.order().subspan(first, last - first), [&](const Edge& edge) {
            if (is_wanted(edge) && !asked_[edge.source]) edges.push_back(edge);
          });
        },
        [&](const std::vector<Edge>& edges) {
          for (const Edge& edge : edges) visit(edge);
        });
  }

  void mark_way(Edge edge) {
    if (edge.strength != Strength::strong || !tree_.holds_strongly(edge.source)) return;
    while (!is_on_way_[edge.source]) {
      is_on_way_[edge.source] = true;
      onward_[edge.source] = {edge.target, edge.slot};
      if (tree_.parent(edge.source) == no_object) return;
      edge = tree_.edge_to(edge.source);
    }
  }

  /// Whether the object's path passes through `top`. Most paths are short, and then no index is needed.
  bool is_below(ObjectIndex object, ObjectIndex top) {
    constexpr int most_steps = 32;
    for (int step = 0; step < most_steps && !ancestry_; ++step, object = tree_.parent(object)) {
      if (object == top || object == no_object) return object == top;
    }
    if (!ancestry_) ancestry_.emplace(tree_);
    return object != no_object && ancestry_->is_below(object, top);
  }

  void find_upstream() {
    const auto is_on_way = [&](ObjectIndex object) {
      // Every class is a root or is held by all its instances, and a running thread needs no owner.
      return is_on_way_[object] && (tree_.parent(object) != no_object ||
                                    rank_of(tree_.root_at(object).kind) > rank_of(RootKind::thread));
    };
    for_each_edge(
        [&](const Edge& edge) {
          return is_on_way(edge.target) && !tree_.contains(edge) && edge.strength == Strength::strong &&
                 tree_.holds_strongly(edge.source);
        },
        [&](const Edge& edge) {
          if (holders_.through(edge) != holders_.of(edge.target) && !is_below(edge.source, edge.target))
            note(edge, true);
        });
    for (const Root& root : tree_.roots()) {
      if (!is_weak(root.kind) && is_on_way(root.object) && holders_.of(root) != holders_.of(root.object))
        note(root, true);
    }
  }

  void note(const Edge& edge, bool upstream) {
    Group& group =
        groups_[{holders_.through(edge), std::max(edge.strength, tree_.strength(edge.source)), upstream}];
    if (group.held.empty()) group.edge = edge;
    group.held.push_back(edge.target);
  }

  void note(const Root& root, bool upstream) {
    Group& group =
        groups_[{holders_.of(root), is_weak(root.kind) ? Strength::phantom : Strength::strong, upstream}];
    if (group.held.empty() || (group.root != nullptr && root.certain && !group.root->certain))
      group.root = &root;
    group.held.push_back(root.object);
  }

  Owner describe(const Key& key, Group& group) {
    const ObjectIndex entry = group.root != nullptr ? group.root->object : group.edge.target;
    std::vector<Edge> edges;
    if (group.root == nullptr) edges.push_back(group.edge);
    for (ObjectIndex object = entry; !asked_[object]; object = onward_[object].target) {
      edges.push_back({object, onward_[object].target, onward_[object].slot});
    }
    return {holders_[key.holder].name, key.upstream ? tree_.snapshot().class_of(entry).name : "",
            count_distinct(group.held),
            group.root != nullptr ? path_from(holders_, *group.root, edges) : path_along(holders_, edges)};
  }

  std::uint64_t count_distinct(const std::vector<ObjectIndex>& objects) {
    is_counted_.resize(asked_.size());
    std::uint64_t count = 0;
    for (const ObjectIndex object : objects) {
      count += is_counted_[object] ? 0 : 1;
      is_counted_[object] = true;
    }
    for (const ObjectIndex object : objects) is_counted_[object] = false;
    return count;
  }

  struct Onward {
    ObjectIndex target;
    std::uint32_t slot;
  };

  const OwnerTree& tree_;
  const std::vector<bool>& asked_;
  Holders holders_;
  std::vector<bool> is_on_way_;  ///< The object is on an owner's path.
  Column<Onward> onward_;        ///< For such an object: the next step towards those asked about.
  std::optional<Ancestry> ancestry_;
  std::vector<bool> is_counted_;  ///< All false between calls of `count_distinct`.
  std::map<Key, Group> groups_;
};

}  // namespace

Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects) {
  return owners_of(graph, structures, objects, reachability(graph));
}

Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects, std::span<const Reach> reach) {
  std::vector<bool> asked(graph.size());
  for (const ObjectIndex object : objects) asked[object] = true;
  const OwnerTree tree(graph, structures, {.is_cut = [&](const Edge& edge) { return asked[edge.source]; }});
  Ownership result{OwnerSearch(tree, asked).run()};
  for (const ObjectIndex object : objects) {
    const Amount amount{1, graph.snapshot().bytes(object)};
    result.asked += amount;
    if (is_strong(reach[object])) result.strongly_held += amount;
    if (!tree.reaches(object)) (reach[object] == Reach::none ? result.unreachable : result.nested) += amount;
  }
  return result;
}

}  // namespace heapreel
