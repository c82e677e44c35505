// The tables that have rows for each object: `objects`, `refs`, `fields` and `entries`.
#include <algorithm>
#include <memory>

#include "analysis/graph/slot_strength.h"
#include "analysis/sql/heap_schema.h"
#include "analysis/sql/index.h"
#include "analysis/sql/name_tables.h"

namespace heapreel::sql {
namespace {

Items only(ObjectIndex object) { return object == no_object ? Items() : Items{object, object + 1}; }

ObjectIndex object_with_id(const Snapshot& heap, const Cell& id) {
  return heap.find(static_cast<ObjectId>(std::get<std::int64_t>(id)));
}

/// For a table whose items are objects, and whose first column is their id.
Lookup by_id(const Snapshot& heap, double rows) {
  return {0, rows, [&heap](const Cell& id) { return only(object_with_id(heap, id)); }};
}

VirtualTable objects_table(const Snapshot& heap) {
  const auto rows_of = [&heap](ObjectIndex object) {
    return ItemRows{1, [&heap, object](std::size_t /*row*/, int column) -> Cell {
                      switch (column) {
                        case 0: return id_cell(heap, object);
                        case 1: return std::string_view(heap.class_of(object).name);
                        case 2: return integer(raw(heap.class_id(object)));
                        case 3: return integer(raw(heap.address(object)));
                        case 4: return integer(heap.bytes(object));
                        default:
                          return heap.class_of(object).is_array() ? integer(heap.length(object)) : Cell();
                      }
                    }};
  };
  const auto by_address = [&heap](const Cell& address) {
    return only(heap.find(static_cast<Address>(std::get<std::int64_t>(address))));
  };
  // Classes of one name share a group, which has the number of the first of them.
  const std::vector<ClassInfo>& classes = heap.catalog().classes;
  const auto names = std::make_shared<std::unordered_map<std::string_view, std::uint32_t>>();
  std::vector<std::uint32_t> groups(classes.size());
  for (std::uint32_t type = 0; type < classes.size(); ++type)
    groups[type] = names->try_emplace(classes[type].name, type).first->second;
  const auto index = std::make_shared<Index>(
      heap.size(), classes.size(),
      [&heap, groups](ObjectIndex object) { return groups[raw(heap.class_id(object))]; });
  const auto by_class = [names, index](const Cell& name) {
    const auto found = names->find(std::get<std::string_view>(name));
    return found == names->end() ? Items() : index->find(found->second);
  };
  const auto by_class_id = [groups, index](const Cell& id) {
    const auto type = static_cast<std::uint64_t>(std::get<std::int64_t>(id));
    return type < groups.size() ? index->find(groups[type]) : Items();
  };
  const double of_one_class = 10 + heap.size() / 100.0;
  return {"objects",
          {"id INT", "class TEXT", "class_id INT", "address INT", "bytes INT", "length INT"},
          heap.size(),
          rows_of,
          {by_id(heap, 1), {1, of_one_class, by_class}, {2, of_one_class, by_class_id}, {3, 1, by_address}}};
}

/// `place` counts the slots of all objects.
Cell reference_cell(const Snapshot& heap, std::uint32_t place, int column) {
  if (column == 3) return id_cell(heap, heap.data().slots[place]);
  const Column<std::uint32_t>& starts = heap.data().first_slot;
  const auto source = static_cast<ObjectIndex>(std::ranges::upper_bound(starts, place) - starts.begin() - 1);
  const std::uint32_t slot = place - starts[source];
  if (column == 0) return id_cell(heap, source);
  if (column == 1) return integer(slot);
  const FieldInfo* field = heap.field(source, slot);
  if (column == 2) return field == nullptr ? Cell() : Cell(heap.field_name(*field));
  return slot_strength(heap.class_of(source), field);
}

VirtualTable refs_table(const Snapshot& heap) {
  const SnapshotData& data = heap.data();
  const auto rows_of = [&heap](std::uint32_t place) {
    return ItemRows{
        heap.data().slots[place] == no_object ? 0U : 1U,
        [&heap, place](std::size_t /*row*/, int column) { return reference_cell(heap, place, column); }};
  };
  const auto by_source = [&heap, &data](const Cell& id) {
    const ObjectIndex source = object_with_id(heap, id);
    return source == no_object ? Items() : Items{data.first_slot[source], data.first_slot[source + 1]};
  };
  const auto places = static_cast<std::uint32_t>(data.slots.size());
  const auto index = std::make_shared<Index>(places, heap.size(),
                                             [&data](std::uint32_t place) { return data.slots[place]; });
  const auto by_target = [&heap, index](const Cell& id) { return index->find(object_with_id(heap, id)); };
  return {"refs",
          {"source INT", "slot INT", "field TEXT", "target INT", "strength TEXT"},
          places,
          rows_of,
          {{0, 3, by_source}, {3, 4, by_target}}};
}

Cell field_cell(const Values& values, const FieldValue& field, int column) {
  const Snapshot& heap = values.heap();
  const ObjectIndex target = field.content.object;
  switch (column) {
    case 1: return field.name;
    case 2: return std::string_view(heap.catalog()[field.declared_by].name);
    case 3: return integer(field.is_static);
    case 4:
      if (field.content.primitive) return field.content.primitive_type;
      return target == no_object ? Cell() : Cell(std::string_view(heap.class_of(target).name));
    case 5: return value_cell(values, field.content);
    default: return id_cell(heap, target);
  }
}

VirtualTable fields_table(const HeapAccess& access) {
  const auto rows_of = [&access](ObjectIndex object) {
    std::vector<FieldValue> all = fields_of(access.values(), object);
    const std::size_t count = all.size();
    return ItemRows{count, [&access, object, fields = std::move(all)](std::size_t row, int column) {
                      return column == 0 ? id_cell(access.heap, object)
                                         : field_cell(access.values(), fields[row], column);
                    }};
  };
  return {
      "fields",
      {"object INT", "name TEXT", "declared_by TEXT", "is_static INT", "type TEXT", "value", "target INT"},
      access.heap.size(),
      rows_of,
      {by_id(access.heap, 5)}};
}

VirtualTable entries_table(const HeapAccess& access) {
  const auto rows_of = [&access](ObjectIndex object) {
    const Collections& collections = access.values().collections();
    const bool is_map = collections.info(object).value_or(CollectionFacts()).is_map;
    std::vector<CollectionEntry> all;
    collections.for_each(object, [&](const CollectionEntry& entry) {
      all.push_back(is_map ? entry : CollectionEntry{no_object, entry.key});
      return true;
    });
    const std::size_t count = all.size();
    return ItemRows{
        count, [&heap = access.heap, object, entries = std::move(all)](std::size_t row, int column) {
          if (column == 1) return integer(row);
          return id_cell(heap, column == 0 ? object : column == 2 ? entries[row].key : entries[row].value);
        }};
  };
  return {"entries",
          {"object INT", "position INT", "key INT", "value INT"},
          access.heap.size(),
          rows_of,
          {by_id(access.heap, 10)}};
}

}  // namespace

std::vector<VirtualTable> heap_tables(const HeapAccess& access) {
  return {objects_table(access.heap), refs_table(access.heap),    fields_table(access),
          entries_table(access),      classes_table(access.heap), roots_table(access.heap),
          threads_table(access.heap), frames_table(access)};
}

}  // namespace heapreel::sql
