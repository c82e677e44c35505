#include "analysis/query/sql_query.h"

#include <fmt/core.h>

#include <deque>
#include <set>

#include "analysis/output/readable.h"
#include "analysis/query/input_values.h"
#include "analysis/query/value_cells.h"
#include "analysis/sql/heap_schema.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_result_bytes = std::size_t{2} << 30;

/// A statement's rows, in less memory than Values take.
class Result {
 public:
  std::size_t size() const { return rows_; }

  void add(std::span<const sql::Cell> row) {
    width_ = row.size();
    ++rows_;
    for (const sql::Cell& cell : row) cells_.push_back(keep(cell));
    if (cells_.size() * sizeof(Kept) + text_.size() > most_result_bytes)
      throw UsageError("the statement's rows take more than the limit of 2 GiB: add LIMIT, or ask for less");
  }

  /// Text rounds a real number in a Value, so for text it becomes a string.
  Row row(std::size_t index, bool is_text) const {
    Row values(width_);
    for (std::size_t column = 0; column < width_; ++column) {
      const Kept& cell = cells_[index * width_ + column];
      if (const auto* text = std::get_if<TextPlace>(&cell))
        values[column] = std::string(text_.begin() + text->start, text_.begin() + text->start + text->bytes);
      if (const auto* integer = std::get_if<std::int64_t>(&cell)) values[column] = value_of(*integer);
      if (const auto* real = std::get_if<double>(&cell))
        values[column] = is_text ? Value(to_string(Scalar(*real))) : value_of(*real);
    }
    return values;
  }

 private:
  struct TextPlace {
    std::uint32_t start;
    std::uint32_t bytes;
  };
  using Kept = std::variant<std::monostate, std::int64_t, double, TextPlace>;

  Kept keep(const sql::Cell& cell) {
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) return *integer;
    if (const auto* real = std::get_if<double>(&cell)) return *real;
    const auto* text = std::get_if<std::string_view>(&cell);
    if (text == nullptr) return {};
    const TextPlace place{static_cast<std::uint32_t>(text_.size()), static_cast<std::uint32_t>(text->size())};
    text_.insert(text_.end(), text->begin(), text->end());
    return place;
  }

  std::size_t rows_ = 0;
  std::size_t width_ = 0;
  std::deque<Kept> cells_;
  std::deque<char> text_;
};

/// JSON needs distinct keys, so the second `id` is `id:2`.
std::vector<TableColumn> columns_named(const std::vector<std::string>& names) {
  std::vector<TableColumn> columns;
  std::set<std::string> taken;
  for (const std::string& name : names) {
    std::string key = name;
    for (int number = 2; !taken.insert(key).second; ++number) key = fmt::format("{}:{}", name, number);
    columns.push_back({key});
  }
  return columns;
}

}  // namespace

Answer ask(Input& input, const SqlQuery& query) {
  const std::shared_ptr<LoadedState> state = input.load(query.at, Identity::needed);
  const std::shared_ptr<const Structures> structures = input.structures(query.descriptions);
  std::shared_ptr<const Values> values;
  sql::HeapAccess access{state->snapshot(),
                         [&]() -> const Values& {
                           if (!values) values = values_of(input, state->shared_snapshot());
                           return *values;
                         },
                         [&]() -> const std::vector<Reach>& { return state->reach(); },
                         [&]() -> const Dominators& { return state->dominators(); },
                         [&]() -> Holders& { return state->holders(structures); }};
  const auto result = std::make_shared<Result>();
  bool has_more = false;
  const auto take_row = [&](std::span<const sql::Cell> row) {
    has_more = query.most_rows != 0 && result->size() == query.most_rows;
    if (!has_more) result->add(row);
    return !has_more;
  };
  const auto check = [&] {
    if (query.should_stop && query.should_stop()) throw UsageError("the statement was stopped");
  };
  const std::vector<std::string> names =
      sql::run({sql::heap_tables(access), sql::heap_functions(access)}, query.statement, take_row, check);

  Table table{.columns = columns_named(names),
              .row_count = result->size(),
              .row = [result](std::size_t index) { return result->row(index, false); },
              .default_limit = 0};
  Answer answer{table, input.caveats()};
  table.row = [result](std::size_t index) { return result->row(index, true); };
  if (result->size() == 0) table.notes = {"No rows."};
  answer.set_text({table});
  if (has_more) {
    answer.add(Caveat{CaveatKind::left_out, fmt::format("the statement has more than the {} shown",
                                                        counted(result->size(), "row"))});
  }
  for (const auto& [path, is_found] : access.paths_found) {
    if (!is_found)
      answer.add(
          Caveat{CaveatKind::no_match, fmt::format("the path '{}' led nowhere from any object", path)});
  }
  if (values) answer.add(no_primitives_caveat(input, *values, "the values that it lacks read as NULL"));
  answer.add(pointers_caveat(state->snapshot()));
  return answer;
}

}  // namespace heapreel
