#include "analysis/graph/owners.h"

#include <algorithm>
#include <iterator>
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

/// Finds the edges into the objects, and then those into the paths of these edges' sources. No path that it
/// needs may pass through the objects. In a tree without their edges, none does.
class OwnerSearch {
 public:
  OwnerSearch(const OwnerTree& tree, const std::vector<bool>& asked)
      : tree_(tree), asked_(asked), is_on_way_(asked.size()), onward_(asked.size()) {}

  /// Gives nullopt if a path that it needs passes through one of the objects.
  std::optional<std::vector<Owner>> run() {
    const auto is_direct = [&](const Edge& edge) { return asked_[edge.target]; };
    const auto is_upstream = [&](const Edge& edge) {
      return takes_owners(edge.target) && !tree_.contains(edge) && edge.strength == Strength::strong &&
             tree_.holds_strongly(edge.source);
    };
    const std::vector<ObjectIndex> direct = sources_of(is_direct);
    if (!add_paths_to(direct)) return std::nullopt;
    for_each_edge(direct, is_direct, [&](const Edge& edge) { mark_way(edge); });
    const std::vector<ObjectIndex> upstream = sources_of(is_upstream);
    if (!add_paths_to(upstream)) return std::nullopt;

    Holders holders(tree_, on_paths_);
    for_each_edge(direct, is_direct, [&](const Edge& edge) { note(holders.through(edge), edge, false); });
    for_each_edge(upstream, is_upstream, [&](const Edge& edge) {
      const HolderId holder = holders.through(edge);
      if (holder != holders.of(edge.target) && !is_below(edge.source, edge.target)) note(holder, edge, true);
    });
    for (const Root& root : tree_.roots()) {
      if (asked_[root.object]) note(holders.of(root), root, false);
      if (!is_weak(root.kind) && takes_owners(root.object) && holders.of(root) != holders.of(root.object))
        note(holders.of(root), root, true);
    }
    std::vector<Owner> owners;
    owners.reserve(groups_.size());
    for (auto& [key, group] : groups_) owners.push_back(describe(holders, key, group));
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

  /// The objects with an edge that `is_wanted` accepts, in the tree's order, but for those asked about. The
  /// edges are read in order of address, which is several times quicker, and on several threads.
  template <typename IsWanted>
  std::vector<ObjectIndex> sources_of(const IsWanted& is_wanted) const {
    std::vector<bool> is_source(asked_.size());
    for_each_found<ObjectIndex>(
        asked_.size(),
        [&](ObjectIndex object, std::vector<ObjectIndex>& found) {
          if (!tree_.reaches(object) || asked_[object]) return;
          tree_.graph().for_each_edge(object, [&](const Edge& edge) {
            if (is_wanted(edge)) found.push_back(object);
          });
        },
        [&](ObjectIndex object) { is_source[object] = true; });
    std::vector<ObjectIndex> sources;
    std::ranges::copy_if(tree_.order(), std::back_inserter(sources),
                         [&](ObjectIndex object) { return is_source[object]; });
    return sources;
  }

  template <typename IsWanted, typename Visit>
  void for_each_edge(std::span<const ObjectIndex> sources, const IsWanted& is_wanted,
                     const Visit& visit) const {
    tree_.graph().for_each_edge_of(sources, [&](const Edge& edge) {
      if (is_wanted(edge)) visit(edge);
    });
  }

  /// Adds the objects and those above them to `on_paths_`. False if it meets one that was asked about.
  bool add_paths_to(std::span<const ObjectIndex> objects) {
    is_on_paths_.resize(asked_.size());
    for (ObjectIndex object : objects) {
      const auto earlier = std::ssize(on_paths_);
      for (; object != no_object && !is_on_paths_[object]; object = tree_.parent(object)) {
        if (asked_[object]) return false;
        is_on_paths_[object] = true;
        on_paths_.push_back(object);
      }
      std::reverse(on_paths_.begin() + earlier, on_paths_.end());
    }
    return true;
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

  /// Whether another holder of this object is an owner too. Every class is a root or is held by all its
  /// instances, and a running thread needs no owner.
  bool takes_owners(ObjectIndex object) const {
    return is_on_way_[object] && (tree_.parent(object) != no_object ||
                                  rank_of(tree_.root_at(object).kind) > rank_of(RootKind::thread));
  }

  void note(HolderId holder, const Edge& edge, bool upstream) {
    Group& group = groups_[{holder, std::max(edge.strength, tree_.strength(edge.source)), upstream}];
    if (group.held.empty()) group.edge = edge;
    group.held.push_back(edge.target);
  }

  void note(HolderId holder, const Root& root, bool upstream) {
    Group& group = groups_[{holder, is_weak(root.kind) ? Strength::phantom : Strength::strong, upstream}];
    if (group.held.empty() || (group.root != nullptr && root.certain && !group.root->certain))
      group.root = &root;
    group.held.push_back(root.object);
  }

  Owner describe(Holders& holders, const Key& key, Group& group) {
    const ObjectIndex entry = group.root != nullptr ? group.root->object : group.edge.target;
    std::vector<Edge> edges;
    if (group.root == nullptr) edges.push_back(group.edge);
    for (ObjectIndex object = entry; !asked_[object]; object = onward_[object].target) {
      edges.push_back({object, onward_[object].target, onward_[object].slot});
    }
    return {holders[key.holder].name, key.upstream ? tree_.snapshot().class_of(entry).name : "",
            count_distinct(group.held),
            group.root != nullptr ? path_from(holders, *group.root, edges) : path_along(holders, edges)};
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
  std::vector<ObjectIndex> on_paths_;  ///< Those whose holders are needed, each after its parent.
  std::vector<bool> is_on_paths_;
  std::vector<bool> is_on_way_;  ///< The object is on an owner's path.
  Column<Onward> onward_;        ///< For such an object: the next step towards those asked about.
  std::optional<Ancestry> ancestry_;
  std::vector<bool> is_counted_;  ///< All false between calls of `count_distinct`.
  std::map<Key, Group> groups_;
};

/// The keys of thread-local values, and the objects on their paths. A key may lie behind a weak reference.
std::vector<bool> paths_to_keys(const OwnerTree& tree) {
  const Snapshot& heap = tree.snapshot();
  std::vector<bool> is_on_path(heap.size());
  const auto add = [&](ObjectIndex object) {
    for (; object != no_object && !is_on_path[object]; object = tree.parent(object))
      is_on_path[object] = true;
  };
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    const std::uint32_t slot = tree.structures().of(heap, object).key_slot;
    const ObjectIndex key = slot == class_slot ? no_object : heap.slots(object)[slot];
    if (key == no_object) continue;
    add(key);
    tree.graph().for_each_edge(key, [&](const Edge& edge) {
      if (edge.strength == Strength::weak) add(edge.target);
    });
  }
  return is_on_path;
}

}  // namespace

OwnerIndex::OwnerIndex(const OwnerTree& whole)
    : whole_(whole), is_above_key_(paths_to_keys(whole)), is_dead_end_(whole.graph().size()) {
  const auto examine = [&](ObjectIndex object) {
    bool ends = !is_above_key_[object];
    whole.graph().for_each_edge(object, [&](const Edge& edge) { ends = ends && is_dead_end_[edge.target]; });
    is_dead_end_[object] = ends;
  };
  // The first pass reads in order of address, which is quick, and settles the leaves that many objects share.
  for (ObjectIndex object = whole.graph().size(); object-- > 0;) examine(object);
  std::for_each(whole.order().rbegin(), whole.order().rend(), [&](ObjectIndex object) {
    if (!is_dead_end_[object]) examine(object);
  });
}

Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects) {
  return owners_of(graph, structures, objects, reachability(graph));
}

