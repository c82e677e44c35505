#include "analysis/sql/engine.h"

#include <fmt/format.h>

#include <deque>
#include <memory>

#include "analysis/sql/connection.h"
#include "tracing/format/errors.h"

namespace heapreel::sql {
namespace {

constexpr int steps_between_checks = 2000;
constexpr const char* read_only = "the heap is read-only: the statement must be a query, such as SELECT";

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

/// Refuses what `sqlite3_stmt_readonly` lets pass: opening files, and settings, which act as they are parsed.
int authorize(void* /*data*/, int action, const char* name, const char* /*detail*/, const char* /*database*/,
              const char* /*trigger*/) {
  const bool is_setting = action == SQLITE_PRAGMA && sqlite3_stricmp(name, "table_info") != 0;
  return action == SQLITE_ATTACH || is_setting ? SQLITE_DENY : SQLITE_OK;
}

class Connection {
 public:
  Connection(const Schema& schema, const std::function<void()>& check) : schema_(schema), check_(check) {
    sqlite3* handle = nullptr;
    const int status =
        sqlite3_open_v2(":memory:", &handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    require(status);
    for (const int option : {SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER})
      require(sqlite3_db_config(handle, option, 0, nullptr));
    require(sqlite3_set_authorizer(handle, authorize, nullptr));
    sqlite3_progress_handler(handle, steps_between_checks, make_check, this);
    for (const VirtualTable& table : schema.tables) require(add_table(handle, table, failure_));
    for (const Function& function : schema.functions) {
      require(sqlite3_create_function(
          handle, function.name.c_str(), function.arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
          &callees_.emplace_back(Callee{function, failure_}), call, nullptr, nullptr));
    }
  }

  Statement prepare_query(const std::string& text) {
    if (text.find('\0') != std::string::npos) throw UsageError("the statement has a NUL character in it");
    const char* rest = text.c_str();
    Statement statement = prepare_next(rest);
    if (!statement) throw UsageError("there is no statement: try SELECT * FROM objects");
    if (sqlite3_stmt_readonly(statement.get()) == 0 || sqlite3_column_count(statement.get()) == 0)
      throw UsageError(read_only);
    if (prepare_next(rest)) throw UsageError("there is more than one statement: ask one at a time");
    return statement;
  }

  /// False at the end.
  bool step(sqlite3_stmt* statement) {
    const int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) require(status);
    return status == SQLITE_ROW;
  }

 private:
  struct Callee {
    const Function& function;
    Failure& failure;
    std::vector<Cell> arguments;
  };

  static int make_check(void* data) {
    auto& self = *static_cast<Connection*>(data);
    return self.failure_.guard(self.check_);
  }

  static void call(sqlite3_context* context, int count, sqlite3_value** values) {
    Callee& callee = *static_cast<Callee*>(sqlite3_user_data(context));
    const int status = callee.failure.guard([&] {
      callee.arguments.clear();
      for (sqlite3_value* value : std::span(values, count)) callee.arguments.push_back(cell_of(value));
      set_result(context, callee.function.call(callee.arguments));
    });
    if (status != SQLITE_OK) sqlite3_result_error_code(context, status);
  }

  /// Null if only blanks and comments are left.
  Statement prepare_next(const char*& rest) {
    sqlite3_stmt* statement = nullptr;
    while (statement == nullptr && *rest != '\0')
      require(sqlite3_prepare_v2(handle_.get(), rest, -1, &statement, &rest));
    return {statement, sqlite3_finalize};
  }

  /// What there is instead of a name that SQLite does not know.
  std::string choices_for(std::string_view message) const {
    std::vector<std::string> names;
    for (const VirtualTable& table : schema_.tables) {
      std::vector<std::string> columns;
      for (const std::string& column : table.columns) columns.push_back(column.substr(0, column.find(' ')));
      // The cause of a syntax error is often OQL, or the keyword REFERENCES for `refs`.
      if (message.starts_with("no such table") || message.ends_with("syntax error"))
        names.push_back(table.name);
      if (message.starts_with("no such column"))
        names.push_back(fmt::format("{}({})", table.name, fmt::join(columns, ", ")));
    }
    for (const Function& function : schema_.functions) {
      if (message.starts_with("no such function") && (names.empty() || names.back() != function.name))
        names.push_back(function.name);
    }
    return names.empty() ? "" : fmt::format("; heapreel has {}", fmt::join(names, ", "));
  }

  void require(int status) const {
    if (status == SQLITE_OK) return;
    failure_.rethrow();
    if (status == SQLITE_NOMEM) throw std::bad_alloc();
    const std::string_view message = sqlite3_errmsg(handle_.get());
    if (status == SQLITE_AUTH || message.ends_with("may not be modified")) throw UsageError(read_only);
    if (status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_CANTOPEN)
      throw InputError(fmt::format("SQLite cannot write its temporary file: {}", message));
    throw UsageError(fmt::format("in the SQL: {}{}", message, choices_for(message)));
  }

  const Schema& schema_;
  const std::function<void()>& check_;
  Failure failure_;
  std::deque<Callee> callees_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace

Cell cell_of(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return std::int64_t{sqlite3_value_int64(value)};
    case SQLITE_FLOAT: return sqlite3_value_double(value);
    default: {
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return text == nullptr ? std::string_view() : std::string_view(text, sqlite3_value_bytes(value));
    }
  }
}

void set_result(sqlite3_context* context, const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    sqlite3_result_int64(context, *integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    sqlite3_result_double(context, *real);
  } else if (const auto* view = std::get_if<std::string_view>(&cell)) {
    sqlite3_result_text64(context, view->empty() ? "" : view->data(), view->size(), SQLITE_STATIC,
                          SQLITE_UTF8);
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    sqlite3_result_text64(context, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } else {
    sqlite3_result_null(context);
  }
}

std::vector<std::string> run(const Schema& schema, const std::string& statement,
                             const std::function<bool(std::span<const Cell>)>& take_row,
                             const std::function<void()>& check) {
  Connection connection(schema, check);
  const Statement query = connection.prepare_query(statement);
  std::vector<std::string> columns(sqlite3_column_count(query.get()));
  for (std::size_t column = 0; column < columns.size(); ++column)
    columns[column] = sqlite3_column_name(query.get(), static_cast<int>(column));
  std::vector<Cell> row(columns.size());
  while (connection.step(query.get())) {
    for (std::size_t column = 0; column < row.size(); ++column)
      row[column] = cell_of(sqlite3_column_value(query.get(), static_cast<int>(column)));
    if (!take_row(row)) break;
  }
  return columns;
}

}  // namespace heapreel::sql
