#include "analysis/python/native/state_tables.h"

#include "analysis/graph/slot_strength.h"
#include "analysis/stats/succession.h"

namespace heapreel::python {
namespace {

using enum ArrowType;

template <typename T>
ArrowColumn borrow(const char* column_name, ArrowType type, const Column<T>& column,
                   const std::shared_ptr<const Snapshot>& owner) {
  return {column_name, type, column.size(), {std::nullopt, Buffer{owner, std::as_bytes(std::span(column))}}};
}

std::optional<std::uint64_t> id_or_null(const Snapshot& heap, ObjectIndex object) {
  return object == no_object ? std::nullopt : std::optional(raw(heap.id(object)));
}

}  // namespace

Batch borrowed_columns(const std::shared_ptr<const Snapshot>& heap) {
  const SnapshotData& data = heap->data();
  BitsBuilder has_target;
  for (const ObjectIndex target : data.slots) has_target.add(target != no_object);
  ArrowColumn slots = borrow("slots", uint32, data.slots, heap);
  slots.buffers.front() = has_target.take();
  return {borrow("id", int64, data.ids, heap),
          borrow("address", uint64, data.addresses, heap),
          borrow("class_id", int32, data.classes, heap),
          borrow("length", uint32, data.lengths, heap),
          borrow("first_slot", uint32, data.first_slot, heap),
          slots};
}

void write_heap(LoadedState& state, const BatchSink& sink) {
  const Snapshot& heap = state.snapshot();
  const std::vector<Reach>& reach = state.reach();
  const std::vector<SpaceKind> spaces = space_kinds(heap, heap.data().spaces);
  BatchWriter out(sink, {{"id", int64},
                         {"class", name},
                         {"bytes", int64},
                         {"address", uint64},
                         {"space", name},
                         {"reach", name}});
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    out.add_row(raw(heap.id(object)), std::string_view(heap.class_of(object).name), heap.bytes(object),
                raw(heap.address(object)), name_of(spaces[object]), name_of(reach[object]));
  }
  out.flush();
}

void write_retained(LoadedState& state, const BatchSink& sink) {
  const Snapshot& heap = state.snapshot();
  const Dominators& dominators = state.dominators();
  BatchWriter out(
      sink, {{"id", int64}, {"retained_objects", int64}, {"retained_bytes", int64}, {"dominator", int64}});
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    const Amount retained = dominators.retained(object);
    out.add_row(raw(heap.id(object)), retained.objects, retained.bytes,
                id_or_null(heap, dominators.immediate(object)));
  }
  out.flush();
}

void write_references(LoadedState& state, const BatchSink& sink) {
  const Snapshot& heap = state.snapshot();
  std::unordered_map<const FieldInfo*, std::string> field_names;
  const auto name_of_field = [&](const FieldInfo* field) -> std::optional<std::string_view> {
    if (field == nullptr) return std::nullopt;
    const auto [entry, is_new] = field_names.try_emplace(field);
    if (is_new) entry->second = heap.field_name(*field);
    return entry->second;
  };
  BatchWriter out(
      sink, {{"source", int64}, {"slot", int64}, {"field", name}, {"target", int64}, {"strength", name}});
  for (ObjectIndex source = 0; source < heap.size(); ++source) {
    const std::span<const ObjectIndex> targets = heap.slots(source);
    for (std::uint32_t slot = 0; slot < targets.size(); ++slot) {
      if (targets[slot] == no_object) continue;
      const FieldInfo* field = heap.field(source, slot);
      out.add_row(raw(heap.id(source)), slot, name_of_field(field), raw(heap.id(targets[slot])),
                  slot_strength(heap.class_of(source), field));
    }
  }
  out.flush();
}

void write_roots(LoadedState& state, const BatchSink& sink) {
  const Snapshot& heap = state.snapshot();
  BatchWriter out(sink,
                  {{"id", int64}, {"kind", name}, {"certain", boolean}, {"thread", name}, {"holder", int64}});
  for (const Root& root : heap.roots()) {
    std::optional<std::string_view> thread;
    if (root.thread != ThreadId::none) thread = heap.catalog()[root.thread].name;
    out.add_row(raw(heap.id(root.object)), name_of(root.kind), root.certain, thread,
                id_or_null(heap, root.holder));
  }
  out.flush();
}

void write_classes(const Catalog& catalog, const BatchSink& sink) {
  BatchWriter out(
      sink,
      {{"class_id", int64}, {"class", text}, {"super", int64}, {"loader", text}, {"is_array", boolean}});
  for (std::uint64_t id = 0; id < catalog.classes.size(); ++id) {
    const ClassInfo& type = catalog.classes[id];
    std::optional<std::string_view> loader;
    if (type.loader != LoaderId::none) loader = catalog[type.loader].name;
    out.add_row(id, std::string_view(type.name),
                type.super == ClassId::none ? std::nullopt : std::optional(raw(type.super)), loader,
                type.is_array());
  }
  out.flush();
}

void write_frames(const Catalog& catalog, const BatchSink& sink) {
  BatchWriter out(sink, {{"site_id", int64},
                         {"depth", int64},
                         {"class", name},
                         {"method", name},
                         {"file", name},
                         {"line", int64}});
  for (std::uint64_t id = 0; id < catalog.sites.size(); ++id) {
    const std::vector<Frame>& frames = catalog.sites[id].frames;
    for (std::uint64_t depth = 0; depth < frames.size(); ++depth) {
      const MethodInfo& method = catalog[frames[depth].method];
      out.add_row(id, depth, std::string_view(method.class_name), std::string_view(method.name),
                  std::string_view(method.source_file), frames[depth].line);
    }
  }
  out.flush();
}

}  // namespace heapreel::python
