#include "analysis/audit/slot_names.h"

namespace heapreel {

const FieldInfo* field_of(const EventSource& source, const BlockGraph& graph, Place holder,
                          std::uint32_t slot) {
  const Catalog& catalog = *source.recording().catalog();
  const ClassInfo& type = catalog[holder.type()];
  if (slot < type.fields.size()) return &type.fields[slot];
  if (type.shape != Shape::class_object) return nullptr;
  const ClassId owner = graph.class_stood_for(source.scale().address(holder.position()));
  const std::size_t position = slot - type.fields.size();
  if (owner == ClassId::none || position >= catalog[owner].static_fields.size()) return nullptr;
  return &catalog[owner].static_fields[position];
}

std::string slot_label(const EventSource& source, const BlockGraph& graph, Place holder, std::uint32_t slot) {
  const Catalog& catalog = *source.recording().catalog();
  const std::string& name = catalog[holder.type()].name;
  if (slot == BlockEdge::to_class) return "the class of " + name;
  if (slot == BlockEdge::in_vm) return "the class data of " + name;
  const FieldInfo* field = field_of(source, graph, holder, slot);
  return field != nullptr ? catalog[field->declared_by].name + "." + field->name : name;
}

}  // namespace heapreel
