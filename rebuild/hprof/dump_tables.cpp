#include "rebuild/hprof/dump_tables.h"

#include <fmt/core.h>

namespace heapreel::hprof {

void DumpTables::check_room(std::uint64_t slots) {
  if (!objects.has_room(slots)) {
    parser_.stream().fail(
        fmt::format("more than the limit of {} objects or references", ObjectTable::capacity));
  }
}

void DumpTables::on_instance(Id id, Id type_id, std::span<const std::uint8_t> values) {
  const ClassId type = classes.find(type_id);
  if (type != ClassId::none) return add_instance(id, type, values);
  early_.push_back(
      {.id = id, .type = type_id, .kind = Item::instance, .values = {values.begin(), values.end()}});
}

void DumpTables::add_instance(Id id, ClassId type_id, std::span<const std::uint8_t> values) {
  const DumpClass& type = classes[type_id];
  if (values.size() < type.record_bytes || type.info.is_array()) {
    parser_.stream().fail(fmt::format("the heap dump is damaged: object {:#x} does not fit its class", id));
  }
  check_room(type.info.fields.size());
  for (const std::uint32_t offset : type.slot_offsets) {
    objects.add_slot(load_big_endian(values.data() + offset, parser_.id_bytes()));
  }
  for (std::size_t slot = type.slot_offsets.size(); slot < type.info.fields.size(); ++slot)
    objects.add_slot(0);
  objects.add_object(id, type_id, 0);
  if (type.thread_id_offset) thread_ids[id] = load_big_endian(values.data() + *type.thread_id_offset, 8);
}

void DumpTables::on_reference_array(Id id, Id type_id, std::uint32_t length) {
  check_room(length);
  const ClassId type = classes.find(type_id);
  if (type != ClassId::none) {
    for (std::uint32_t i = 0; i < length; ++i) objects.add_slot(parser_.read_id());
    return objects.add_object(id, classes.reference_array(type), length);
  }
  Early array{.id = id, .type = type_id, .kind = Item::reference_array, .length = length};
  for (std::uint32_t i = 0; i < length; ++i) {
    const std::uint8_t* element = parser_.stream().take(parser_.id_bytes());
    array.values.insert(array.values.end(), element, element + parser_.id_bytes());
  }
  early_.push_back(std::move(array));
}

void DumpTables::on_primitive_array(Id id, Type element, std::uint32_t length) {
  // An array that the file ends in is left out.
  parser_.stream().skip(std::uint64_t{length} * primitive(element).bytes);
  on_array_without_values(id, element, length);
}

void DumpTables::on_array_without_values(Id id, Type element, std::uint32_t length) {
  check_room(0);
  const ClassId type = classes.find_primitive_array(element);
  if (type != ClassId::none) return objects.add_object(id, type, length);
  early_.push_back({.id = id, .kind = Item::primitive_array, .element = element, .length = length});
}

void DumpTables::add_early(const Early& object) {
  if (object.kind == Item::instance)
    return add_instance(object.id, classes.require(object.type), object.values);
  check_room(object.values.size() / parser_.id_bytes());
  for (std::size_t offset = 0; offset < object.values.size(); offset += parser_.id_bytes()) {
    objects.add_slot(load_big_endian(object.values.data() + offset, parser_.id_bytes()));
  }
  const ClassId type = object.kind == Item::primitive_array
                           ? classes.require_primitive_array(object.element)
                           : classes.reference_array(classes.require(object.type));
  objects.add_object(object.id, type, object.length);
}

void DumpTables::add_class_object(const ClassRecord& record, ClassId class_class) {
  const std::size_t declared = classes[class_class].slot_offsets.size();
  check_room(classes[class_class].info.fields.size() + record.statics.size());
  for (std::size_t slot = 0; slot < declared; ++slot) objects.add_slot(0);
  for (const Id target : {record.loader, record.signers, record.protection_domain}) objects.add_slot(target);
  for (const FieldRecord& field : record.statics) {
    if (field.type == Type::reference) objects.add_slot(field.value);
  }
  objects.add_object(record.id, class_class, 0);
}

void DumpTables::finish() {
  objects.drop_unfinished_slots();
  classes.require_all();
  for (const Early& object : early_) add_early(object);
  early_ = {};
  const ClassId class_class = classes.class_class();
  for (std::uint32_t type = 0; type < classes.size(); ++type) {
    const ClassRecord& record = classes[ClassId{type}].record;
    if (record.id != 0) add_class_object(record, class_class);
  }
}

}  // namespace heapreel::hprof
