// A VirtualTable as one of SQLite's eponymous virtual tables, which exist without being created.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/sql/connection.h"

namespace heapreel::sql {
namespace {

/// The plan's number is that of a lookup, or this.
constexpr int whole_table = -1;

struct Source {
  const VirtualTable& table;
  Failure& failure;
};

struct OpenTable : sqlite3_vtab {
  Source source;
};

struct Cursor : sqlite3_vtab_cursor {
  /// Goes on until it stands at a row, or at the end.
  void settle() {
    while (row >= rows.count && items.first < items.last) {
      item = items.listed == nullptr ? items.first : items.listed[items.first];
      ++items.first;
      rows = source.table.rows_of(item);
      row = 0;
    }
  }

  Source source;
  Items items;  ///< Those that are still to come.
  std::uint32_t item = 0;
  ItemRows rows;
  std::size_t row = 0;
};

const Source& source_of(sqlite3_vtab* table) { return static_cast<OpenTable*>(table)->source; }
Cursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

int connect(sqlite3* connection, void* data, int /*count*/, const char* const* /*arguments*/,
            sqlite3_vtab** opened, char** /*error*/) {
  const Source& source = *static_cast<const Source*>(data);
  return source.failure.guard([&] {
    const std::string declaration = fmt::format("CREATE TABLE x ({})", fmt::join(source.table.columns, ", "));
    if (sqlite3_declare_vtab(connection, declaration.c_str()) != SQLITE_OK)
      throw std::logic_error(fmt::format("SQLite refuses the table {}", source.table.name));
    *opened = new OpenTable{{}, source};
  });
}

int choose_plan(sqlite3_vtab* opened, sqlite3_index_info* info) {
  const VirtualTable& table = source_of(opened).table;
  info->idxNum = whole_table;
  double rows = table.items + 1.0;
  int chosen = 0;
  for (int index = 0; index < info->nConstraint; ++index) {
    const auto& constraint = info->aConstraint[index];
    const auto lookup = std::ranges::find(table.lookups, constraint.iColumn, &Lookup::column);
    if (constraint.usable == 0 || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ ||
        lookup == table.lookups.end() ||
        sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") != 0 || lookup->rows >= rows)
      continue;
    rows = lookup->rows;
    chosen = index;
    info->idxNum = static_cast<int>(lookup - table.lookups.begin());
  }
  if (info->idxNum != whole_table) info->aConstraintUsage[chosen].argvIndex = 1;
  info->estimatedCost = rows;
  info->estimatedRows = static_cast<sqlite3_int64>(rows);
  return SQLITE_OK;
}

int open_cursor(sqlite3_vtab* table, sqlite3_vtab_cursor** opened) {
  return source_of(table).failure.guard([&] { *opened = new Cursor{{}, source_of(table)}; });
}

/// The value is converted as SQLite does before it compares one with a column of that type.
Items look_up(const VirtualTable& table, const Lookup& lookup, sqlite3_value* value) {
  if (sqlite3_value_type(value) == SQLITE_NULL) return {};
  if (table.columns[lookup.column].ends_with(" TEXT"))
    return lookup.find(std::string_view(reinterpret_cast<const char*>(sqlite3_value_text(value))));
  sqlite3_value_numeric_type(value);
  return lookup.find(std::int64_t{sqlite3_value_int64(value)});
}

int start(sqlite3_vtab_cursor* opened, int plan, const char* /*text*/, int /*count*/,
          sqlite3_value** values) {
  Cursor& cursor = cursor_of(opened);
  const VirtualTable& table = cursor.source.table;
  return cursor.source.failure.guard([&] {
    cursor.rows = {};
    cursor.items =
        plan == whole_table ? Items{0, table.items} : look_up(table, table.lookups[plan], values[0]);
    cursor.settle();
  });
}

int advance(sqlite3_vtab_cursor* opened) {
  Cursor& cursor = cursor_of(opened);
  ++cursor.row;
  return cursor.source.failure.guard([&] { cursor.settle(); });
}

int read_cell(sqlite3_vtab_cursor* opened, sqlite3_context* context, int column) {
  const Cursor& cursor = cursor_of(opened);
  return cursor.source.failure.guard([&] { set_result(context, cursor.rows.cell(cursor.row, column)); });
}

sqlite3_module make_module() noexcept {
  sqlite3_module module{};
  module.xConnect = connect;
  module.xBestIndex = choose_plan;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<OpenTable*>(table);
    return SQLITE_OK;
  };
  module.xOpen = open_cursor;
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete &cursor_of(cursor);
    return SQLITE_OK;
  };
  module.xFilter = start;
  module.xNext = advance;
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return int{cursor_of(cursor).row >= cursor_of(cursor).rows.count};
  };
  module.xColumn = read_cell;
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = static_cast<sqlite3_int64>(cursor_of(cursor).row << 32 | cursor_of(cursor).item);
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

int add_table(sqlite3* connection, const VirtualTable& table, Failure& failure) {
  static const sqlite3_module module = make_module();
  return sqlite3_create_module_v2(connection, table.name.c_str(), &module, new Source{table, failure},
                                  [](void* source) { delete static_cast<Source*>(source); });
}

}  // namespace heapreel::sql
