#include "analysis/sql/name_tables.h"

#include <algorithm>
#include <memory>

#include "analysis/values/threads.h"

namespace heapreel::sql {
namespace {

using Cells = std::vector<Cell>;

/// NULL for `none`.
template <typename Id>
Cell key_cell(Id id) {
  return id == Id::none ? Cell() : integer(raw(id));
}

ItemRows one_row(Cells cells) {
  return {1, [row = std::move(cells)](std::size_t /*row*/, int column) { return row[column]; }};
}

/// For a table whose first column is the number of the item.
Lookup by_number(std::size_t items, double rows) {
  return {0, rows, [items](const Cell& id) {
            const auto item = static_cast<std::uint64_t>(std::get<std::int64_t>(id));
            return item < items
                       ? Items{static_cast<std::uint32_t>(item), static_cast<std::uint32_t>(item + 1)}
                       : Items();
          }};
}

/// Gives a table, whose items have at most one row, a lookup that reads all of them when it is first used.
template <typename Key>
void index_column(VirtualTable& table, int column) {
  const auto index = std::make_shared<std::map<Key, std::vector<std::uint32_t>>>();
  table.lookups.push_back(
      {column, 2, [=, items = table.items, rows_of = table.rows_of](const Cell& value) {
         const bool is_first_use = index->empty();
         for (std::uint32_t item = 0; is_first_use && item < items; ++item) {
           const ItemRows rows = rows_of(item);
           const Cell cell = rows.count == 0 ? Cell() : rows.cell(0, column);
           if (const Key* key = std::get_if<Key>(&cell)) (*index)[*key].push_back(item);
         }
         const auto found = index->find(std::get<Key>(value));
         if (found == index->end()) return Items();
         return Items{0, static_cast<std::uint32_t>(found->second.size()), found->second.data()};
       }});
}

}  // namespace

VirtualTable classes_table(const Snapshot& heap) {
  const Catalog& catalog = heap.catalog();
  const auto amounts = std::make_shared<std::vector<Amount>>();
  const auto rows_of = [&heap, &catalog, amounts](std::uint32_t id) {
    if (amounts->empty()) {
      amounts->resize(catalog.classes.size());
      for (ObjectIndex object = 0; object < heap.size(); ++object)
        (*amounts)[raw(heap.class_id(object))] += {1, heap.bytes(object)};
    }
    const ClassInfo& type = catalog.classes[id];
    const ObjectIndex object = heap.data().class_objects[id];
    // A trace's catalog has the classes of all its states.
    if (object == no_object && (*amounts)[id].objects == 0) return ItemRows();
    return one_row(
        {integer(id), std::string_view(type.name), key_cell(type.super),
         type.loader == LoaderId::none ? Cell() : Cell(std::string_view(catalog[type.loader].name)),
         key_cell(type.loader), integer(type.is_array()), id_cell(heap, object),
         integer((*amounts)[id].objects), integer((*amounts)[id].bytes)});
  };
  VirtualTable table{"classes",
                     {"id INT", "name TEXT", "super INT", "loader TEXT", "loader_id INT", "is_array INT",
                      "object INT", "instances INT", "bytes INT"},
                     static_cast<std::uint32_t>(catalog.classes.size()),
                     rows_of,
                     {by_number(catalog.classes.size(), 1)}};
  index_column<std::string_view>(table, 1);
  for (const int column : {2, 6}) index_column<std::int64_t>(table, column);
  return table;
}

VirtualTable roots_table(const Snapshot& heap) {
  const auto rows_of = [&heap](std::uint32_t item) {
    const Root& root = heap.roots()[item];
    return one_row({id_cell(heap, root.object), name_of(root.kind), integer(root.certain),
                    key_cell(root.thread), id_cell(heap, root.holder)});
  };
  VirtualTable table{"roots",
                     {"object INT", "kind TEXT", "certain INT", "thread INT", "holder INT"},
                     static_cast<std::uint32_t>(heap.roots().size()),
                     rows_of};
  for (const int column : {0, 3}) index_column<std::int64_t>(table, column);
  return table;
}

VirtualTable threads_table(const Snapshot& heap) {
  // A trace's catalog has the threads of all its states. Those of this one have roots.
  std::map<std::uint32_t, ObjectIndex> objects;
  for (const Root& root : heap.roots()) {
    if (root.thread == ThreadId::none) continue;
    ObjectIndex& object = objects.try_emplace(raw(root.thread), no_object).first->second;
    if (root.kind == RootKind::thread && object == no_object) object = root.object;
  }
  const std::vector<ThreadInfo>& threads = heap.catalog().threads;
  const auto rows_of = [&heap, &threads, objects](std::uint32_t id) {
    if (!objects.contains(id)) return ItemRows();
    return one_row({integer(id), std::string_view(threads[id].name), id_cell(heap, objects.at(id))});
  };
  return {"threads",
          {"id INT", "name TEXT", "object INT"},
          static_cast<std::uint32_t>(threads.size()),
          rows_of,
          {by_number(threads.size(), 1)}};
}

VirtualTable frames_table(const HeapAccess& access) {
  const auto rows_of = [&access](std::uint32_t thread) {
    const ThreadStack* stack = stack_of(access.values().source(), ThreadId{thread});
    if (stack == nullptr) return ItemRows();
    return ItemRows{stack->frames.size(),
                    [&heap = access.heap, stack](std::size_t depth, int column) -> Cell {
                      const CodeLocation& location = *stack->frames[depth].location;
                      switch (column) {
                        case 0: return key_cell(stack->thread);
                        case 1: return integer(depth);
                        case 2: return location.class_name;
                        case 3: return location.method;
                        case 4: return location.source_file.empty() ? Cell() : Cell(location.source_file);
                        case 5: return location.line == 0 ? Cell() : integer(location.line);
                        default: break;
                      }
                      std::string ids;
                      for (const ObjectIndex local : stack->frames[depth].locals)
                        ids += (ids.empty() ? "" : ",") + std::to_string(raw(heap.id(local)));
                      return "[" + ids + "]";
                    }};
  };
  const std::size_t threads = access.heap.catalog().threads.size();
  return {"frames",
          {"thread INT", "depth INT", "class TEXT", "method TEXT", "file TEXT", "line INT", "locals TEXT"},
          static_cast<std::uint32_t>(threads),
          rows_of,
          {by_number(threads, 1)}};
}

}  // namespace heapreel::sql
