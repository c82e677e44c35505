#include "analysis/report/retained_tree.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/classify/key_tree.h"

namespace heapreel {
namespace {

/// Classes that hold each other in turn would otherwise spend all the nodes on one long chain.
constexpr std::uint32_t deepest = 24;

using NodeId = std::uint32_t;
constexpr NodeId roots_node = 0;
constexpr NodeId unplaced = std::numeric_limits<NodeId>::max();
constexpr NodeId too_deep = unplaced - 1;

/// Puts each object in a node after its dominator, in one pass and 4 bytes an object.
class Merger {
 public:
  Merger(const Snapshot& heap, const Dominators& dominators, const HolderNames& holders)
      : heap_(heap), dominators_(dominators), holders_(holders), node_of_(heap.size(), unplaced) {
    nodes_.push_back({.objects = dominators.total().objects, .retained_bytes = dominators.total().bytes});
    std::vector<ObjectIndex> waiting;
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      if (!dominators.reaches(object)) continue;
      for (ObjectIndex above = object; above != no_object && node_of_[above] == unplaced;
           above = dominators.immediate(above)) {
        waiting.push_back(above);
      }
      for (; !waiting.empty(); waiting.pop_back()) node_of_[waiting.back()] = place(waiting.back());
    }
  }

  /// A node retains no more than its parent and was made after it, so a stable sort keeps parents first.
  std::vector<RetainedNode> largest(std::size_t count) const {
    std::vector<NodeId> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](NodeId id) { return nodes_[id].retained_bytes; });
    order.resize(std::min(order.size(), count));
    std::map<NodeId, std::uint32_t> positions;
    std::vector<RetainedNode> tree;
    for (const NodeId id : order) {
      const Node& node = nodes_[id];
      const auto& [parent, type, stood_for, field] = node.key;
      positions[id] = static_cast<std::uint32_t>(tree.size());
      tree.push_back({positions.at(parent), id == roots_node ? "" : type_name(type, stood_for),
                      field == nullptr ? "" : *field, node.objects, node.retained_bytes});
    }
    return tree;
  }

 private:
  /// The parent, the class, the class that a class object stands for, and the name of the field or holder.
  using Key = std::tuple<NodeId, ClassId, ClassId, const std::string*>;

  struct Node {
    Key key;
    std::uint32_t depth = 0;
    std::uint64_t objects = 0;
    std::uint64_t retained_bytes = 0;
  };

  std::string type_name(ClassId type, ClassId stood_for) const {
    return stood_for == ClassId::none ? heap_.catalog()[type].name
                                      : "class " + heap_.catalog()[stood_for].name;
  }

  /// Null if no field of the dominator refers to the object.
  const std::string* field_name(ObjectIndex dominator, ObjectIndex object) const {
    if (dominator == no_object) {
      const HolderId holder = holders_.by_object[object];
      return holder == HolderId::none ? nullptr : &holders_.names[raw(holder)];
    }
    const ClassInfo& type = heap_.class_of(dominator);
    std::span<const ObjectIndex> slots = heap_.slots(dominator);
    if (type.shape != Shape::class_object) slots = slots.first(std::min(slots.size(), type.fields.size()));
    const auto slot = std::ranges::find(slots, object);
    const FieldInfo* field = slot == slots.end() ? nullptr : heap_.field(dominator, slot - slots.begin());
    return field == nullptr ? nullptr : &field->name;
  }

  NodeId place(ObjectIndex object) {
    const ObjectIndex dominator = dominators_.immediate(object);
    const NodeId parent = dominator == no_object ? roots_node : node_of_[dominator];
    if (parent == too_deep) return too_deep;
    const ClassId type = heap_.class_id(object);
    const Shape shape = heap_.class_of(object).shape;
    if (dominator != no_object && heap_.class_id(dominator) == type && shape == Shape::instance) {
      ++nodes_[parent].objects;
      return parent;
    }
    if (nodes_[parent].depth == deepest) return too_deep;

    const Key key = shape == Shape::class_object
                        ? Key{parent, type, heap_.class_stood_for(object), nullptr}
                        : Key{parent, type, ClassId::none, field_name(dominator, object)};
    const auto [entry, is_new] = children_.try_emplace(key, static_cast<NodeId>(nodes_.size()));
    if (is_new) nodes_.push_back({key, nodes_[parent].depth + 1});
    Node& node = nodes_[entry->second];
    ++node.objects;
    node.retained_bytes += dominators_.retained(object).bytes;
    return entry->second;
  }

  struct KeyHash {
    std::size_t operator()(const Key& key) const { return SpreadingHash()(boost::hash_value(key)); }
  };

  const Snapshot& heap_;
  const Dominators& dominators_;
  const HolderNames& holders_;
  Column<NodeId> node_of_;
  std::vector<Node> nodes_;
  tsl::robin_map<Key, NodeId, KeyHash> children_;
};

}  // namespace

HolderNames::HolderNames(const Holders& holders) : by_object(holders.tree().graph().size()) {
  for (ObjectIndex object = 0; object < by_object.size(); ++object) by_object[object] = holders.of(object);
  for (std::uint32_t id = 0; id < holders.size(); ++id) names.push_back(holders[HolderId{id}].name);
}

std::vector<RetainedNode> retained_tree(const Snapshot& heap, const Dominators& dominators,
                                        const HolderNames& holders, std::size_t most_nodes) {
  return Merger(heap, dominators, holders).largest(most_nodes);
}

}  // namespace heapreel
