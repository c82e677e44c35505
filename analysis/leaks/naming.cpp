#include "analysis/leaks/naming.h"

#include <algorithm>
#include <map>

namespace heapreel {
namespace {

/// A field with this many new elements is one that grows.
constexpr std::size_t fewest_elements = 3;

class Naming {
 public:
  explicit Naming(Holders& holders) : holders_(holders), tree_(holders.tree()), snapshot_(tree_.snapshot()) {}

  bool is_shared(ObjectIndex object) const { return heapreel::is_shared(tree_, object); }

  /// A container that was itself made in the window is charged to the field above it. This finds the first
  /// field on the way down from there that has many elements, and returns the place of its edge in `edges`.
  std::size_t first_growing(std::span<const Edge> edges, std::span<const ObjectIndex> added) const {
    std::map<HolderId, std::size_t> elements;
    std::map<HolderId, std::size_t> heads;
    for (const ObjectIndex object : added) {
      const ObjectIndex parent = tree_.parent(object);
      if (parent == no_object || holders_.of(parent) != holders_.of(object)) {
        ++heads[holders_.of(object)];
      } else if (!tree_.structures().is_container(snapshot_, object)) {
        ++elements[holders_.of(object)];
      }
    }
    if (edges.empty() || heads[holders_.of(edges[0].source)] >= fewest_elements) return 0;
    for (std::size_t index = 0; index <= edges.size(); ++index) {
      const HolderId holder = holders_.of(index == 0 ? edges[0].source : edges[index - 1].target);
      if (heads[holder] >= fewest_elements) return 0;
      if (elements[holder] >= fewest_elements * std::max<std::size_t>(heads[holder], 1)) return index;
    }
    return 0;
  }

  /// The field that holds the keys, if most of the new entries are those of a ThreadLocal or a ClassValue.
  HolderId key_holder(const Accounts& accounts, std::span<const ObjectIndex> added) {
    std::map<HolderId, std::size_t> votes;
    std::size_t in_structure = 0;
    for (const ObjectIndex object : added) {
      if (!accounts.is_in_structure(object)) continue;
      ++in_structure;
      const std::uint32_t slot = tree_.structures().of(snapshot_, object).keyed_slot;
      if (slot != class_slot && snapshot_.slots(object)[slot] != no_object)
        ++votes[holders_.begun_by({object, snapshot_.slots(object)[slot], slot})];
    }
    const auto best = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    return best == votes.end() || best->second < in_structure / 8 ? HolderId::none : best->first;
  }

  /// The nearest other field of the program on the way from a root to `object`.
  HolderId on_path(ObjectIndex object) const {
    const HolderId own = holders_.of(object);
    while (tree_.parent(object) != no_object && !is_shared(tree_.parent(object))) {
      object = tree_.parent(object);
      if (holders_.of(object) != own && holders_.is_programs(holders_.of(object))) return holders_.of(object);
    }
    return HolderId::none;
  }

  /// The shortest way down to `head` from a field of the program, through the platform's objects. An
  /// executor's queue, for one, has its best path through the executor's threads.
  std::vector<Edge> off_path(ObjectIndex head) {
    constexpr int most_steps = 5;
    std::map<ObjectIndex, Edge> onward{{head, {}}};
    std::vector<bool> reached(snapshot_.size());
    std::vector<Edge> way;
    for (int step = 0; step < most_steps && way.empty(); ++step) {
      for (const auto& [object, edge] : onward) reached[object] = true;
      for (ObjectIndex object = 0; object < snapshot_.size() && way.empty(); ++object) {
        if (!tree_.holds_strongly(object) || reached[object]) continue;
        tree_.graph().for_each_edge(object, [&](const Edge& edge) {
          if (!reached[edge.target] || edge.strength != Strength::strong || !way.empty()) return;
          if (holders_.is_programs(holders_.begun_by(edge))) way.push_back(edge);
          if (!is_shared(object)) onward.try_emplace(object, edge);
        });
      }
    }
    while (!way.empty() && way.back().target != head) way.push_back(onward.at(way.back().target));
    return way;
  }

