#include "analysis/graph/holders.h"

#include <algorithm>

#include "rebuild/heap/fields.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {

/// What the edge from an object's parent says about its holder, before any other object's holder is known.
struct Holders::TreeEdge {
  ObjectIndex object = no_object;
  ObjectIndex inherits_from = no_object;  ///< Set if it has its parent's holder.
  const FieldInfo* field = nullptr;       ///< Set if this field is its holder.
};

Holders::TreeEdge Holders::examine(ObjectIndex object) const {
  if (tree_->parent(object) == no_object) return {object};
  const Edge edge = tree_->edge_to(object);
  const Link link = tree_->structures().link(tree_->snapshot(), edge);
  if (link == Link::inside || link == Link::chain) return {object, edge.source};
  if (link != Link::field || edge.slot >= vm_slot || holds_only_arrays(edge)) return {object};
  return {object, no_object, tree_->snapshot().field(edge.source, edge.slot)};
}

Holders::Holders(const OwnerTree& tree, std::span<const ObjectIndex> objects)
    : tree_(&tree), of_object_(filled_column(tree.graph().size(), HolderId::none)) {
  const auto holder_of = [&](const TreeEdge& edge) {
    if (edge.inherits_from != no_object) return of(edge.inherits_from);
    if (edge.field != nullptr) {
      if (const auto known = by_field_.find(edge.field); known != by_field_.end()) return known->second;
    }
    return tree.parent(edge.object) == no_object ? of(tree.root_at(edge.object))
                                                 : through(tree.edge_to(edge.object));
  };
  for_each_found<TreeEdge>(
      objects.size(),
      [&](std::size_t index, std::vector<TreeEdge>& edges) { edges.push_back(examine(objects[index])); },
      [&](const TreeEdge& edge) { of_object_[edge.object] = holder_of(edge); });
}

HolderId Holders::intern(Holder holder) {
  const auto [entry, added] = by_name_.try_emplace(holder.name, static_cast<HolderId>(holders_.size()));
  if (added) holders_.push_back(std::move(holder));
  return entry->second;
}

HolderId Holders::named(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? HolderId::none : found->second;
}

bool Holders::is_programs(HolderId id) const {
  return id != HolderId::none && (*this)[id].declared_by != ClassId::none &&
         !tree_->structures()[(*this)[id].declared_by].platform;
}

HolderId Holders::of(const Root& root) {
  switch (root.kind) {
    case RootKind::stack:
    case RootKind::jni_local:
    case RootKind::vm_handle:
      return intern({"local variable of type " + tree_->structures().of(tree_->snapshot(), root.object).name,
                     Holder::Kind::local});
    case RootKind::thread: return intern({"running threads", Holder::Kind::threads});
    case RootKind::jni_global: return intern({"JNI global references", Holder::Kind::jni});
    case RootKind::vm_global: return intern({"the VM's own references"});
    case RootKind::class_data: return intern({"loaded classes"});
    default: return intern({"the VM's weak references"});
  }
}

HolderId Holders::of_field(const Edge& edge) {
  const Snapshot& snapshot = tree_->snapshot();
  const FieldInfo* field = edge.slot >= vm_slot ? nullptr : snapshot.field(edge.source, edge.slot);
  if (field == nullptr) return intern({edge.slot == class_slot ? "its class" : "its loaded classes"});
  const auto [entry, added] = by_field_.try_emplace(field);
  if (added) {
    const bool is_static = edge.slot >= snapshot.class_of(edge.source).fields.size();
    entry->second =
        intern({tree_->structures()[field->declared_by].name + "." + field->name,
                is_static ? Holder::Kind::static_field : Holder::Kind::field, field->declared_by});
  }
  return entry->second;
}

HolderId Holders::of_key(ObjectIndex entry) {
  constexpr int most_steps = 16;
  const Snapshot& snapshot = tree_->snapshot();
  ObjectIndex key = snapshot.slots(entry)[tree_->structures().of(snapshot, entry).key_slot];
  if (key != no_object && snapshot.class_of(key).referent_strength == Strength::weak)
    key = target_of(snapshot, key, "java.lang.ref.Reference", "referent");
  if (key == no_object || !tree_->holds_strongly(key)) return HolderId::none;
  for (int step = 0; step < most_steps && tree_->parent(key) != no_object; ++step, key = tree_->parent(key)) {
    if (tree_->structures().link(snapshot, tree_->edge_to(key)) == Link::field)
      return of_field(tree_->edge_to(key));
  }
  return HolderId::none;
}

/// Whether the edge leads to an array, from an instance that refers to nothing but arrays.
bool Holders::holds_only_arrays(const Edge& edge) const {
  const Snapshot& snapshot = tree_->snapshot();
  return snapshot.class_of(edge.source).shape == Shape::instance &&
         snapshot.class_of(edge.target).is_array() &&
         std::ranges::all_of(snapshot.slots(edge.source), [&](ObjectIndex target) {
           return target == no_object || snapshot.class_of(target).is_array();
         });
}

/// An object that holds nothing but arrays, for a field in another package, is a general-purpose container.
bool Holders::is_buffer(const Edge& edge) const {
  if (!holds_only_arrays(edge)) return false;
  const Structures& structures = tree_->structures();
  const ClassTraits& source = structures.of(tree_->snapshot(), edge.source);
  const ClassId user = (*this)[of(edge.source)].declared_by;
  return user != ClassId::none && structures[user].package != source.package &&
         (source.platform || !structures[user].platform);
}

HolderId Holders::begun_by(const Edge& edge) {
  switch (tree_->structures().link(tree_->snapshot(), edge)) {
    case Link::field: return is_buffer(edge) ? HolderId::none : of_field(edge);
    case Link::keyed: return of_key(edge.source);
    default: return HolderId::none;
  }
}

HolderId Holders::through(const Edge& edge) {
  const HolderId begun = begun_by(edge);
  return begun == HolderId::none ? of(edge.source) : begun;
}

std::vector<HolderId> Holders::by_structure() {
  const Snapshot& snapshot = tree_->snapshot();
  const Structures& structures = tree_->structures();
  std::vector<HolderId> enclosing(of_object_.size(), HolderId::none);
  for (const ObjectIndex object : tree_->order()) {
    const ObjectIndex parent = tree_->parent(object);
    if (structures.is_container(snapshot, object) ||
        (parent != no_object && structures.link(snapshot, tree_->edge_to(object)) == Link::chain)) {
      enclosing[object] = of(object);
    } else if (parent != no_object) {
      enclosing[object] = enclosing[parent];
    }
  }
  for (const ObjectIndex object : tree_->order()) {
    if (enclosing[object] == HolderId::none) enclosing[object] = of(object);
  }
  return enclosing;
}

}  // namespace heapreel