Ownership owners_of(const HeapGraph& graph, const Structures& structures,
                    std::span<const ObjectIndex> objects, std::span<const Reach> reach,
                    const OwnerIndex* index, const Progress& progress) {
  std::vector<bool> asked(graph.size());
  for (const ObjectIndex object : objects) asked[object] = true;
  if (objects.size() != 1) index = nullptr;
  const OwnerTree* tree = index == nullptr || index->is_above_key(objects[0]) ? nullptr : &index->whole();
  std::optional<std::vector<Owner>> owners = tree == nullptr ? std::nullopt : OwnerSearch(*tree, asked).run();
  std::optional<OwnerTree> without_them;
  if (!owners) {
    const auto is_cut = [&](const Edge& edge) {
      return asked[edge.source] || (index != nullptr && index->is_dead_end(edge.target));
    };
    tree = &without_them.emplace(graph, structures, OwnerTreeOptions{.is_cut = is_cut, .progress = progress});
    owners = OwnerSearch(*tree, asked).run();
  }
  Ownership result{std::move(owners).value_or(std::vector<Owner>())};
  for (const ObjectIndex object : objects) {
    const Amount amount{1, graph.snapshot().bytes(object)};
    result.asked += amount;
    if (is_strong(reach[object])) result.strongly_held += amount;
    if (!tree->reaches(object)) (reach[object] == Reach::none ? result.unreachable : result.nested) += amount;
  }
  return result;
}

}  // namespace heapreel
