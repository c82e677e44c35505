#include "analysis/query/show_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "analysis/output/readable.h"
#include "analysis/query/input_values.h"
#include "analysis/query/show_path.h"
#include "analysis/query/value_cells.h"

namespace heapreel {
namespace {

constexpr std::size_t own_text_length = 10'000;

template <typename T>
std::vector<T> operator+(std::vector<T> left, const std::vector<T>& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// Makes the cells that tell of one Content: for programs, or for people.
struct Cells {
  static std::vector<TableColumn> columns(bool is_text, const std::string& prefix = {}) {
    if (is_text) return {{prefix + "id"}, {prefix + "class"}, {prefix.empty() ? "value" : "key"}};
    return {{prefix.empty() ? "value" : "key"},
            {prefix + "class"},
            {prefix + "id"},
            {prefix + "summary"},
            {prefix + "is_cut"}};
  }

  Row of(const Content& content, bool is_text) const {
    const Snapshot& heap = values->heap();
    const ObjectIndex object = content.object;
    const std::string summary =
        content.primitive ? to_string(*content.primitive) : values->summary(object, most);
    const Value id = object == no_object ? Value() : Value(raw(heap.id(object)));
    const Value type = object == no_object ? unless_empty(content.primitive_type)
                       : is_text           ? type_text(heap, object)
                                           : heap.class_of(object).name;
    // Text has the widest cell last.
    if (is_text) return {id, type, summary};
    const std::optional<Text> text = values->text(object, most);
    return {content.primitive ? value_of(*content.primitive) : value_of(*values, object, most), type, id,
            unless_empty(summary), text && text->is_cut};
  }

  std::shared_ptr<const Values> values;
  std::size_t most = 0;
};

Table field_table(const Cells& cells, std::vector<FieldValue> fields, bool is_text) {
  Table table{.rows_key = "fields",
              .columns = std::vector<TableColumn>{{"field"}} + Cells::columns(is_text) +
                         std::vector{hidden_column("declared_by"), hidden_column("static")},
              .default_limit = 0};
  set_rows(table, std::move(fields), [cells, is_text](const FieldValue& field) {
    return Row{std::string(is_text && field.is_static ? "static " : "").append(field.name)} +
           cells.of(field.content, is_text) +
           Row{cells.values->heap().catalog()[field.declared_by].name, field.is_static};
  });
  return table;
}

/// The entries of a collection or an array.
class EntryTables {
 public:
  EntryTables(Cells cells, ObjectIndex object, bool is_map, std::size_t most_entries)
      : cells_(std::move(cells)), object_(object), is_map_(is_map) {
    cells_.values->collections().for_each(object, [&](const CollectionEntry& entry) {
      entries_->push_back(entry);
      return entries_->size() != most_entries;
    });
  }

  Table table(bool is_text) const {
    const bool is_primitive = element_of(*cells_.values, object_, 0).has_value();
    Table table{.rows_key = "entries",
                .columns = is_map_ ? Cells::columns(is_text, "key_") : std::vector<TableColumn>{{"index"}},
                .row_count = is_primitive ? cells_.values->heap().length(object_) : entries_->size()};
    table.columns = table.columns + Cells::columns(is_text);
    if (is_map_) table.columns[1].in_text = TableColumn::InText::hidden;
    table.row = [*this, is_primitive, is_text](std::size_t index) {
      const Row position{std::uint64_t{index}};
      if (is_primitive)
        return position + cells_.of(element_of(*cells_.values, object_, index).value_or(Content()), is_text);
      const CollectionEntry& entry = (*entries_)[index];
      if (!is_map_) return position + cells_.of({entry.key}, is_text);
      Row key = cells_.of({entry.key}, is_text);
      // Text has no column for the class of a key, which is of interest only where there is nothing else.
      if (is_text && std::get<std::string>(key[2]).empty()) key[2] = key[1];
      return key + cells_.of({entry.value}, is_text);
    };
    return table;
  }

 private:
  Cells cells_;
  ObjectIndex object_;
  bool is_map_;
  std::shared_ptr<std::vector<CollectionEntry>> entries_ = std::make_shared<std::vector<CollectionEntry>>();
};

/// The summary's keys for a null and a primitive value too.
Record summary_of(const Cells& cells, const Content& content) {
  const std::vector<TableColumn> columns = Cells::columns(false);
  Record summary;
  for (Value& cell : cells.of(content, false))
    summary.push_back({columns[summary.size()].key, std::move(cell)});
  return summary;
}

std::vector<std::string> heading_of(const Cells& cells, ObjectIndex object) {
  const Snapshot& heap = cells.values->heap();
  std::vector<std::string> lines{
      fmt::format("{}, {}", object_text(heap, object), readable(ByteCount{heap.bytes(object)}))};
  const std::optional<Text> text = cells.values->text(object, cells.most);
  if (const std::string brief = cells.values->brief(object, cells.most);
      !brief.empty() && heap.class_stood_for(object) == ClassId::none)
    lines.push_back(brief + (text && text->is_cut ? "; --length 0 shows all that the input has" : ""));
  return lines;
}

}  // namespace

Answer ask(Input& input, const ShowQuery& query) {
  const std::shared_ptr<const Snapshot> heap = input.snapshot(query.at, Identity::needed);
  const std::shared_ptr<const Values> values = values_of(input, heap);
  const auto cells_for = [&](std::size_t usual) {
    return Cells{values, query.text_length == 0 ? std::numeric_limits<std::size_t>::max()
                                                : query.text_length.value_or(usual)};
  };
  const Cells own = cells_for(own_text_length);
  const Cells others = cells_for(brief_text_length);
  const Content reached = follow_path(input, *values, query);
  const ObjectIndex object = reached.object;
  Record summary = summary_of(own, reached);
  if (object == no_object) {
    const std::string line = reached.primitive
                                 ? fmt::format("{} {}", reached.primitive_type, to_string(*reached.primitive))
                                 : "null";
    return {{.summary = summary, .lead = {line}}, input.caveats()};
  }

  const std::optional<CollectionFacts> collection = values->collections().info(object);
  const std::optional<Text> text = values->text(object, 0);
  const bool is_array = heap->class_of(object).is_array();
  summary.push_back({"address", heap->address(object)});
  summary.push_back({"bytes", ByteCount{heap->bytes(object)}});
  summary.push_back({"size", collection ? Value(Count{collection->size})
                             : is_array ? Value(Count{heap->length(object)})
                             : text     ? Value(Count{text->length})
                                        : Value()});
  std::vector<FieldValue> fields = fields_of(*values, object);
  Answer answer{field_table(others, fields, false), input.caveats()};
  if (!query.internals &&
      (collection || values->source().text(object, 0) || values->source().boxed(object))) {
    const std::shared_ptr<const Structures> structures = input.structures();
    std::erase_if(fields, [&](const FieldValue& field) { return (*structures)[field.declared_by].platform; });
  }
  std::vector<Table> tables{field_table(others, fields, true)};
  tables[0].lead = heading_of(own, object);
  if (collection || is_array) {
    const EntryTables entries(others, object, collection && collection->is_map, query.most_entries);
    summary.push_back({"fields", records_of(answer.table)});
    answer.table = entries.table(false);
    tables.push_back(entries.table(true));
    if (tables[1].row_count != 0) tables[0].notes = {""};
  }
  answer.table.summary = std::move(summary);
  answer.set_text(std::move(tables));
  answer.add(no_primitives_caveat(input, *values, "they are not shown"));
  answer.add(pointers_caveat(*heap));
  if (heap->origin(object).arrival == Arrival::unidentified) answer.add(unidentified_object_caveat());
  return answer;
}

}  // namespace heapreel
