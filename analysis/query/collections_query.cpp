#include <fmt/core.h>

#include "analysis/diff/collections.h"
#include "analysis/query/light_trace.h"
#include "analysis/query/trace_query.h"

namespace heapreel {
namespace {

Row collection_row(std::uint64_t number, const CollectionInfo& info, const CollectionTotals& totals) {
  return {number,
          std::string(name_of(info.kind)),
          info.cause,
          Nanoseconds{info.start_ns},
          Nanoseconds{info.pause_ns},
          Nanoseconds{info.recorder_ns},
          info.requested_by_recorder,
          totals.allocated,
          totals.moved,
          totals.promoted,
          totals.died,
          totals.unidentified,
          totals.before,
          totals.after,
          ByteCount{totals.filler_bytes_before},
          ByteCount{totals.filler_bytes_after}};
}

Row skipped_row(const SkippedCollection& pause, std::size_t columns) {
  Row row{Value(),
          std::string(name_of(pause.kind)),
          Value(),
          Nanoseconds{pause.start_ns},
          Nanoseconds{pause.pause_ns},
          Nanoseconds{pause.recorder_ns},
          pause.phase.requested_by_recorder};
  row.resize(columns);
  return row;
}

/// `table` has a row for each state.
void add_cycles(Table& table, const Recording& recording) {
  std::vector<Row> rows;
  const auto add = [&](Row row, const CyclePhase& phase) {
    const Value cycle = phase.cycle == 0 ? Value() : Value(std::uint64_t{phase.cycle});
    row.insert(row.begin() + 1, {cycle, unless_empty(phase.name)});
    rows.push_back(std::move(row));
  };
  for (std::size_t index = 0; index < table.row_count; ++index) {
    const CollectionInfo& info = recording.collections()[index];
    for (const SkippedCollection& pause : info.skipped)
      add(skipped_row(pause, table.columns.size()), pause.phase);
    add(table.row(index), info.phase);
  }
  table.columns.insert(table.columns.begin() + 1, {{"cycle"}, {"phase"}});
  table.set_rows(std::move(rows));
}

}  // namespace

Answer ask(Input& input, const CollectionsQuery& query) {
  const Recording& recording = input.recording();
  const auto totals =
      input.kept("", [&] { return collection_totals(input.replay(), input.progress("replaying")); });

  constexpr auto bytes = TableColumn::InText::bytes_only;
  Table table{.columns = {{"index"},
                          {"kind"},
                          {"cause"},
                          {"start_ns"},
                          {"pause_ns"},
                          {"recorder_ns"},
                          hidden_column("requested_by_recorder"),
                          amount_column("allocated", bytes),
                          amount_column("moved", bytes),
                          amount_column("promoted", bytes),
                          amount_column("died", bytes),
                          amount_column("unidentified", TableColumn::InText::hidden),
                          amount_column("before", bytes),
                          amount_column("after", bytes),
                          hidden_column("filler_bytes_before"),
                          hidden_column("filler_bytes_after")},
              .row_count = totals->size(),
              .row =
                  [recording, totals](std::size_t index) {
                    return collection_row(recording.number_of(static_cast<GcIndex>(index)),
                                          recording.collections()[index], (*totals)[index]);
                  },
              .default_limit = 100};
  if (totals->empty()) table.notes.emplace_back("The trace holds no collection.");
  Amount unidentified;
  for (std::uint32_t index = 0; index < totals->size(); ++index) {
    unidentified += (*totals)[index].unidentified;
    if (recording.collections()[index].requested_by_recorder)
      table.notes.push_back(
          fmt::format("heapreel asked for collection {}.", recording.number_of(GcIndex{index})));
  }
  if (query.with_cycles && recording.run().concurrent) add_cycles(table, recording);
  Answer answer{std::move(table), input.caveats()};
  answer.add(light_caveat(
      recording,
      "a state's figures cover all since the previous one, and count only survivors as allocated"));
  answer.add(gap_caveat(recording));
  answer.add(unidentified_caveat(unidentified, "their earlier selves count as died"));
  return answer;
}

}  // namespace heapreel
