#include "analysis/graph/heap_graph.h"

#include <algorithm>

#include "rebuild/heap/loaders.h"

namespace heapreel {

HeapGraph::HeapGraph(const Snapshot& snapshot)
    : snapshot_(&snapshot), classes_(snapshot.catalog().classes.size()) {
  sort_roots();
  describe_classes();
  std::ranges::stable_sort(hidden_edges_, {}, &Edge::source);
  for (const Edge& edge : hidden_edges_)
    classes_[raw(snapshot.class_id(edge.source))].has_hidden_edges = true;
}

void HeapGraph::sort_roots() {
  for (Root root : snapshot_->roots()) {
    if (root.object == no_object || is_weak(root.kind)) continue;
    if (root.holder == no_object || is_permanent_loader(snapshot_->class_of(root.holder))) {
      root.holder = no_object;
      roots_.push_back(root);
    } else {
      hidden_edges_.push_back({root.holder, root.object, vm_slot});
    }
  }
}

void HeapGraph::describe_classes() {
  std::vector<ObjectIndex> permanent;
  for (const Root& root : roots_) {
    if (root.kind == RootKind::class_data) permanent.push_back(root.object);
  }
  std::ranges::sort(permanent);
  const std::vector<ObjectIndex>& class_objects = snapshot_->data().class_objects;
  const auto unloadable = [&](ClassId type) {
    if (type == ClassId::none) return no_object;
    const ObjectIndex object = class_objects[raw(type)];
    return std::ranges::binary_search(permanent, object) ? no_object : object;
  };

  for (std::uint32_t index = 0; index < classes_.size(); ++index) {
    const ClassInfo& type = snapshot_->catalog().classes[index];
    ClassEdges& edges = classes_[index];
    edges.class_object = unloadable(ClassId{index});
    edges.strength = type.referent_strength;
    for (std::uint32_t slot = 0; slot < type.fields.size(); ++slot) {
      if (type.fields[slot].role == FieldRole::referent) edges.referent_slot = slot;
      if (type.fields[slot].role == FieldRole::discovered) edges.discovered_slot = slot;
    }
    const ObjectIndex super = unloadable(type.super);
    if (class_objects[index] != no_object && super != no_object) {
      hidden_edges_.push_back({class_objects[index], super, class_slot});
    }
  }
}

std::span<const Edge> HeapGraph::hidden_edges(ObjectIndex source) const {
  return {std::ranges::lower_bound(hidden_edges_, source, {}, &Edge::source),
          std::ranges::upper_bound(hidden_edges_, source, {}, &Edge::source)};
}

}  // namespace heapreel
