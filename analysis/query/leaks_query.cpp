#include "analysis/query/leaks_query.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/query/holder_cells.h"
#include "analysis/query/keys_text.h"
#include "analysis/query/leaks_text.h"
#include "analysis/values/values.h"
#include "rebuild/replay/recorded_values.h"

namespace heapreel {
namespace {

List series_list(const GrowthSeries& series, const Recording& recording) {
  List points;
  for (const GrowthPoint& point : series) {
    points.emplace_back(Record{{"collection", recording.number_of(point.collection)},
                               {"time_ns", Nanoseconds{point.time_ns}},
                               {"objects", Count{point.held.objects}},
                               {"bytes", ByteCount{point.held.bytes}}});
  }
  return points;
}

Record evidence_record(const GrowthEvidence& evidence) {
  return {{"low_bytes_per_s", std::round(evidence.low_bytes_per_s)},
          {"high_bytes_per_s", std::round(evidence.high_bytes_per_s)},
          {"seconds", evidence.seconds},
          {"states", Count{evidence.states}},
          {"periods", Count{evidence.periods}},
          {"by_allocation_order", evidence.by_allocation_order},
          {"arrived", evidence.arrived},
          {"left", evidence.left},
          {"threads_gained", CountChange{evidence.threads_gained}},
          {"classes_gained", CountChange{evidence.classes_gained}},
          {"native_objects_gained", CountChange{evidence.native_objects_gained}}};
}

Record finding_record(const Leak& leak, const Recording& recording) {
  const auto [holders, paths, freed_alone] = HolderCells(leak.holders);
  const auto state = [&](GcIndex collection) {
    return recording.collections().empty() ? "" : fmt::format("after:{}", recording.number_of(collection));
  };
  return {{"holders", holders},
          {"class", leak.class_name},
          {"objects", Count{leak.objects}},
          {"bytes", ByteCount{leak.freed.bytes}},
          {"growth_bytes_per_s", std::round(leak.growth_bytes_per_s)},
          {"paths", paths},
          {"sites", list_of(leak.sites)},
          {"sites_are_of_class", leak.sites_are_of_class},
          {"kind", std::string(name_of(leak.kind))},
          {"from", state(leak.from)},
          {"to", state(leak.to)},
          {"freed_alone", freed_alone},
          {"outside_heap", unless_empty(leak.outside_heap)},
          {"awaits_finalizer", leak.awaits_finalizer},
          {"only_possibly_held", leak.only_possibly_held},
          {"torn_down", leak.torn_down},
          {"series", series_list(leak.series, recording)},
          {"seconds_to_full", leak.seconds_to_full ? Value(std::round(*leak.seconds_to_full)) : Value()},
          {"limit", std::string(name_of(leak.limit))},
          {"limit_is_assumed", leak.limit_is_assumed},
          {"grown", leak.grown},
          {"has_other_holders", leak.has_other_holders},
          {"site_classes", list_of(leak.site_classes)},
          {"inserted_at", list_of(leak.inserted_at)},
          {"pattern", unless_empty(leak.pattern)},
          {"keys", keys_value(leak.keys)},
          {"evidence", evidence_record(leak.evidence)}};
}

Record summary_record(const LeakReport& report, const Recording& recording) {
  List watch;
  for (const Leak& leak : report.watch) {
    Record record = finding_record(leak, recording);
    record.push_back({"reason", std::string(leak.is_too_small ? "too_small" : "beyond_horizon")});
    record.push_back({"text", watch_text(leak)});
    watch.emplace_back(std::move(record));
  }
  List ruled_out;
  for (const RuledOut& entry : report.ruled_out) {
    ruled_out.emplace_back(Record{{"holder", unless_empty(entry.holder)},
                                  {"reason", std::string(name_of(entry.reason))},
                                  {"bytes", ByteCount{entry.bytes}},
                                  {"text", reason_text(entry, recording)},
                                  {"grown_bytes", BytesChange{entry.grown_bytes}},
                                  {"grew_steadily", entry.grew_steadily}});
  }
  Value out_of_memory;
  if (const std::optional<OutOfMemory>& error = report.out_of_memory) {
    out_of_memory = Record{{"resource", std::string(name_of(error->resource))},
                           {"time_ns", Nanoseconds{error->at_ns}},
                           {"message", unless_empty(error->message)},
                           {"inferred", error->inferred}};
  }
  return {{"verdict", std::string(name_of(report.verdict))},
          {"doubt", unless_empty(report.doubt)},
          {"advice", unless_empty(report.advice)},
          {"main_class", unless_empty(recording.run().main_class)},
          {"pid", std::uint64_t{recording.run().process_id}},
          {"out_of_memory", out_of_memory},
          {"horizon_seconds", report.horizon_seconds},
          {"holds_values", recording.run().value_length > 0},
          {"watch", watch},
          {"ruled_out", ruled_out}};
}

}  // namespace

std::shared_ptr<const LeakReport> with_keys(const LeakReport& verdict, const Recording& recording) {
  auto report = std::make_shared<LeakReport>(verdict);
  std::map<GcIndex, RecordedValues> states;
  for (std::vector<Leak>* leaks : {&report->findings, &report->watch}) {
    for (Leak& leak : *leaks) {
      const RecordedValues& values = states.try_emplace(leak.to, recording, after(leak.to)).first->second;
      leak.keys = choose_keys(leak.key_sources, [&](Address object) -> std::optional<Text> {
        if (const std::optional<Scalar> boxed = values.boxed_at(object)) return Text{to_string(*boxed)};
        return values.text_at(object, key_length);
      });
    }
  }
  return report;
}

std::shared_ptr<const LeakReport> verdict_on(Input& input, const LeaksQuery& query) {
  return input.kept(fmt::format("{} {}", query.options.horizon_seconds, key_of(query.descriptions)), [&] {
    return find_leaks(input.replay(), query.descriptions, input.progress("following holders"), query.options);
  });
}

Answer leaks_answer(const std::shared_ptr<const LeakReport>& verdict, const Recording& recording,
                    bool values) {
  const std::shared_ptr<const LeakReport> report =
      values && recording.run().value_length > 0 ? with_keys(*verdict, recording) : verdict;
  Answer answer{{.summary = summary_record(*report, recording),
                 .rows_key = "findings",
                 .row_count = report->findings.size()},
                coverage_caveats(recording)};
  for (Member& member : finding_record({}, recording))
    answer.table.columns.push_back({std::move(member.key)});
  answer.table.row = [report, recording](std::size_t index) {
    Row row;
    for (Member& member : finding_record(report->findings[index], recording))
      row.push_back(std::move(member.value));
    return row;
  };
  answer.as_text = [report, recording](std::optional<std::size_t> limit) {
    return std::vector{Table{.lead = verdict_lines(*report, recording, limit)}};
  };
  answer.found_problem = report->verdict == Verdict::leak;
  answer.add(gap_caveat(recording));
  return answer;
}

Answer ask(Input& input, const LeaksQuery& query) {
  return leaks_answer(verdict_on(input, query), input.recording(), query.values);
}

}  // namespace heapreel
