#include "analysis/output/table.h"

#include <algorithm>
#include <memory>

#include "analysis/output/formats.h"

namespace heapreel {

void Table::set_rows(std::vector<Row> rows) {
  row_count = rows.size();
  row = [all = std::make_shared<const std::vector<Row>>(std::move(rows))](std::size_t index) {
    return (*all)[index];
  };
}

Record record_of(const Table& table, std::size_t row) {
  Record record;
  for (Value& value : table.row(row)) record.push_back({table.columns[record.size()].key, std::move(value)});
  return record;
}

List records_of(const Table& table) {
  List records;
  for (std::size_t row = 0; row < table.row_count; ++row) records.emplace_back(record_of(table, row));
  return records;
}

const std::vector<std::string>& format_names() {
  static const std::vector<std::string> names{"text", "json", "jsonl", "csv"};
  return names;
}

std::optional<Format> format_named(std::string_view name) {
  const auto found = std::ranges::find(format_names(), name);
  if (found == format_names().end()) return std::nullopt;
  return static_cast<Format>(found - format_names().begin());
}

void write_table(const Table& table, const Rendering& rendering, std::ostream& out) {
  const std::size_t limit =
      rendering.limit.value_or(rendering.format == Format::text ? table.default_limit : 0);
  const std::size_t rows = limit == 0 ? table.row_count : std::min(limit, table.row_count);
  switch (rendering.format) {
    case Format::text: return write_text(table, rows, rendering.colour, out);
    case Format::json: return write_json(table, rows, out);
    case Format::jsonl: return write_json_lines(table, rows, out);
    case Format::csv: return write_csv(table, rows, out);
  }
}

}  // namespace heapreel
