#include "rebuild/hprof/class_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "tracing/format/jvm_names.h"

namespace heapreel::hprof {
namespace {

constexpr std::size_t max_superclasses = 1000;
/// Inherited fields are listed again in each class, so a small file could otherwise ask for any amount.
constexpr std::size_t max_description_bytes = std::size_t{1} << 30;
constexpr std::uint32_t android_string_bytes = 16;
constexpr std::string_view class_class_name = "java.lang.Class";

std::optional<Strength> strength_begun_by(std::string_view name) {
  if (name == "java.lang.ref.SoftReference") return Strength::soft;
  if (name == "java.lang.ref.WeakReference") return Strength::weak;
  if (name == "java.lang.ref.FinalReference" || name == "java.lang.ref.FinalizerReference")
    return Strength::final;
  if (name == "java.lang.ref.PhantomReference") return Strength::phantom;
  return std::nullopt;
}

FieldRole role_of(std::string_view owner, std::string_view field) {
  if (field.starts_with('<')) return FieldRole::injected;
  if (owner != "java.lang.ref.Reference") return FieldRole::plain;
  if (field == "referent") return FieldRole::referent;
  return field == "discovered" ? FieldRole::discovered : FieldRole::plain;
}

/// Android lists an object's header as two fields of `Object`, which `hprof-conv` leaves in.
bool is_header_field(std::string_view owner, std::string_view field) {
  return owner == "java.lang.Object" && field.starts_with("shadow$_");
}

/// Android dumps as fields what a loader holds outside the heap, and the characters that lie inside a string.
/// Before Android 6 a string did have that field, and was larger.
bool is_made_up(const DumpClass& owner, std::string_view field) {
  if (!owner.is_from_android) return false;
  return field == "runtimeInternalObjects" || (field == "value" && owner.info.name == "java.lang.String" &&
                                               owner.record.instance_bytes == android_string_bytes);
}

const Primitive* element_of(std::string_view name) {
  const auto* found = std::ranges::find(primitives, name.substr(0, name.size() - 2), &Primitive::name);
  return found == primitives.end() ? nullptr : found;
}

std::string array_name(Type element) { return std::string(primitive(element).name) + "[]"; }

Shape shape_of(std::string_view name) {
  if (name == class_class_name) return Shape::class_object;
  if (!name.ends_with("[]")) return Shape::instance;
  return element_of(name) != nullptr ? Shape::primitive_array : Shape::reference_array;
}

}  // namespace

std::uint32_t DumpClass::base_bytes(const Layout& layout) const {
  if (info.is_array()) return align_up(layout.array_header_bytes, element_bytes(layout));
  return layout.header_bytes + primitive_bytes +
         (slot_offsets.size() - sizeless_slots) * layout.reference_bytes;
}

std::uint32_t DumpClass::element_bytes(const Layout& layout) const {
  switch (info.shape) {
    case Shape::primitive_array: return primitive_bytes;
    case Shape::reference_array: return layout.reference_bytes;
    case Shape::class_object: return 1;  // Its length is the size of its static fields.
    default: return 0;
  }
}

void ClassTable::charge(std::size_t bytes) {
  charged_bytes_ += bytes;
  if (charged_bytes_ > max_description_bytes) {
    parser_.stream().fail("the names of classes and fields take more than the limit of 1 GiB");
  }
}

void ClassTable::add_string(Id id, std::string_view text) {
  charge(sizeof(std::string) + text.size());
  strings_[id] = text;
}

std::string ClassTable::text(Id string) const {
  const auto found = strings_.find(string);
  if (found == strings_.end()) return fmt::format("unnamed-{:#x}", string);
  return from_modified_utf8(found->second);
}

std::string ClassTable::name_of(Id type) const {
  const auto found = class_names_.find(type);
  return found == class_names_.end() ? fmt::format("unknown-class-{:#x}", type)
                                     : source_name(text(found->second));
}

ClassId ClassTable::append(const ClassRecord& record, std::string name) {
  charge(sizeof(DumpClass) + 2 * name.size());
  const auto id = static_cast<ClassId>(classes_.size());
  by_name_.try_emplace(name, id);
  const Shape shape = shape_of(name);
  classes_.push_back({.record = record, .info = {.name = std::move(name), .shape = shape}});
  return id;
}

void ClassTable::add(const ClassRecord& record) {
  if (record.id != 0 && !ids_.contains(record.id)) ids_[record.id] = append(record, name_of(record.id));
}

bool ClassTable::link(ClassId type) {
  std::vector<ClassId> chain;
  ClassId super = type;
  while (super != ClassId::none && !classes_[raw(super)].linked) {
    chain.push_back(super);
    if (chain.size() > max_superclasses) {
      parser_.stream().fail("a class is its own superclass, or has more than the limit of 1,000");
    }
    const Id next = classes_[raw(super)].record.super;
    if (next != 0 && !ids_.contains(next)) return false;
    super = next == 0 ? ClassId::none : ids_[next];
  }
  std::ranges::reverse(chain);
  for (const ClassId id : chain) {
    inherit(classes_[raw(id)], super);
    declare_fields(classes_[raw(id)], id);
    super = id;
  }
  return true;
}

void ClassTable::inherit(DumpClass& type, ClassId super) {
  type.info.super = super;
  if (super == ClassId::none) return;
  const DumpClass& parent = classes_[raw(super)];
  type.is_from_android = parent.is_from_android;
  if (type.info.is_array()) return;
  if (parent.info.is_array()) parser_.stream().fail("the heap dump is damaged: a class extends an array");
  // A record has a class's own values first, and then those of its superclass.
  std::uint32_t own_bytes = 0;
  for (const FieldRecord& field : type.record.fields) own_bytes += bytes_of(field.type, parser_.id_bytes());
  for (std::size_t slot = 0; slot < parent.slot_offsets.size(); ++slot) {
    charge(sizeof(FieldInfo) + parent.info.fields[slot].name.size());
    type.info.fields.push_back(parent.info.fields[slot]);
    type.slot_offsets.push_back(own_bytes + parent.slot_offsets[slot]);
  }
  if (parent.thread_id_offset) type.thread_id_offset = own_bytes + *parent.thread_id_offset;
  type.sizeless_slots = parent.sizeless_slots;
  type.record_bytes = parent.record_bytes;
  type.primitive_bytes = parent.primitive_bytes;
  type.info.referent_strength = parent.info.referent_strength;
}

void ClassTable::declare_fields(DumpClass& type, ClassId id) {
  ClassInfo& info = type.info;
  const auto describe = [&](std::string name) {
    charge(sizeof(FieldInfo) + name.size());
    const FieldRole role = role_of(info.name, name);
    return FieldInfo{std::move(name), id, role};
  };
  type.linked = true;
  for (const FieldRecord& field : type.record.statics) {
    if (field.type == Type::reference) info.static_fields.push_back(describe(text(field.name)));
  }
  if (info.shape == Shape::primitive_array) type.primitive_bytes = element_of(info.name)->bytes;
  if (info.is_array()) return;

  std::uint32_t offset = 0;
  for (const FieldRecord& field : type.record.fields) {
    const std::string name = text(field.name);
    if (info.name == "java.lang.Thread" && name == "tid" && field.type == Type::int64)
      type.thread_id_offset = offset;
    if (is_header_field(info.name, name)) {
      type.is_from_android = true;
    } else if (field.type == Type::reference) {
      if (is_made_up(type, name)) ++type.sizeless_slots;
      info.fields.push_back(describe(name));
      type.slot_offsets.push_back(offset);
    } else {
      type.primitive_bytes += primitive(field.type).bytes;
    }
    offset += bytes_of(field.type, parser_.id_bytes());
  }
  type.record_bytes += offset;
  if (type.record_bytes > ByteStream::buffer_bytes) {
    parser_.stream().fail("a class's fields take more than the limit of 1 MiB");
  }
  info.referent_strength = strength_begun_by(info.name).value_or(info.referent_strength);
  if (info.shape != Shape::class_object) return;
  for (const auto name : {loader_field, signers_field, domain_field})
    info.fields.push_back(describe(std::string(name)));
}

ClassId ClassTable::require(Id id) {
  if (!ids_.contains(id)) {
    ++missing_classes_;
    ids_[id] = append({}, name_of(id));
  }
  return find(id);
}

void ClassTable::require_all() {
  // NOLINTNEXTLINE(modernize-loop-convert): the table grows meanwhile.
  for (std::size_t index = 0, read = classes_.size(); index < read; ++index) {
    if (classes_[index].record.super != 0) require(classes_[index].record.super);
  }
  for (std::uint32_t index = 0; index < classes_.size(); ++index) link(ClassId{index});
}

ClassId ClassTable::named(const std::string& name) {
  const auto found = by_name_.find(name);
  if (found != by_name_.end()) return found->second;
  const ClassId added = append({}, name);
  link(added);
  return added;
}

ClassId ClassTable::reference_array(ClassId named_type) {
  // The oldest dumps name the class of the elements.
  const ClassInfo& info = classes_[raw(named_type)].info;
  if (info.shape == Shape::reference_array) return named_type;
  const std::string name = info.name + "[]";
  return named(shape_of(name) == Shape::reference_array ? name : "java.lang.Object[]");
}

ClassId ClassTable::find_primitive_array(Type element) {
  ClassId& type = primitive_arrays_[raw(element) - raw(Type::boolean)];
  if (type != ClassId::none) return type;
  const auto found = by_name_.find(array_name(element));
  return type = found == by_name_.end() ? ClassId::none : found->second;
}

ClassId ClassTable::require_primitive_array(Type element) { return named(array_name(element)); }

ClassId ClassTable::class_class() {
  const ClassId type = named(std::string(class_class_name));
  charge(classes_.size() * classes_[raw(type)].info.fields.size() * sizeof(Id));
  return type;
}

std::optional<FieldPlace> ClassTable::place_of(ClassId type, std::string_view name) const {
  std::uint32_t offset = 0;
  for (; type != ClassId::none; type = (*this)[type].info.super) {
    for (const FieldRecord& field : (*this)[type].record.fields) {
      const std::uint32_t bytes = bytes_of(field.type, parser_.id_bytes());
      if (text(field.name) == name) return FieldPlace{offset, bytes};
      offset += bytes;
    }
  }
  return std::nullopt;
}

std::vector<ClassInfo> ClassTable::take_classes(const Layout& layout) {
  std::vector<ClassInfo> classes;
  for (DumpClass& type : classes_) {
    type.info.base_bytes = type.base_bytes(layout);
    type.info.element_bytes = type.element_bytes(layout);
    classes.push_back(std::move(type.info));
  }
  return classes;
}

}  // namespace heapreel::hprof
