#include "analysis/suspects/holder_tree.h"

#include <tsl/robin_map.h>

#include <set>

#include "analysis/leaks/leaked_class.h"
#include "analysis/leaks/naming.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

/// A heap whose objects refer to each other at random has as many chains of holders as objects. Past this
/// many nodes, a new chain stays in the node above it.
constexpr std::size_t most_nodes = 1U << 20;

}  // namespace

HolderSize& HolderSize::operator+=(const HolderSize& other) {
  own += other.own;
  heads += other.heads;
  elements += other.elements;
  return *this;
}

HolderTree::HolderTree(Holders& holders)
    : holders_(holders), node_of_(filled_column(tree().graph().size(), no_node)), parts_(node_of_.size()) {
  for_ranges_in_parallel(parts_.size(), [&](std::size_t first, std::size_t last) {
    for (auto object = static_cast<ObjectIndex>(first); object < last; ++object)
      parts_[object] = tree().holds_strongly(object) ? part_of(holders_, object) : Part::contents;
  });
  place_objects();
  count();
  weigh();
  find_uses();
}

NodeId HolderTree::child_of(NodeId parent, HolderId holder) {
  for (NodeId upper = parent; upper != no_node; upper = nodes_[upper].parent) {
    if (nodes_[upper].holder == holder) return upper;
  }
  if (nodes_.size() >= most_nodes && parent != no_node) return parent;
  nodes_.push_back({holder, parent});
  return nodes_.size() - 1;
}

/// The node of the root's thread; `no_node` if it has none.
NodeId HolderTree::node_of_root(const Root& root) {
  if (root.thread == ThreadId::none && root.kind != RootKind::thread) return no_node;
  const std::string pattern =
      root.thread == ThreadId::none ? "" : stem_of(tree().snapshot().catalog()[root.thread].name, "*");
  const auto [entry, added] = thread_nodes_.try_emplace(pattern);
  if (added) entry->second = child_of(no_node, holders_.of(Root{.kind = RootKind::thread}));
  return entry->second;
}

void HolderTree::place_objects() {
  tsl::robin_pg_map<std::uint64_t, NodeId> children;
  for (const ObjectIndex object : tree().order()) {
    if (!tree().holds_strongly(object)) continue;
    const ObjectIndex parent = tree().parent(object);
    const NodeId above = parent == no_object ? node_of_root(tree().root_at(object)) : node_of_[parent];
    if (parts_[object] != Part::head) {
      node_of_[object] = above;
      continue;
    }
    const auto [child, added] = children.try_emplace(std::uint64_t{above} << 32 | raw(holders_.of(object)));
    if (added) {
      child.value() = child_of(above, holders_.of(object));
      nodes_[child->second].is_in_class |=
          holders_[nodes_[child->second].holder].kind == Holder::Kind::static_field && parent != no_object &&
          tree().snapshot().class_of(parent).shape == Shape::class_object;
    }
    node_of_[object] = child->second;
    if (parent != no_object && child->second <= above) parts_[object] = Part::element;
  }
}

void HolderTree::count() {
  const Snapshot& snapshot = tree().snapshot();
  weights_ = Column<float>(snapshot.size());
  for (ObjectIndex object = 0; object < snapshot.size(); ++object) {
    const std::uint64_t bytes = snapshot.bytes(object);
    weights_[object] = static_cast<float>(bytes);
    if (node_of_[object] == no_node) continue;
    nodes_[node_of_[object]].size +=
        {{1, bytes}, parts_[object] == Part::head ? 1U : 0U, parts_[object] == Part::element ? 1U : 0U};
  }
  for (const HolderNode& node : nodes_) total_ += node.size.own;
}

// A shared object hangs below whichever entry the search met first. Its holder then has one head or a few,
// and its bytes are kept out of that entry's weight.
void HolderTree::weigh() {
  // Without the elements below it, so that each link of a chain weighs the same.
  Column<float> alone = weights_;
  const std::span<const ObjectIndex> order = tree().order();
  for (std::size_t index = order.size(); index-- > 0;) {
    const ObjectIndex object = order[index];
    if (node_of_[object] == no_node) continue;
    HolderNode& node = nodes_[node_of_[object]];
    const Part part = parts_[object];
    if (part == Part::head) node.heads.add(weights_[object]);
    if (part == Part::element) node.elements.add(alone[object]);
    const ObjectIndex parent = tree().parent(object);
    if (parent == no_object || (part == Part::head && static_cast<double>(node.size.heads) < several))
      continue;
    weights_[parent] += weights_[object];
    if (part != Part::element) alone[parent] += part == Part::head ? weights_[object] : alone[object];
  }
}

void HolderTree::find_uses() {
  // The nearest field of the program above each node, and the users of each field in other projects.
  std::vector<HolderId> users(nodes_.size(), HolderId::none);
  std::map<HolderId, std::set<HolderId>> outside_users;
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const HolderNode& node = nodes_[id];
    if (node.parent == no_node || holders_[node.holder].kind != Holder::Kind::field) continue;
    const HolderId above = nodes_[node.parent].holder;
    users[id] = holders_.is_programs(above) ? above : users[node.parent];
    if (users[id] != HolderId::none &&
        project_of(holders_[users[id]].name) != project_of(holders_[node.holder].name))
      outside_users[node.holder].insert(users[id]);
  }
  std::map<NodeId, std::string> thread_patterns;
  for (const auto& [pattern, node] : thread_nodes_) thread_patterns[node] = pattern;

  std::map<std::pair<HolderId, std::string>, UseId> ids;
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    HolderNode& node = nodes_[id];
    const std::set<HolderId>& outside = outside_users[node.holder];
    const bool has_user =
        users[id] != HolderId::none &&
        (!holders_.is_programs(node.holder) || (outside.size() > 1 && outside.contains(users[id])));
    const std::string context = has_user                  ? holders_[users[id]].name
                                : is_threads(node.holder) ? thread_patterns[id]
                                                          : "";
    const auto [entry, added] = ids.try_emplace({node.holder, context}, uses_.size());
    if (added) uses_.push_back({node.holder, context});
    node.use = entry->second;
    uses_[node.use].size += node.size;
  }
}

}  // namespace heapreel
