#include "analysis/query/answer.h"

namespace heapreel {
namespace {

/// Whether the format writes the table's summary as a JSON object.
bool writes_object(const Table& table, Format format) {
  if (table.summary.empty()) return false;
  return format == Format::json || (format == Format::jsonl && table.columns.empty());
}

}  // namespace

Caveats write_answer(const Answer& answer, const Rendering& rendering, std::ostream& out) {
  const bool is_text = rendering.format == Format::text;
  std::vector<Table> tables =
      is_text && answer.as_text ? answer.as_text(rendering.limit) : std::vector{answer.table};
  Table& last = tables.back();
  if (writes_object(last, rendering.format)) last.summary.push_back({"caveats", records_of(answer.caveats)});
  Caveats untold;
  for (const Caveat& caveat : answer.caveats) {
    if (is_text && caveat.kind == CaveatKind::estimate) {
      last.notes.push_back("Note: " + caveat.text + ".");
    } else {
      untold.push_back(caveat);
    }
  }
  for (const Table& table : tables) write_table(table, rendering, out);
  return untold;
}

}  // namespace heapreel
