#include <ostream>

#include "analysis/output/formats.h"
#include "analysis/output/readable.h"

namespace heapreel {
namespace {

using Fields = std::vector<std::string>;

std::string text_field(const std::string& raw_text) {
  // A spreadsheet runs a formula, quoted or not.
  std::string text = inert_cell(raw_text);
  // Some locales' spreadsheets split at semicolons.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted += '"';
}

std::string field(const Value& value) {
  return value.match([](std::monostate) { return std::string(); },
                     [](const std::string& text) { return text_field(text); },
                     [](Address address) { return readable(address); },
                     [&](const auto& /*other*/) {
                       const std::string json = to_json(value);
                       return json[0] == '[' || json[0] == '{' ? text_field(json) : json;
                     });
}

void write_line(const Fields& fields, std::ostream& out) {
  for (const std::string& entry : fields) out << (&entry == fields.data() ? "" : ",") << entry;
  out << '\n';
}

Fields headings(const std::vector<TableColumn>& columns) {
  Fields fields;
  for (const TableColumn& column : columns) {
    switch (column.kind) {
      case TableColumn::Kind::single: fields.push_back(text_field(column.key)); break;
      case TableColumn::Kind::amount:
        for (const char* part : {"_objects", "_bytes"}) fields.push_back(text_field(column.key + part));
        break;
      case TableColumn::Kind::labels:
        for (const std::string& part : column.parts) fields.push_back(text_field(part));
        break;
    }
  }
  return fields;
}

Fields fields_of(const std::vector<TableColumn>& columns, const Row& row) {
  Fields fields;
  for (std::size_t index = 0; index < row.size(); ++index) {
    switch (columns[index].kind) {
      case TableColumn::Kind::single: fields.push_back(field(row[index])); break;
      case TableColumn::Kind::amount:
        fields.push_back(field(objects_in(row[index])));
        fields.push_back(field(bytes_in(row[index])));
        break;
      case TableColumn::Kind::labels:
        for (const Value& label : std::get<List>(row[index])) fields.push_back(field(label));
        break;
    }
  }
  return fields;
}

void write_summary_rows(const Record& summary, std::ostream& out) {
  std::vector<TableColumn> columns;
  Row row;
  for (const auto& [key, value] : summary) {
    columns.push_back(std::holds_alternative<Amount>(value) ? amount_column(key) : TableColumn{key});
    row.push_back(value);
  }
  write_line(headings(columns), out);
  write_line(fields_of(columns, row), out);
}

}  // namespace

void write_csv(const Table& table, std::size_t rows, std::ostream& out) {
  if (table.columns.empty()) return write_summary_rows(table.summary, out);
  write_line(headings(table.columns), out);
  for (std::size_t index = 0; index < rows && out; ++index) {
    write_line(fields_of(table.columns, table.row(index)), out);
  }
}

}  // namespace heapreel
