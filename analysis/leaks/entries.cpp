#include "analysis/leaks/entries.h"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/leaks/naming.h"

namespace heapreel {
namespace {

constexpr std::size_t many_entries = 8;
constexpr std::size_t sampled_entries = 200;
constexpr std::size_t most_sources = 32;
/// How many fields lie between an entry and its text at most.
constexpr int deepest_field = 2;

/// The slot of a map node's key; `class_slot` for any other object.
std::uint32_t key_slot_of(const OwnerTree& tree, ObjectIndex object) {
  if (!tree.structures().of(tree.snapshot(), object).is_node) return class_slot;
  const std::vector<FieldInfo>& fields = tree.snapshot().class_of(object).fields;
  const auto key = std::ranges::find_if(fields, [](const FieldInfo& field) {
    return field.name == "key" || field.role == FieldRole::referent;
  });
  return key == fields.end() ? class_slot : static_cast<std::uint32_t>(key - fields.begin());
}

bool is_text_or_number(const std::string& class_name) {
  static constexpr std::array names{"java.lang.String", "java.lang.Long", "java.lang.Integer"};
  return std::ranges::find(names, class_name) != names.end();
}

void keep_sample(const Snapshot& snapshot, std::vector<ObjectIndex>& objects) {
  const auto id_of = [&](ObjectIndex object) { return snapshot.id(object); };
  if (!std::ranges::is_sorted(objects, {}, id_of)) std::ranges::sort(objects, {}, id_of);
  if (objects.size() <= sampled_entries) return;
  for (std::size_t index = 0; index < sampled_entries; ++index)
    objects[index] = objects[index * (objects.size() - 1) / (sampled_entries - 1)];
  objects.resize(sampled_entries);
}

class SourceList {
 public:
  explicit SourceList(const OwnerTree& tree) : tree_(tree), snapshot_(tree.snapshot()) {}

  /// The objects themselves, and then each of their fields that leads to a string or a number.
  void add(const std::string& name, const std::vector<ObjectIndex>& objects) {
    for (const ObjectIndex object : objects) note(name, object, true);
    add_fields(objects);
  }

  void add_fields(const std::vector<ObjectIndex>& objects) {
    std::vector<std::pair<std::string, ObjectIndex>> level;
    level.reserve(objects.size());
    for (const ObjectIndex object : objects)
      level.emplace_back(tree_.structures().of(snapshot_, object).name, object);
    for (int depth = 0; depth < deepest_field; ++depth) level = follow(level);
  }

  std::vector<KeySource> sources;

 private:
  using Level = std::vector<std::pair<std::string, ObjectIndex>>;

  Level follow(const Level& level) {
    Level next;
    for (const auto& [path, object] : level) {
      if (tree_.structures().is_container(snapshot_, object)) continue;
      const std::vector<FieldInfo>& fields = snapshot_.class_of(object).fields;
      for (std::size_t slot = 0; slot < fields.size(); ++slot) {
        const ObjectIndex target = snapshot_.slots(object)[slot];
        if (target == no_object || fields[slot].role == FieldRole::discovered) continue;
        if (is_text_or_number(snapshot_.class_of(target).name)) {
          note(path + "." + fields[slot].name, target, false);
        } else if (tree_.parent(target) == object && !is_shared(tree_, target)) {
          next.emplace_back(path + "." + fields[slot].name, target);
        }
      }
    }
    return next;
  }

  void note(const std::string& name, ObjectIndex object, bool is_entry) {
    auto source = std::ranges::find(sources, name, &KeySource::name);
    if (source == sources.end()) {
      if (sources.size() >= most_sources && !is_entry) return;
      source = sources.insert(source, {name, is_entry, {}});
    }
    source->objects.push_back(snapshot_.address(object));
  }

  const OwnerTree& tree_;
  const Snapshot& snapshot_;
};

}  // namespace

Part part_of(const Holders& holders, ObjectIndex object) {
  const OwnerTree& tree = holders.tree();
  const Snapshot& snapshot = tree.snapshot();
  const Structures& structures = tree.structures();
  const ObjectIndex parent = tree.parent(object);
  if (parent == no_object || holders.of(parent) != holders.of(object)) return Part::head;
  const ClassTraits& traits = structures.of(snapshot, object);
  if (traits.is_node || traits.is_array_of_nodes) return Part::structure;
  const ClassTraits& above = structures.of(snapshot, parent);
  if (above.is_node || snapshot.class_of(parent).shape == Shape::reference_array) return Part::element;
  if (structures.is_container(snapshot, object)) return Part::structure;
  const bool is_link = snapshot.class_id(parent) == snapshot.class_id(object) ||
                       structures.link(snapshot, tree.edge_to(object)) == Link::chain;
  return above.role == Role::collection || is_link ? Part::element : Part::contents;
}

Entries entries_among(const Holders& holders, std::span<const ObjectIndex> members) {
  const OwnerTree& tree = holders.tree();
  std::vector<std::optional<bool>> has_key(tree.snapshot().catalog().classes.size());
  const auto is_map_node = [&](ObjectIndex object) {
    std::optional<bool>& known = has_key[raw(tree.snapshot().class_id(object))];
    if (!known) known = key_slot_of(tree, object) != class_slot;
    return *known;
  };
  std::map<HolderId, Entries> by_holder;
  std::vector<HolderId> outermost_first;
  const auto entries_at = [&](ObjectIndex object) -> Entries& {
    const auto [entry, added] = by_holder.try_emplace(holders.of(object));
    if (added) outermost_first.push_back(entry->first);
    return entry->second;
  };
  for (const ObjectIndex object : members) {
    const ObjectIndex parent = tree.parent(object);
    if (is_map_node(object)) {
      entries_at(object).map_nodes.push_back(object);
    } else if (parent == no_object ? tree.root_at(object).kind == RootKind::thread
                                   : !is_map_node(parent) && part_of(holders, object) == Part::element) {
      entries_at(object).elements.push_back(object);
    }
  }
  const auto capped_count = [&](HolderId holder) {
    return std::min(many_entries, by_holder[holder].map_nodes.size() + by_holder[holder].elements.size());
  };
  if (by_holder.empty()) return {};
  return std::move(by_holder[std::ranges::max(outermost_first, {}, capped_count)]);
}

std::vector<KeySource> key_sources(const OwnerTree& tree, Entries entries) {
  const Snapshot& snapshot = tree.snapshot();
  keep_sample(snapshot, entries.map_nodes);
  keep_sample(snapshot, entries.elements);
  std::vector<ObjectIndex> keys;
  std::vector<ObjectIndex> values;
  for (const ObjectIndex node : entries.map_nodes) {
    const std::uint32_t key_slot = key_slot_of(tree, node);
    for (std::uint32_t slot = 0; slot < snapshot.slots(node).size(); ++slot) {
      const ObjectIndex target = snapshot.slots(node)[slot];
      if (target == no_object) continue;
      if (slot == key_slot) keys.push_back(target);
      if (slot != key_slot && tree.parent(target) == node) values.push_back(target);
    }
  }
  SourceList list(tree);
  list.add("keys", keys);
  list.add("elements", entries.elements);
  list.add_fields(values);
  return std::move(list.sources);
}

}  // namespace heapreel
