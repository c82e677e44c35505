#include "rebuild/lifetime/block_graph.h"

#include <tsl/robin_set.h>

#include <algorithm>

#include "rebuild/heap/loaders.h"
#include "rebuild/lifetime/id_hash.h"

namespace heapreel {

BlockGraph::BlockGraph(const EventSource& source, State state,
                       const std::function<Place(Position)>& object_at)
    : classes_(source.classes().size()) {
  RootSet set = source.roots(state);
  roots_ = std::move(set.roots);
  class_objects_ = std::move(set.class_objects);
  class_objects_.resize(classes_.size());
  sort_roots(source, object_at);
  describe_classes(source, object_at);
  std::ranges::stable_sort(hidden_edges_, {}, &HiddenEdge::source);
}

void BlockGraph::sort_roots(const EventSource& source, const std::function<Place(Position)>& object_at) {
  const std::shared_ptr<const Catalog> catalog = source.recording().catalog();
  // A loader's roots come one after another, so each holder is looked up about once.
  Address last_holder = Address::null;
  Place holder;
  bool is_permanent = false;
  std::erase_if(roots_, [&](const RootEvent& root) {
    if (root.holder == Address::null) return false;
    if (std::exchange(last_holder, root.holder) != root.holder) {
      holder = object_at(source.scale().position(root.holder));
      is_permanent = holder && is_permanent_loader((*catalog)[holder.type()]);
    }
    if (!holder) return true;
    if (is_permanent || is_weak(root.kind)) return false;
    hidden_edges_.push_back({holder.position(), {source.scale().position(root.target), BlockEdge::in_vm}});
    classes_[raw(holder.type())].has_hidden_edges = true;
    return true;
  });
}

void BlockGraph::describe_classes(const EventSource& source,
                                  const std::function<Place(Position)>& object_at) {
  const std::shared_ptr<const Catalog> catalog = source.recording().catalog();
  tsl::robin_set<Address, IdHash> permanent(4 * classes_.size());
  for (const RootEvent& root : roots_) {
    if (root.kind == RootKind::class_data) permanent.insert(root.target);
  }
  for (std::uint32_t type = 0; type < classes_.size(); ++type) {
    ClassEdges& edges = classes_[type];
    const ClassFacts& facts = source.classes()[ClassId{type}];
    edges.referent_slot = facts.referent_slot;
    edges.discovered_slot = facts.discovered_slot;
    edges.strength = catalog->classes[type].referent_strength;
    if (!permanent.contains(class_objects_[type]))
      edges.class_object = source.scale().position(class_objects_[type]);
  }
  for (std::uint32_t type = 0; type < classes_.size(); ++type) {
    const ClassId super = catalog->classes[type].super;
    if (super == ClassId::none || class_edge(super) == null_position) continue;
    if (const Place object = object_at(source.scale().position(class_objects_[type]))) {
      hidden_edges_.push_back({object.position(), {class_edge(super), BlockEdge::to_class}});
      classes_[raw(object.type())].has_hidden_edges = true;
    }
  }
}

ClassId BlockGraph::class_stood_for(Address object) const {
  const auto found = std::ranges::find(class_objects_, object);
  return found == class_objects_.end() ? ClassId::none : static_cast<ClassId>(found - class_objects_.begin());
}

std::span<const HiddenEdge> BlockGraph::hidden_edges_of(Position source) const {
  return {std::ranges::lower_bound(hidden_edges_, source, {}, &HiddenEdge::source),
          std::ranges::upper_bound(hidden_edges_, source, {}, &HiddenEdge::source)};
}

}  // namespace heapreel
