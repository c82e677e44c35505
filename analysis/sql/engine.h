// Runs one read-only SQLite statement over tables and functions that are computed as it asks for them. It
// knows nothing of heaps. One thread at a time may use it.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace heapreel::sql {

/// The empty value is NULL. A view is of text that outlives the statement, or for an argument, the call.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string_view, std::string>;

inline Cell integer(std::integral auto number) { return static_cast<std::int64_t>(number); }

/// A table is a list of numbered items, such as objects, each of which has any number of rows.
struct Items {
  std::uint32_t first = 0;
  std::uint32_t last = 0;                 ///< One past the end.
  const std::uint32_t* listed = nullptr;  ///< If set, the items are `listed[first]` and so on.
};

struct ItemRows {
  std::size_t count = 0;
  std::function<Cell(std::size_t row, int column)> cell;
};

/// A way to find the rows in which a column equals a value, without reading them all.
struct Lookup {
  int column = 0;
  double rows = 1;  ///< About how many it finds, for SQLite's planner.
  /// May give too many items, since SQLite compares again. The value is an integer or a view.
  std::function<Items(const Cell& value)> find;
};

struct VirtualTable {
  std::string name;
  std::vector<std::string> columns;  ///< `id INT`, `name TEXT`, or a name alone for any type.
  std::uint32_t items = 0;
  std::function<ItemRows(std::uint32_t item)> rows_of;
  std::vector<Lookup> lookups;
};

struct Function {
  std::string name;
  int arguments = 1;
  std::function<Cell(std::span<const Cell>)> call;
};

struct Schema {
  std::vector<VirtualTable> tables;
  std::vector<Function> functions;
};

/// Gives `take_row` each row, whose views end with the call, until it returns false. Returns the names of the
/// columns. `check` is called every so often. Throws UsageError unless `statement` is one valid query, and
/// whatever the tables, the functions and the two callbacks throw.
std::vector<std::string> run(const Schema& schema, const std::string& statement,
                             const std::function<bool(std::span<const Cell>)>& take_row,
                             const std::function<void()>& check);

}  // namespace heapreel::sql
