// One state of the heap, asked in SQL. docs/sql.md has the tables and the functions.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// The columns and rows are the statement's. Throws UsageError unless that is one valid query, and if the
/// rows take more than 2 GiB.
struct SqlQuery {
  std::string statement;
  std::optional<State> at;
  Descriptions descriptions = built_in_descriptions();
  std::size_t most_rows = 0;  ///< The statement is stopped there, with a caveat if it has more. 0 is all.
  /// Is asked every so often. If it says so, the query throws UsageError.
  std::function<bool()> should_stop;
};
Answer ask(Input& input, const SqlQuery& query);

}  // namespace heapreel
