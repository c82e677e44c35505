#include "tests/support/heap_builder.h"

#include <algorithm>
#include <array>

namespace heapreel::test {
namespace {

constexpr std::uint32_t object_header_bytes = 12;
constexpr std::uint32_t array_header_bytes = 16;
constexpr std::uint32_t slot_bytes = 4;
constexpr Address first_address{0x10000};
constexpr const char* reference_class = "java.lang.ref.Reference";

FieldRole role_of(const std::string& owner, const std::string& field) {
  if (owner != reference_class) return FieldRole::plain;
  if (field == "referent") return FieldRole::referent;
  return field == "discovered" ? FieldRole::discovered : FieldRole::plain;
}

}  // namespace

ClassId HeapBuilder::type_named(const std::string& name) {
  const auto [entry, added] = types_.try_emplace(name, static_cast<ClassId>(catalog_.classes.size()));
  if (!added) return entry->second;
  if (catalog_.loaders.empty()) catalog_.loaders.push_back({"bootstrap"});
  ClassInfo type{.name = name, .loader = LoaderId{0}, .base_bytes = object_header_bytes};
  if (name.ends_with("[]")) {
    type.shape = name == "byte[]" ? Shape::primitive_array : Shape::reference_array;
    type.base_bytes = array_header_bytes;
    type.element_bytes = name == "byte[]" ? 1 : slot_bytes;
  } else if (name == "java.lang.Class") {
    type.shape = Shape::class_object;
    type.element_bytes = slot_bytes;
  }
  catalog_.classes.push_back(std::move(type));
  return entry->second;
}

ClassId HeapBuilder::declare(const std::string& name, const std::vector<std::string>& fields,
                             const std::string& super) {
  const ClassId type = type_named(name);
  if (!super.empty()) {
    const ClassId parent = type_named(super);
    catalog_.classes[raw(type)].super = parent;
    catalog_.classes[raw(type)].referent_strength = catalog_[parent].referent_strength;
  }
  for (const std::string& field : fields) declare_field(type, field);
  return type;
}

std::vector<FieldInfo> HeapBuilder::all_fields(ClassId type) const {
  std::vector<FieldInfo> fields;
  for (; type != ClassId::none; type = catalog_[type].super) {
    fields.insert(fields.begin(), catalog_[type].fields.begin(), catalog_[type].fields.end());
  }
  return fields;
}

void HeapBuilder::declare_field(ClassId type, const std::string& name) {
  if (std::ranges::count(all_fields(type), name, &FieldInfo::name) > 0) return;
  catalog_.classes[raw(type)].fields.push_back({name, type, role_of(catalog_[type].name, name)});
}

ObjectIndex HeapBuilder::add(ClassId type, std::uint32_t length, std::vector<ObjectIndex> tail) {
  objects_.push_back({.type = type, .id = objects_.size() + 1, .length = length, .tail = std::move(tail)});
  return static_cast<ObjectIndex>(objects_.size() - 1);
}

ObjectIndex HeapBuilder::object(const std::string& type, const Fields& fields) {
  const ObjectIndex added = add(type_named(type), 0, {});
  for (const auto& [field, target] : fields) set(added, field, target);
  return added;
}

ObjectIndex HeapBuilder::array(const std::vector<ObjectIndex>& elements, const std::string& type) {
  return add(type_named(type), static_cast<std::uint32_t>(elements.size()), elements);
}

ObjectIndex HeapBuilder::bytes(std::uint32_t length) { return add(type_named("byte[]"), length, {}); }

ObjectIndex HeapBuilder::reference(Strength strength, ObjectIndex referent, const std::string& subclass) {
  static constexpr std::array kinds{"Strong", "Soft", "Weak", "Final", "Phantom"};
  const std::string name = std::string("java.lang.ref.") + kinds.at(raw(strength)) + "Reference";
  declare(reference_class, {"referent", "queue", "next", "discovered"});
  const ClassId type = declare(name, {}, reference_class);
  catalog_.classes[raw(type)].referent_strength = strength;
  if (!subclass.empty()) declare(subclass, {}, name);
  return object(subclass.empty() ? name : subclass, {{"referent", referent}});
}

ObjectIndex HeapBuilder::class_object(const std::string& type, ObjectIndex loader) {
  const ClassId stood_for = type_named(type);
  if (class_objects_.contains(stood_for)) return class_objects_[stood_for];
  const ObjectIndex added = object("java.lang.Class", {{"classLoader", loader}});
  roots_.push_back({.object = added, .kind = RootKind::class_data, .holder = loader});
  if (loader != no_object) {
    catalog_.classes[raw(stood_for)].loader = static_cast<LoaderId>(catalog_.loaders.size());
    catalog_.loaders.push_back({catalog_[objects_[loader].type].name});
  }
  return class_objects_[stood_for] = added;
}

void HeapBuilder::set(ObjectIndex object, const std::string& field, ObjectIndex target) {
  declare_field(objects_.at(object).type, field);
  objects_[object].fields[field] = target;
}

void HeapBuilder::set_element(ObjectIndex array, std::uint32_t index, ObjectIndex target) {
  objects_.at(array).tail.at(index) = target;
}

void HeapBuilder::set_static(const std::string& type, const std::string& field, ObjectIndex target) {
  Object& owner = objects_[class_object(type)];
  const ClassId stood_for = type_named(type);
  std::vector<FieldInfo>& statics = catalog_.classes[raw(stood_for)].static_fields;
  const std::size_t position = std::ranges::find(statics, field, &FieldInfo::name) - statics.begin();
  if (position == statics.size()) statics.push_back({field, stood_for});
  owner.length = static_cast<std::uint32_t>(statics.size());
  owner.tail.resize(statics.size());
  owner.tail[position] = target;
}

void HeapBuilder::set_id(ObjectIndex object, std::uint64_t id) { objects_.at(object).id = id; }

ObjectIndex HeapBuilder::root(ObjectIndex object, RootKind kind) {
  roots_.push_back({.object = object, .kind = kind});
  return object;
}

ObjectIndex HeapBuilder::stack_root(ObjectIndex object, const std::string& thread, bool certain) {
  std::vector<ThreadInfo>& threads = catalog_.threads;
  const std::size_t position = std::ranges::find(threads, thread, &ThreadInfo::name) - threads.begin();
  if (position == threads.size()) threads.push_back({thread, position + 1});
  roots_.push_back({object, RootKind::stack, certain, static_cast<ThreadId>(position)});
  return object;
}

SnapshotData HeapBuilder::data() const {
  Catalog catalog = catalog_;
  for (std::uint32_t type = 0; type < catalog.classes.size(); ++type) {
    catalog.classes[type].fields = all_fields(ClassId{type});
    catalog.classes[type].base_bytes += slot_bytes * catalog.classes[type].fields.size();
  }
  SnapshotData data{.roots = roots_, .has_identity = true};
  Address address = first_address;
  for (const Object& object : objects_) {
    data.addresses.push_back(address);
    data.ids.push_back(ObjectId{object.id});
    data.classes.push_back(object.type);
    data.lengths.push_back(object.length);
    data.first_slot.push_back(static_cast<std::uint32_t>(data.slots.size()));
    for (const FieldInfo& field : catalog[object.type].fields) {
      const auto found = object.fields.find(field.name);
      data.slots.push_back(found == object.fields.end() ? no_object : found->second);
    }
    data.slots.insert(data.slots.end(), object.tail.begin(), object.tail.end());
    address += catalog[object.type].object_bytes(object.length, data.alignment);
  }
  data.first_slot.push_back(static_cast<std::uint32_t>(data.slots.size()));
  data.spaces.push_back({SpaceKind::old, first_address, address, address});
  data.class_objects.assign(catalog.classes.size(), no_object);
  for (const auto& [type, object] : class_objects_) data.class_objects[raw(type)] = object;
  data.catalog = std::make_shared<Catalog>(std::move(catalog));
  return data;
}

}  // namespace heapreel::test
