#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "analysis/output/formats.h"
#include "analysis/output/readable.h"
#include "analysis/output/terminal.h"

namespace heapreel {
namespace {

/// Columns are as wide as these first rows need, so that a long table starts at once.
constexpr std::size_t measured_rows = 2000;
/// One very long name pushes its own row out of line, not every row.
constexpr std::size_t widest_column = 72;

struct Cell {
  std::string text;
  bool is_number = false;
};
using Line = std::vector<Cell>;

struct ColumnLayout {
  std::size_t width = 0;
  bool to_the_right = false;
};

std::string heading(std::string key) {
  if (key.ends_with("_ns")) key.resize(key.size() - 3);
  std::ranges::replace(key, '_', ' ');
  return key;
}

Cell cell(const Value& value) {
  const bool is_number =
      value.match([](std::monostate) { return false; }, [](bool) { return false; },
                  [](const std::string&) { return false; }, [](const List&) { return false; },
                  [](const Record&) { return false; }, [](const auto&) { return true; });
  return {printable(readable(value)), is_number};
}

/// The columns to show. Labels come last, since names are long and uneven.
std::vector<std::size_t> shown_columns(const std::vector<TableColumn>& columns) {
  std::vector<std::size_t> shown;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].in_text != TableColumn::InText::hidden) shown.push_back(index);
  }
  std::stable_partition(shown.begin(), shown.end(),
                        [&](auto index) { return columns[index].kind != TableColumn::Kind::labels; });
  return shown;
}

bool has_two_cells(const TableColumn& column) {
  return column.kind == TableColumn::Kind::amount && column.in_text == TableColumn::InText::shown;
}

void add_headings(const TableColumn& column, Line& line) {
  if (column.kind != TableColumn::Kind::labels) line.push_back({heading(column.key)});
  for (const std::string& part : column.parts) line.push_back({heading(part)});
  if (has_two_cells(column)) line.push_back({"bytes"});
}

void add_cells(const TableColumn& column, const Value& value, Line& line) {
  switch (column.kind) {
    case TableColumn::Kind::single: line.push_back(cell(value)); break;
    case TableColumn::Kind::amount:
      if (has_two_cells(column)) line.push_back(cell(objects_in(value)));
      line.push_back(cell(bytes_in(value)));
      break;
    case TableColumn::Kind::labels:
      for (const Value& label : std::get<List>(value)) line.push_back(cell(label));
      break;
  }
}

void measure(const Line& line, std::vector<ColumnLayout>& layout) {
  layout.resize(std::max(layout.size(), line.size()));
  for (std::size_t index = 0; index < line.size(); ++index) {
    layout[index].width =
        std::max(layout[index].width, std::min(display_width(line[index].text), widest_column));
    layout[index].to_the_right |= line[index].is_number;
  }
}

std::string aligned(const Line& line, const std::vector<ColumnLayout>& layout) {
  std::string text;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const auto [width, to_the_right] = layout[index];
    const std::size_t padding = width - std::min(width, display_width(line[index].text));
    text.append(to_the_right ? padding : 0, ' ')
        .append(line[index].text)
        .append(to_the_right ? 2 : padding + 2, ' ');
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

void write_rows(const Table& table, std::size_t rows, bool colour, std::ostream& out) {
  const std::vector<std::size_t> shown = shown_columns(table.columns);
  const auto line_of = [&](std::size_t index) {
    const Row row = table.row(index);
    Line line;
    for (const std::size_t column : shown) add_cells(table.columns[column], row[column], line);
    return line;
  };
  Line headings;
  for (const std::size_t column : shown) add_headings(table.columns[column], headings);

  std::vector<ColumnLayout> layout;
  measure(headings, layout);
  for (std::size_t index = 0; index < std::min(rows, measured_rows); ++index) measure(line_of(index), layout);
  out << bold(aligned(headings, layout), colour) << '\n';
  for (std::size_t index = 0; index < rows && out; ++index) out << aligned(line_of(index), layout) << '\n';
}

void write_summary(const Record& summary, std::ostream& out) {
  std::vector<Line> lines;
  std::vector<ColumnLayout> layout;
  for (const auto& [key, value] : summary) {
    if (std::holds_alternative<std::monostate>(value)) continue;
    const std::string text = cell(value).text;
    measure(lines.emplace_back(Line{{heading(key)}, {text.empty() ? "none" : text}}), layout);
  }
  for (const Line& line : lines) out << aligned(line, layout) << '\n';
}

}  // namespace

void write_text(const Table& table, std::size_t rows, bool colour, std::ostream& out) {
  if (table.lead.empty()) write_summary(table.summary, out);
  for (const std::string& line : table.lead) out << printable(line) << '\n';
  if (rows > 0) {
    if (!table.lead.empty() || !table.summary.empty()) out << '\n';
    write_rows(table, rows, colour, out);
  }
  if (rows < table.row_count) {
    out << fmt::format("... and {} left out (-n 0 shows all)\n", counted(table.row_count - rows, "row"));
  }
  for (const std::string& line : table.notes) out << printable(line) << '\n';
}

}  // namespace heapreel