 private:
  Holders& holders_;
  const OwnerTree& tree_;
  const Snapshot& snapshot_;
};

/// True for a field of a general-purpose class: it is used in another project, by fields that differ.
bool is_of_a_library(const Accounts& accounts, AccountId id) {
  const Account& account = accounts[id];
  const auto is_outside = [&](const Account& use) {
    return use.holder.name == account.holder.name && use.heads > 0 && !use.context.empty() &&
           project_of(use.context) != project_of(account.holder.name);
  };
  for (AccountId other = 0; other < accounts.size() && is_outside(account); ++other) {
    if (other != id && is_outside(accounts[other])) return true;
  }
  return false;
}

}  // namespace

std::string project_of(const std::string& field) {
  const std::string whole = field.substr(0, field.rfind('.', field.rfind('.') - 1) + 1);
  std::size_t end = 0;
  for (int part = 0; part < 3 && end < whole.size(); ++part) end = whole.find('.', end) + 1;
  return whole.substr(0, end);
}

bool is_shared(const OwnerTree& tree, ObjectIndex object) {
  return tree.snapshot().class_of(object).shape == Shape::class_object ||
         !tree.structures().of(tree.snapshot(), object).native.empty();
}

NamedHolder name_holder(const Accounts& accounts, AccountId account, std::span<const ObjectIndex> added,
                        ObjectIndex example, const std::optional<Edge>& onward) {
  const OwnerTree& tree = accounts.tree();
  Naming naming(accounts.holders());

  std::vector<Edge> edges;
  if (onward) edges.push_back(*onward);
  ObjectIndex head = example;
  for (; !accounts.is_head(head); head = tree.parent(head)) edges.push_back(tree.edge_to(head));
  std::ranges::reverse(edges);
  const bool is_threads = accounts[account].holder.kind == Holder::Kind::threads;
  const std::size_t skipped = accounts.is_new(head) && !is_threads ? naming.first_growing(edges, added) : 0;
  if (skipped > 0) {
    head = edges[skipped - 1].target;
    edges.erase(edges.begin(), edges.begin() + static_cast<std::ptrdiff_t>(skipped));
  }
  return name_holder(accounts.holders(), {head, std::move(edges), example, is_threads,
                                          skipped == 0 && is_of_a_library(accounts, account),
                                          [&] { return naming.key_holder(accounts, added); }});
}

NamedHolder name_holder(Holders& holders, WayToEntry way_down) {
  auto [head, edges, example, is_threads, is_of_a_library, key_holder] = std::move(way_down);
  const OwnerTree& tree = holders.tree();
  Naming naming(holders);
  const HolderId own = is_threads ? holders.of(Root{.kind = RootKind::thread}) : holders.of(head);
  HolderId named = HolderId::none;
  if (holders[own].kind == Holder::Kind::field && !holders.is_programs(own)) {
    const auto keyed = std::ranges::find(
        edges, Link::keyed, [&](const Edge& edge) { return tree.structures().link(tree.snapshot(), edge); });
    named = keyed != edges.end() ? holders.begun_by(*keyed) : key_holder();
    if (named == HolderId::none) named = naming.on_path(head);
    if (named == HolderId::none && !naming.is_shared(tree.parent(head))) {
      const std::vector<Edge> way = naming.off_path(head);
      if (!way.empty()) named = holders.begun_by(way.front());
      edges.insert(edges.begin(), way.begin(), way.end());
    }
  } else if (holders[own].kind == Holder::Kind::field && is_of_a_library) {
    named = naming.on_path(head);
  }
  if (named == HolderId::none) named = own;

  LeakHolder result{holders[named].name, holders[named].label()};
  result.path = edges.empty() ? path_to(holders, example) : path_along(holders, edges);
  const std::vector<Step>& steps = result.path.steps;
  const auto step =
      std::ranges::find_if(steps, [&](const Step& each) { return each.label.ends_with(holders[own].name); });
  if (step != steps.end()) result.structure = step->structure;
  if (holders[own].kind == Holder::Kind::local) {
    result.label = steps.front().label;
    result.structure = steps.front().structure;
  }
  return {std::move(result), holders[named].kind, holders.is_programs(named)};
}

}  // namespace heapreel
