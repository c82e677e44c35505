// An answer, ready to be written as text, JSON, JSON Lines or CSV.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/output/value.h"

namespace heapreel {

struct TableColumn {
  enum class Kind : std::uint8_t {
    single,
    amount,  ///< Holds Amounts, or nothing. Text and CSV give objects and bytes a column each.
    labels,  ///< Holds Lists with one entry for each of `parts`, which text and CSV give a column each.
  };
  enum class InText : std::uint8_t { shown, hidden, bytes_only };

  std::string key;  ///< In JSON and CSV. Text drops a final `_ns`, and has spaces for underscores.
  Kind kind = Kind::single;
  InText in_text = InText::shown;
  std::vector<std::string> parts;
};

inline TableColumn amount_column(std::string key, TableColumn::InText in_text = TableColumn::InText::shown) {
  return {std::move(key), TableColumn::Kind::amount, in_text};
}
inline TableColumn labels_column(std::string key, std::vector<std::string> parts) {
  return {std::move(key), TableColumn::Kind::labels, TableColumn::InText::shown, std::move(parts)};
}
inline TableColumn hidden_column(std::string key) {
  return {std::move(key), TableColumn::Kind::single, TableColumn::InText::hidden};
}

/// The two parts of a value in a column of amounts.
inline Value objects_in(const Value& amount) {
  return std::holds_alternative<Amount>(amount) ? Value(Count{std::get<Amount>(amount).objects}) : Value();
}
inline Value bytes_in(const Value& amount) {
  return std::holds_alternative<Amount>(amount) ? Value(ByteCount{std::get<Amount>(amount).bytes}) : Value();
}

/// One value for each column.
using Row = std::vector<Value>;

/// Has a summary, rows, or both. JSON is the summary with the rows under `rows_key`, or the rows alone where
/// there is no summary. JSON Lines and CSV are the rows, or the summary as one row where there are no
/// columns.
struct Table {
  Record summary;
  std::string rows_key = "rows";
  std::vector<TableColumn> columns;
  std::size_t row_count = 0;
  /// Makes a row when it is written, so that a long answer streams. May be asked for a row twice.
  std::function<Row(std::size_t)> row;

  // For text alone.
  std::vector<std::string> lead;   ///< Lines that stand above the rows, in place of the summary.
  std::vector<std::string> notes;  ///< Lines below the rows.
  std::size_t default_limit = 20;

  void set_rows(std::vector<Row> rows);
};

/// One row, with its columns' keys.
Record record_of(const Table& table, std::size_t row);
/// A table's rows, to stand in another's summary.
List records_of(const Table& table);

enum class Format : std::uint8_t { text, json, jsonl, csv };

/// `text`, `json`, `jsonl` and `csv`, in the order of Format.
const std::vector<std::string>& format_names();
std::optional<Format> format_named(std::string_view name);

struct Rendering {
  Format format = Format::text;
  std::optional<std::size_t> limit;  ///< Of rows; 0 is none. Without it, only text has a limit.
  bool colour = false;
};

/// Strings never reach `out` with a control character in them, nor as a spreadsheet's formula.
void write_table(const Table& table, const Rendering& rendering, std::ostream& out);

}  // namespace heapreel
