// What the callbacks of one SQLite connection share.
#pragma once

#include <sqlite3.h>

#include <exception>

#include "analysis/sql/engine.h"

namespace heapreel::sql {

/// An exception must not pass through SQLite, so it waits here until SQLite has returned.
class Failure {
 public:
  /// Returns SQLite's status for how `work` ended.
  template <typename Work>
  int guard(const Work& work) noexcept {
    try {
      work();
      return SQLITE_OK;
    } catch (...) {
      if (!thrown_) thrown_ = std::current_exception();
      return SQLITE_ERROR;
    }
  }

  void rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  std::exception_ptr thrown_;
};

/// A blob reads as text. The view ends with the value.
Cell cell_of(sqlite3_value* value);
void set_result(sqlite3_context* context, const Cell& cell);

/// The table and the failure must outlive the connection. Returns SQLite's status.
int add_table(sqlite3* connection, const VirtualTable& table, Failure& failure);

}  // namespace heapreel::sql
