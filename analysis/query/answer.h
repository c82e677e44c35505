// What every query returns. A query is a struct of typed options and an overload of `ask`:
//
//   struct CountQuery {
//     std::optional<State> at;
//   };
//
//   Answer ask(Input& input, const CountQuery& query) {
//     const ObjectIndex objects = input.load(query.at, Identity::unused)->snapshot().size();
//     return {{.summary = {{"objects", Count{objects}}}}, input.caveats()};
//   }
//
// A query never prints, and does not know who asks or in which format. It throws UsageError or InputError.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/output/table.h"
#include "analysis/query/caveats.h"

namespace heapreel {

/// Owns all that its rows are made from, so it stays good after its Input has gone.
struct Answer {
  /// The answer's one schema, for JSON, CSV, the report and programs alike.
  Table table;
  /// Those of the input, then the query's own.
  Caveats caveats;
  /// Set where people read the answer better in another layout than `table`'s. `limit` is the most entries
  /// that the reader asked for, if any; 0 means all.
  std::function<std::vector<Table>(std::optional<std::size_t> limit)> as_text;
  /// The answer is one that `--check` fails on, such as a leak.
  bool found_problem = false;

  /// For a layout that is the same under any limit.
  void set_text(std::vector<Table> tables) {
    as_text = [all = std::move(tables)](std::optional<std::size_t> /*limit*/) { return all; };
  }
  void add(std::optional<Caveat> caveat) {
    if (caveat) caveats.push_back(std::move(*caveat));
  }
};

/// Gives the table one row for each of `items`, which it keeps. A row is made when it is read.
template <typename Item, typename MakeRow>
void set_rows(Table& table, std::vector<Item> items, MakeRow make_row) {
  table.row_count = items.size();
  table.row = [all = std::make_shared<const std::vector<Item>>(std::move(items)),
               make_row](std::size_t index) { return make_row((*all)[index]); };
}

/// Where JSON is an object, it has the caveats under `caveats`. Text ends with a note for each estimate.
/// Returns the caveats that a reader has not been told of in words, for the caller to show elsewhere.
Caveats write_answer(const Answer& answer, const Rendering& rendering, std::ostream& out);

}  // namespace heapreel
