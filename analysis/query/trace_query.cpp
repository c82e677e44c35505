#include "analysis/query/trace_query.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/classify/census.h"
#include "analysis/output/readable.h"
#include "analysis/query/keys_text.h"
#include "analysis/query/naming.h"
#include "analysis/query/pause_figures.h"
#include "rebuild/hprof/compare.h"
#include "rebuild/replay/verify.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

List gap_list(const Recording& recording) {
  List gaps;
  for (const Gap& gap : recording.gaps()) {
    gaps.emplace_back(Record{{"collection", recording.number_of(gap.collection)}, {"reason", gap.reason}});
  }
  return gaps;
}

List out_of_memory_list(const Recording& recording) {
  List errors;
  for (const OutOfMemory& error : recording.out_of_memory()) {
    errors.emplace_back(Record{{"resource", std::string(name_of(error.resource))},
                               {"at_ns", Nanoseconds{error.at_ns}},
                               {"message", error.message},
                               {"inferred", error.inferred}});
  }
  return errors;
}

Record recording_summary(const Recording& recording) {
  const RunInfo& run = recording.run();
  const RunCost& cost = recording.cost();
  const auto observations = static_cast<std::uint64_t>(
      std::ranges::count_if(recording.collections(), &CollectionInfo::is_observation));
  const auto started = static_cast<std::time_t>(run.start_unix_ns / 1'000'000'000);
  return {{"format_version", std::uint64_t{recording.format_version()}},
          {"jvm", run.runtime},
          {"jdk", std::uint64_t{run.runtime_major}},
          {"collector", run.collector},
          {"flags", list_of(run.flags)},
          {"main_class", unless_empty(run.main_class)},
          {"pid", run.process_id},
          {"started", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(started))},
          {"attached", run.attached},
          {"light", run.light},
          {"concurrent", run.concurrent},
          {"pointers", std::string(name_of(run.pointers))},
          {"sites", std::string(name_of(run.sites))},
          {"sample_interval_bytes",
           run.sites == SiteMode::sampled ? Value(ByteCount{run.sample_interval_bytes}) : Value()},
          {"holds_values", run.value_length > 0},
          {"value_length", run.value_length > 0 ? Value(Count{run.value_length}) : Value()},
          {"duration_ns", Nanoseconds{recording.duration_ns()}},
          {"collections", Count{recording.collections().size() - observations}},
          {"observations", Count{observations}},
          {"dropped_collections", Count{recording.dropped_collections()}},
          {"classes", Count{recording.catalog()->classes.size()}},
          {"file_bytes", ByteCount{recording.file_bytes()}},
          {"complete", recording.complete()},
          {"stop_reason", unless_empty(recording.stop_reason())},
          {"gaps", gap_list(recording)},
          {"out_of_memory", out_of_memory_list(recording)},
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
          {"total", amount_of(heap)},
          {"layout", hprof::describe_layout(dump.info)},
          {"classes", Count{dump.info.classes}},
          {"threads", Count{heap.catalog().threads.size()}},
          {"roots", Count{dump.info.roots}},
          {"dangling", Count{dump.info.dangling}}};
}

}  // namespace

Answer ask(Input& input, const InfoQuery& /*query*/) {
  Record summary = input.is_dump() ? dump_summary(input.dump()) : recording_summary(input.recording());
  if (!input.is_dump())
    std::ranges::copy(record_of(pause_figures(input.recording())), std::back_inserter(summary));
  Answer answer{{std::move(summary)}, input.caveats()};
  if (!input.is_dump() && input.recording().run().value_length > 0)
    answer.table.notes.push_back("Note: " + program_data_text(input.recording().run().value_length) + ".");
  if (!input.is_dump() && input.recording().dropped_collections() != 0) {
    const std::uint64_t since = input.recording().cost_since_ns();
    answer.table.notes.push_back(
        since == 0 ? "The pauses are those of the whole run, the dropped collections included."
                   : fmt::format("The pauses are those from {} on: the earlier ones were dropped.",
                                 readable(Nanoseconds{since})));
  }
  return answer;
}

Answer ask(Input& input, const VerifyQuery& /*query*/) {
  const Recording& recording = input.recording();
  const Verification found = verify(recording, input.progress("verifying"));
  const bool is_sound = found.problems.empty();
  Table table{{{"ok", is_sound},
               {"complete", recording.complete()},
               {"states", Count{found.states}},
               {"objects", Count{found.objects}},
               {"references", Count{found.references}},
               {"dangling", Count{found.dangling}},
               {"roots", Count{found.roots}},
               {"moves", Count{found.moves}},
               {"unidentified", found.unidentified},
               {"problems", list_of(found.problems)}}};
  table.lead = {fmt::format("{}: checked {}, with {}, {} ({} dangling), {} and {} in all",
                            is_sound ? "ok" : "FAILED", counted(found.states, "state"),
                            counted(found.objects, "object"), counted(found.references, "reference"),
                            readable(Count{found.dangling}), counted(found.roots, "root"),
                            counted(found.moves, "move"))};
  table.notes = found.problems;
  Answer answer{.table = std::move(table), .caveats = input.caveats(), .found_problem = !is_sound};
  answer.add(gap_caveat(recording));
  answer.add(unidentified_caveat(found.unidentified, "their identity could not be proven"));
  return answer;
}

Answer ask(Input& input, const VerifyAgainstQuery& query) {
  Input& dump = query.dump;
  if (!dump.is_dump())
    throw InputError(fmt::format("{} is a trace, and --against takes a heap dump", dump.path().string()));
  const auto heap = input.snapshot(query.at, Identity::unused);
  const hprof::Comparison found = !input.is_dump() && input.recording().run().concurrent
                                      ? hprof::compare_reachable(*heap, dump.dump())
                                      : hprof::compare(*heap, dump.dump());

  Record set_aside;
  Table table;
  table.lead = {
      fmt::format("{}: {} {} {}", found.equal() ? "ok" : "FAILED", state_name(input, *heap),
                  found.equal() ? "equals" : "has " + counted(found.differences, "difference") + " from",
                  dump.path().string()),
      fmt::format("  compared {}, {} and {}", counted(found.objects, "object"),
                  counted(found.references, "reference"), counted(found.roots, "root"))};
  for (const auto& [allowance, count] : found.set_aside) {
    set_aside.push_back({std::string(name_of(allowance)), Count{count}});
    table.lead.push_back(fmt::format("  set aside, as a dump cannot show them: {} ({})", name_of(allowance),
                                     readable(Count{count})));
  }
  table.summary = {{"ok", found.equal()},
                   {"state", state_name(input, *heap)},
                   {"objects", Count{found.objects}},
                   {"classes", Count{found.classes}},
                   {"references", Count{found.references}},
                   {"roots", Count{found.roots}},
                   {"set_aside", set_aside},
                   {"differences", Count{found.differences}},
                   {"problems", list_of(found.first_differences)}};
  table.notes = found.first_differences;
  Answer answer{.table = std::move(table), .caveats = input.caveats(), .found_problem = !found.equal()};
  for (const Caveat& caveat : dump.caveats()) answer.add(caveat);
  return answer;
}

}  // namespace heapreel
