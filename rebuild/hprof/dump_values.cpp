#include "rebuild/hprof/dump_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "rebuild/heap/text.h"
#include "tracing/format/errors.h"

namespace heapreel::hprof {
namespace {

constexpr std::array<std::string_view, 8> box_names{
    "java.lang.Boolean", "java.lang.Character", "java.lang.Float",   "java.lang.Double",
    "java.lang.Byte",    "java.lang.Short",     "java.lang.Integer", "java.lang.Long"};

Scalar scalar_of(Type type, std::uint64_t bits) {
  switch (type) {
    case Type::boolean: return bits != 0;
    case Type::character: return static_cast<char16_t>(bits);
    case Type::float32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case Type::float64: return std::bit_cast<double>(bits);
    case Type::int8: return std::int64_t{static_cast<std::int8_t>(bits)};
    case Type::int16: return std::int64_t{static_cast<std::int16_t>(bits)};
    case Type::int32: return std::int64_t{static_cast<std::int32_t>(bits)};
    default: return static_cast<std::int64_t>(bits);
  }
}

Scalar scalar_of(Type type, std::span<const std::uint8_t> bytes) {
  return scalar_of(type, load_big_endian(bytes.data(), bytes.size()));
}

DumpIndex require_index(std::optional<DumpIndex> index, const std::filesystem::path& path) {
  if (!index) throw InputError(fmt::format("{} has changed since it was opened", path.string()));
  return std::move(*index);
}

}  // namespace

DumpValues::DumpValues(const std::filesystem::path& path, std::shared_ptr<const Snapshot> heap,
                       std::uint32_t dump)
    : heap_(std::move(heap)),
      file_(path),
      index_(require_index(index_dump(file_.plain_path(), *heap_, dump), path)) {
  for (std::uint32_t type = 0; type < index_.classes.size(); ++type) {
    kinds_.push_back(classify(ClassId{type}));
    const ObjectIndex class_object = heap_->data().class_objects[type];
    if (heap_->catalog().classes[type].name == "java.lang.StringUTF16" && class_object != no_object)
      is_big_endian_ = natural_field(class_object, "HI_BYTE_SHIFT") == 8;
  }
}

DumpValues::ClassKind DumpValues::classify(ClassId type) const {
  const ClassInfo& info = heap_->catalog()[type];
  for (const Primitive& element : primitives) {
    if (info.shape == Shape::primitive_array && info.name.starts_with(element.name))
      return {Kind::array, type_of(element)};
  }
  if (std::ranges::count(box_names, info.name) != 0) return {Kind::box};
  const bool is_builder = info.name == "java.lang.StringBuilder" || info.name == "java.lang.StringBuffer";
  if (!is_builder && info.name != "java.lang.String") return {};
  const auto value = std::ranges::find(info.fields, "value", &FieldInfo::name);
  if (value == info.fields.end()) return {};
  // Until JDK 7u6 a substring shared its parent's array. Android's strings have a `count` with a flag in it,
  // but no `offset`, and fill their arrays.
  const bool shares_array =
      std::ranges::count(index_.classes[raw(type)].fields, "offset", &DeclaredFields::Field::name) != 0;
  return {is_builder ? Kind::builder : Kind::string,
          {},
          static_cast<std::uint32_t>(value - info.fields.begin()),
          is_builder || shares_array};
}

std::optional<DumpValues::Bytes> DumpValues::contents(ObjectIndex object, std::uint64_t offset,
                                                      std::uint64_t count) const {
  if (index_.is_export || index_.offsets[object] == DumpIndex::no_contents) return std::nullopt;
  return file_.at(index_.offsets[object] + offset, count);
}

/// Calls `visit` for the fields whose name `is_wanted` accepts, those of the object's own class first.
template <typename Wanted, typename Visit>
void DumpValues::visit_fields(ObjectIndex object, Wanted is_wanted, Visit visit) const {
  if (index_.is_export) return;
  const bool is_class = heap_->class_of(object).shape == Shape::class_object;
  if (const ClassId type = is_class ? heap_->class_stood_for(object) : ClassId::none; type != ClassId::none) {
    for (const DeclaredFields::Field& field : index_.classes[raw(type)].statics) {
      if (is_wanted(field.name))
        visit({field.name, primitive(field.type).name, type, scalar_of(field.type, field.bits)});
    }
    return;
  }
  if (heap_->class_of(object).is_array()) return;
  std::uint64_t part = 0;
  for (ClassId type = heap_->class_id(object); type != ClassId::none; type = heap_->catalog()[type].super) {
    for (const DeclaredFields::Field& field : index_.classes[raw(type)].fields) {
      if (!is_wanted(field.name)) continue;
      const std::optional<Bytes> bytes = contents(object, part + field.offset, primitive(field.type).bytes);
      if (bytes) visit({field.name, primitive(field.type).name, type, scalar_of(field.type, *bytes)});
    }
    part += index_.classes[raw(type)].bytes;
  }
}

std::vector<PrimitiveField> DumpValues::primitive_fields(ObjectIndex object) const {
  std::vector<PrimitiveField> fields;
  visit_fields(
      object, [](std::string_view /*name*/) { return true; },
      [&](const PrimitiveField& field) { fields.push_back(field); });
  return fields;
}

std::optional<Scalar> DumpValues::primitive_field(ObjectIndex object, std::string_view name) const {
  std::optional<Scalar> found;
  visit_fields(
      object, [&](std::string_view each) { return each == name; },
      [&](const PrimitiveField& field) { found = field.value; });
  return found;
}

/// 0 if the field is missing, negative or no integer.
std::uint64_t DumpValues::natural_field(ObjectIndex object, std::string_view name) const {
  const std::optional<Scalar> value = primitive_field(object, name);
  const auto* number = value ? std::get_if<std::int64_t>(&*value) : nullptr;
  return number == nullptr ? 0 : std::max<std::int64_t>(*number, 0);
}

std::optional<Scalar> DumpValues::boxed(ObjectIndex object) const {
  return kind_of(object).kind == Kind::box ? primitive_field(object, "value") : std::nullopt;
}

std::optional<DumpValues::Bytes> DumpValues::elements(ObjectIndex array) const {
  if (array == no_object || kind_of(array).kind != Kind::array) return std::nullopt;
  return contents(array, 0, std::uint64_t{heap_->length(array)} * primitive(kind_of(array).element).bytes);
}

std::optional<Scalar> DumpValues::element(ObjectIndex array, std::uint32_t index) const {
  const std::optional<Bytes> all = elements(array);
  if (!all || index >= heap_->length(array)) return std::nullopt;
  const Type type = kind_of(array).element;
  return scalar_of(type, all->subspan(std::size_t{index} * primitive(type).bytes, primitive(type).bytes));
}

std::optional<DumpValues::Characters> DumpValues::characters(ObjectIndex object) const {
  const ClassKind& type = kind_of(object);
  const bool has_array = type.kind == Kind::string || type.kind == Kind::builder;
  const ObjectIndex array = has_array ? heap_->slots(object)[type.value_slot] : object;
  const std::optional<Bytes> bytes = elements(array);
  if (!bytes) return std::nullopt;
  Characters found{*bytes, 2};
  if (has_array && kind_of(array).element == Type::int8) {
    // From JDK 9 on: Latin-1, or else UTF-16 in the order of the JVM's processor, which a dump does not swap.
    found = {*bytes, natural_field(object, "coder") == 1 ? 2U : 1U, is_big_endian_};
  } else if (kind_of(array).element != Type::character) {
    return std::nullopt;
  }
  if (!type.has_count) return found;
  const std::uint64_t room = found.bytes.size() / found.width;
  const std::uint64_t first = std::min(natural_field(object, "offset"), room);
  const std::uint64_t count = std::min(natural_field(object, "count"), room - first);
  found.bytes = found.bytes.subspan(first * found.width, count * found.width);
  return found;
}

std::optional<Text> DumpValues::text(ObjectIndex object, std::size_t most) const {
  const std::optional<Characters> found = characters(object);
  if (!found) return std::nullopt;
  const std::size_t length = found->bytes.size() / found->width;
  std::u16string units(std::min(length, most), u'\0');
  for (std::size_t index = 0; index < units.size(); ++index) {
    const std::uint8_t* unit = &found->bytes[index * found->width];
    units[index] = found->width == 1      ? *unit
                   : found->is_big_endian ? boost::endian::load_big_u16(unit)
                                          : boost::endian::load_little_u16(unit);
  }
  return text_from(std::move(units), length);
}

std::optional<DumpValues::Bytes> DumpValues::raw_contents(ObjectIndex object) const {
  if (kind_of(object).kind == Kind::array) return elements(object);
  const std::optional<Characters> found = characters(object);
  return found ? std::optional(found->bytes) : std::nullopt;
}

}  // namespace heapreel::hprof
