// The commands that are about a trace as a whole.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "analysis/classify/census.h"
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/diff/collections.h"
#include "analysis/output/readable.h"

namespace heapreel {
namespace {

List gap_list(const Recording& recording) {
  List gaps;
  for (const Gap& gap : recording.gaps()) {
    gaps.emplace_back(Record{{"collection", std::uint64_t{raw(gap.collection)}}, {"reason", gap.reason}});
  }
  return gaps;
}

Record recording_summary(const Recording& recording) {
  const RunInfo& run = recording.run();
  const PauseCost cost = pause_cost(recording.collections());
  const auto started = static_cast<std::time_t>(run.start_unix_ns / 1'000'000'000);
  return {{"format_version", std::uint64_t{recording.format_version()}},
          {"jvm", run.runtime},
          {"collector", run.collector},
          {"flags", list_of(run.flags)},
          {"pid", run.process_id},
          {"started", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(started))},
          {"attached", run.attached},
          {"pointers", std::string(name_of(run.pointers))},
          {"sites", std::string(name_of(run.sites))},
          {"sample_interval_bytes",
           run.sites == SiteMode::sampled ? Value(ByteCount{run.sample_interval_bytes}) : Value()},
          {"duration_ns", Nanoseconds{recording.duration_ns()}},
          {"collections", Count{recording.collections().size()}},
          {"dropped_collections", Count{recording.dropped_collections()}},
          {"classes", Count{recording.catalog()->classes.size()}},
          {"file_bytes", ByteCount{recording.file_bytes()}},
          {"complete", recording.complete()},
          {"stop_reason", unless_empty(recording.stop_reason())},
          {"gaps", gap_list(recording)},
          {"collector_pauses_ns", Nanoseconds{cost.collector_ns}},
          {"added_by_recorder_ns", Nanoseconds{cost.recorder_ns}},
          {"most_added_to_a_pause_ns", Nanoseconds{cost.longest_recorder_ns}}};
}

Record dump_summary(const hprof::Dump& dump) {
  const Snapshot& heap = dump.snapshot;
  return {{"format", dump.info.version},
          {"id_bytes", std::uint64_t{dump.info.id_bytes}},
          {"dumps", Count{dump.info.dumps}},
          {"complete", !dump.info.cut_short},
          {"total", amount_of(heap, filter_for(heap, Scope::everything))},
          {"layout", hprof::describe_layout(dump.info)},
          {"classes", Count{dump.info.classes}},
          {"threads", Count{heap.catalog().threads.size()}},
          {"roots", Count{dump.info.roots}},
          {"dangling", Count{dump.info.dangling}}};
}

int run_info(Context& context) {
  Input& input = context.input();
  context.print({input.is_dump() ? dump_summary(input.dump()) : recording_summary(input.recording())});
  return exit_done;
}

Row collection_row(std::uint64_t index, const CollectionInfo& info, const CollectionTotals& totals) {
  return {index,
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

int run_gcs(Context& context) {
  const Recording& recording = context.input().recording();
  const std::vector<CollectionInfo>& collections = recording.collections();
  const std::vector<CollectionTotals> totals =
      collection_totals(context.input().replay(), context.progress("replaying"));

  constexpr auto bytes = TableColumn::InText::bytes_only;
  Table table{
      .columns = {{"index"},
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
      .row_count = totals.size(),
      .row = [&](std::size_t index) { return collection_row(index, collections[index], totals[index]); },
      .default_limit = 100};
  if (totals.empty()) table.notes.emplace_back("The trace holds no collection.");
  Amount unidentified;
  for (std::size_t index = 0; index < totals.size(); ++index) {
    unidentified += totals[index].unidentified;
    if (collections[index].requested_by_recorder)
      table.notes.push_back(fmt::format("heapreel asked for collection {}.", index));
  }
  context.print(table);
  context.warn(gap_caveat(recording));
  context.warn(unidentified_caveat(unidentified, "their earlier selves count as died"));
  return exit_done;
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .summary = "The JVM, the options, the gaps and what recording cost",
          .reads = Reads::trace_or_dump,
          .run = run_info};
}

Command gcs_command() {
  return {.name = "gcs",
          .summary = "One row for each collection",
          .details =
              "'recorder' is what recording added to the pause. Text shows bytes; the other formats have "
              "objects too.",
          .run = run_gcs};
}

}  // namespace heapreel
