#include "analysis/query/class_query.h"

#include <fmt/core.h>

#include <array>

#include "analysis/classify/class_pattern.h"
#include "analysis/classify/classifier.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

ObjectIndex class_object_of(const Snapshot& heap, ClassId type) {
  const std::vector<ObjectIndex>& objects = heap.data().class_objects;
  return raw(type) < objects.size() ? objects[raw(type)] : no_object;
}

std::vector<std::uint64_t> instances_by_class(const Snapshot& heap) {
  std::vector<std::uint64_t> counts(heap.catalog().classes.size());
  for (const ClassId type : heap.data().classes) ++counts[raw(type)];
  return counts;
}

/// The catalog has the classes of every state. Some dumps have no class object for an array's class.
std::vector<ClassId> loaded_classes(const Snapshot& heap, const std::string& name) {
  const std::vector<std::uint8_t> is_selected = ClassPattern(name).select(heap.catalog());
  const std::vector<std::uint64_t> instances = instances_by_class(heap);
  std::vector<ClassId> loaded;
  for (std::uint32_t type = 0; type < is_selected.size(); ++type) {
    if (is_selected[type] != 0 && (instances[type] != 0 || class_object_of(heap, ClassId{type}) != no_object))
      loaded.push_back(ClassId{type});
  }
  return loaded;
}

/// Tells apart loaders of the same name, as `--by loader` does.
std::function<std::string(ClassId)> loader_names(const Snapshot& heap) {
  return [label = classifier_named("loader").make({heap.catalog(), &heap}).label](ClassId type) {
    return label(raw(type));
  };
}

Value id_of(const Snapshot& heap, ObjectIndex object) {
  return object == no_object ? Value() : Value(raw(heap.id(object)));
}

Value address_of(const Snapshot& heap, ObjectIndex object) {
  return object == no_object ? Value() : Value(heap.address(object));
}

ClassId class_named(const Input& input, const Snapshot& heap, const ClassQuery& query) {
  if (const auto* named = std::get_if<ObjectRef>(&query.type)) {
    const ObjectIndex object = require_object(input, heap, *named);
    return heap.class_stood_for(object) != ClassId::none ? heap.class_stood_for(object)
                                                         : heap.class_id(object);
  }
  const auto& text = std::get<std::string>(query.type);
  const std::vector<ClassId> loaded = loaded_classes(heap, text);
  if (loaded.empty()) throw UsageError(fmt::format("class {} is not loaded", text));
  if (loaded.size() > 1)
    throw UsageError(
        fmt::format("{} classes match {}: dumpClassBlocks lists them with their ids", loaded.size(), text));
  return loaded[0];
}

const char* kind_of(const FieldInfo& field) {
  return std::array{"instance", "injected by the JVM", "referent", "the collector's list"}.at(
      raw(field.role));
}

}  // namespace

Answer ask(Input& input, const ClassesQuery& query) {
  const auto heap = input.snapshot(query.at, Identity::needed);
  const std::vector<std::uint64_t> instances = instances_by_class(*heap);
  const auto loader_of = loader_names(*heap);
  std::vector<Row> rows;
  for (const ClassId type : loaded_classes(*heap, query.pattern)) {
    const ObjectIndex object = class_object_of(*heap, type);
    rows.push_back({id_of(*heap, object), address_of(*heap, object), Count{instances[raw(type)]},
                    heap->catalog()[type].name, loader_of(type)});
  }
  Table table{.columns = {{"id"}, {"address"}, {"instances"}, {"class"}, {"loader"}}};
  if (rows.empty()) table.notes.push_back(fmt::format("Class {} is not loaded.", query.pattern));
  table.set_rows(std::move(rows));
  return {std::move(table), input.caveats()};
}

Answer ask(Input& input, const ClassQuery& query) {
  const auto heap = input.snapshot(query.at, Identity::needed);
  const ClassId id = class_named(input, *heap, query);
  const ClassInfo& type = heap->catalog()[id];
  const ObjectIndex object = class_object_of(*heap, id);
  Table table{
      .summary = {{"class", type.name},
                  {"id", id_of(*heap, object)},
                  {"address", address_of(*heap, object)},
                  {"superclass",
                   type.super == ClassId::none ? Value() : Value(heap->catalog()[type.super].name)},
                  {"loader", loader_names(*heap)(id)},
                  {type.element_bytes == 0 ? "instance_bytes" : "header_bytes",
                   ByteCount{type.element_bytes == 0 ? type.object_bytes(0, heap->data().alignment)
                                                     : type.base_bytes}},
                  {"element_bytes", type.element_bytes == 0 ? Value() : Value(ByteCount{type.element_bytes})},
                  {"instances", Count{instances_by_class(*heap)[raw(id)]}}},
      .rows_key = "fields",
      .columns = {{"slot"}, {"kind"}, {"field"}}};
  if (!type.is_array()) table.notes.emplace_back("Only the fields that hold references are known.");
  std::vector<Row> rows;
  for (const FieldInfo& field : type.fields)
    rows.push_back({std::uint64_t{rows.size()}, std::string(kind_of(field)), heap->field_name(field)});
  for (const FieldInfo& field : type.static_fields)
    rows.push_back({Value(), std::string("static"), heap->field_name(field)});
  table.set_rows(std::move(rows));
  return {std::move(table), input.caveats()};
}

}  // namespace heapreel
