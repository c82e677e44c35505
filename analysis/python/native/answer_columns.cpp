#include "analysis/python/native/answer_columns.h"

#include <algorithm>

#include "analysis/output/formats.h"
#include "analysis/output/readable.h"

namespace heapreel::python {
namespace {

Record record_of(const Amount& amount) {
  return {{"objects", Count{amount.objects}}, {"bytes", ByteCount{amount.bytes}}};
}

ArrowType type_of(const Value& value) {
  return value.match([](std::monostate) { return ArrowType::null; }, [](bool) { return ArrowType::boolean; },
                     [](double) { return ArrowType::real; }, [](Address) { return ArrowType::uint64; },
                     [](const std::string&) { return ArrowType::text; },
                     [](const List&) { return ArrowType::list; },
                     [](const Record&) { return ArrowType::record; },
                     [](const Amount&) { return ArrowType::record; }, [](auto) { return ArrowType::int64; });
}

ArrowType common_type(ArrowType one, ArrowType other) {
  if (one == ArrowType::null || one == other) return other;
  if (other == ArrowType::null) return one;
  const auto is_number = [](ArrowType type) { return type == ArrowType::int64 || type == ArrowType::real; };
  return is_number(one) && is_number(other) ? ArrowType::real : ArrowType::text;
}

/// Gives the column a type that can hold `value` too.
void widen(ColumnBuilder& column, const Value& value) {
  column.type = common_type(column.type, type_of(value));
  if (column.type == ArrowType::text) {
    column.children.clear();
  } else if (const auto* amount = std::get_if<Amount>(&value)) {
    widen(column, record_of(*amount));
  } else if (const auto* list = std::get_if<List>(&value)) {
    if (column.children.empty()) column.children.emplace_back("item");
    for (const Value& entry : *list) widen(column.children.front(), entry);
  } else if (const auto* record = std::get_if<Record>(&value)) {
    for (const Member& member : *record) {
      const auto field = std::ranges::find(column.children, member.key, &ColumnBuilder::name);
      widen(field == column.children.end() ? column.children.emplace_back(member.key) : *field, member.value);
    }
  }
}

void store(ColumnBuilder& column, const Value& value) {
  if (std::holds_alternative<std::monostate>(value)) return column.add(std::nullopt);
  if (column.type == ArrowType::text && type_of(value) != ArrowType::text) {
    const std::string text = std::holds_alternative<Address>(value) ? readable(value) : to_json(value);
    return column.add(std::string_view(text));
  }
  const auto add_integer = [&](auto number) {
    if (column.type == ArrowType::real) return column.add(static_cast<double>(number));
    column.add(static_cast<std::uint64_t>(number));
  };
  value.match([](std::monostate) {}, [&](bool flag) { column.add(flag); },
              [&](double number) { column.add(number); }, [&](std::uint64_t number) { add_integer(number); },
              [&](const std::string& text) { column.add(std::string_view(text)); },
              [&](const Amount& amount) { store(column, record_of(amount)); },
              [&](const List& list) {
                for (const Value& entry : list) store(column.children.front(), entry);
                column.add_nested();
              },
              [&](const Record& record) {
                for (ColumnBuilder& field : column.children) {
                  const auto member = std::ranges::find(record, field.name, &Member::key);
                  member == record.end() ? field.add(std::nullopt) : store(field, member->value);
                }
                column.add_nested();
              },
              [&](auto quantity) { add_integer(raw(quantity)); });
}

std::vector<ColumnBuilder> builders_for(const std::vector<TableColumn>& columns) {
  std::vector<ColumnBuilder> builders;
  for (const TableColumn& column : columns) {
    switch (column.kind) {
      case TableColumn::Kind::single: builders.emplace_back(column.key); break;
      case TableColumn::Kind::amount:
        for (const char* part : {"_objects", "_bytes"})
          builders.emplace_back(column.key + part, ArrowType::int64);
        break;
      case TableColumn::Kind::labels:
        for (const std::string& part : column.parts) builders.emplace_back(part, ArrowType::text);
        break;
    }
  }
  return builders;
}

/// Calls `visit` with each of the row's cells, and the builder that `builders_for` made for it.
void visit_cells(const Table& table, const Row& row, std::vector<ColumnBuilder>& builders,
                 void (*visit)(ColumnBuilder&, const Value&)) {
  std::size_t next = 0;
  const auto visit_next = [&](const Value& cell) { visit(builders.at(next++), cell); };
  for (std::size_t index = 0; index < row.size(); ++index) {
    switch (table.columns[index].kind) {
      case TableColumn::Kind::single: visit_next(row[index]); break;
      case TableColumn::Kind::amount:
        visit_next(objects_in(row[index]));
        visit_next(bytes_in(row[index]));
        break;
      case TableColumn::Kind::labels: std::ranges::for_each(std::get<List>(row[index]), visit_next); break;
    }
  }
}

Table summary_as_one_row(const Record& summary) {
  Table table;
  Row row;
  for (const Member& member : summary) {
    const bool is_amount = std::holds_alternative<Amount>(member.value);
    table.columns.push_back(is_amount ? amount_column(member.key) : TableColumn{member.key});
    row.push_back(member.value);
  }
  table.set_rows({row});
  return table;
}

}  // namespace

Batch columns_of(const Table& table, std::size_t rows, const std::function<void()>& check) {
  if (table.columns.empty() && !table.summary.empty())
    return columns_of(summary_as_one_row(table.summary), 1, check);
  std::vector<ColumnBuilder> builders = builders_for(table.columns);
  for (const auto pass : {widen, store}) {
    for (std::size_t index = 0; index < std::min(rows, table.row_count); ++index) {
      check();
      visit_cells(table, table.row(index), builders, pass);
    }
  }
  Batch batch;
  for (ColumnBuilder& builder : builders) batch.push_back(builder.take());
  return batch;
}

}  // namespace heapreel::python
