#include "analysis/query/suspects_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/query/holder_cells.h"
#include "analysis/query/input_values.h"
#include "analysis/query/keys_text.h"
#include "analysis/query/suspects_text.h"
#include "rebuild/hprof/dump_time.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

Value thread_value(const std::optional<SuspectThread>& thread) {
  if (!thread) return {};
  return Record{{"name", thread->name},
                {"holds", thread->holds},
                {"threads", Count{thread->threads}},
                {"frames", list_of(thread->frames)},
                {"holding_frame", thread->frame ? Value(std::uint64_t{*thread->frame}) : Value()}};
}

Record suspect_record(const Suspect& suspect, Amount live) {
  const auto [holders, paths, freed_alone] = HolderCells(suspect.holders);
  const double share =
      static_cast<double>(suspect.held.bytes) / static_cast<double>(std::max<std::uint64_t>(live.bytes, 1));
  return {{"holders", holders},
          {"class", suspect.class_name},
          {"objects", Count{suspect.objects}},
          {"bytes", ByteCount{suspect.freed.bytes}},
          {"held_bytes", ByteCount{suspect.held.bytes}},
          {"share", std::round(share * 1000) / 1000},
          {"paths", paths},
          {"freed_alone", freed_alone},
          {"has_other_holders", suspect.has_other_holders},
          {"structure", holders.empty() ? Value() : unless_empty(suspect.holders[0].structure)},
          {"entries", Count{suspect.entries}},
          {"inner_holder", unless_empty(suspect.inner_holder)},
          {"inner_bytes", ByteCount{suspect.inner.bytes}},
          {"example", holders.empty() ? Value() : Value(raw(suspect.holders[0].path.steps.back().id))},
          {"pattern", unless_empty(suspect.pattern)},
          {"outside_heap", unless_empty(suspect.outside_heap)},
          {"bounded", suspect.bound ? Value(*suspect.bound) : Value()},
          {"keys", keys_value(suspect.keys)},
          {"thread", thread_value(suspect.thread)}};
}

List series_list(const std::vector<Amount>& series) { return {series.begin(), series.end()}; }

Record growing_record(const GrowingHolder& growing, Amount live) {
  Record record = suspect_record(growing.suspect, live);
  record.push_back({"growth_bytes_per_s", std::round(growing.growth_bytes_per_s)});
  record.push_back({"series", series_list(growing.series)});
  return record;
}

/// `blank` gives the columns, even where there are no records.
void set_records(Table& table, Record blank, std::vector<Record> records) {
  for (Member& member : blank) table.columns.push_back({std::move(member.key)});
  set_rows(table, std::move(records), [](const Record& record) {
    Row row;
    for (const Member& member : record) row.push_back(member.value);
    return row;
  });
}

void must_be_dump(const Input& input) {
  if (!input.is_dump())
    throw InputError(fmt::format("{} is a trace, which is judged alone: only heap dumps are compared",
                                 input.path().string()));
}

/// Calls `use(structures, values, stacks)`.
template <typename Use>
auto with_values(Input& dump, const SuspectsQuery& query, const Use& use) {
  const std::shared_ptr<const Snapshot> heap = dump.snapshot({}, Identity::unused);
  const std::shared_ptr<const Values> values = values_of(dump, heap);
  const std::shared_ptr<const Structures> structures = dump.structures(query.descriptions);
  return query.values ? use(*structures, *values, values->source())
                      : use(*structures, Values(heap), values->source());
}

struct TimedDump {
  fs::path path;
  std::uint64_t written_ms = 0;
};

std::vector<TimedDump> in_order_of_time(const std::vector<fs::path>& paths, const InputOptions& options,
                                        Caveats& caveats) {
  std::vector<TimedDump> dumps;
  for (const fs::path& path : paths) {
    must_be_dump(Input(path, options));
    if (std::ranges::any_of(dumps,
                            [&](const TimedDump& earlier) { return fs::equivalent(earlier.path, path); }))
      throw UsageError(fmt::format("{} is given twice", path.string()));
    dumps.push_back({path, hprof::written_at_ms(path)});
  }
  if (!std::ranges::is_sorted(dumps, {}, &TimedDump::written_ms))
    caveats.push_back(
        {CaveatKind::dump, "the dumps are judged in the order in which they were written, not as given"});
  std::ranges::stable_sort(dumps, {}, &TimedDump::written_ms);
  return dumps;
}

Record series_summary(const SeriesReport& report, const std::vector<TimedDump>& dumps, bool has_values) {
  List dump_list;
  for (std::size_t index = 0; index < dumps.size(); ++index) {
    dump_list.emplace_back(
        Record{{"path", dumps[index].path.string()},
               {"time_ns", Nanoseconds{(dumps[index].written_ms - dumps[0].written_ms) * 1'000'000}},
               {"live", report.live[index]}});
  }
  List ruled_out;
  for (const OtherGrowth& other : report.ruled_out) {
    ruled_out.emplace_back(Record{{"holder", other.holder},
                                  {"reason", std::string(name_of(other.reason))},
                                  {"bytes", ByteCount{other.series.back().bytes}},
                                  {"text", reason_text(other)},
                                  {"series", series_list(other.series)}});
  }
  return {{"verdict", std::string(name_of(report.verdict))},
          {"doubt", unless_empty(report.doubt)},
          {"has_identity", false},
          {"holds_values", has_values},
          {"dumps", dump_list},
          {"ruled_out", ruled_out}};
}

}  // namespace

std::shared_ptr<const SuspectReport> suspects_in(Input& dump, const SuspectsQuery& query) {
  must_be_dump(dump);
  return dump.kept(fmt::format("{} {}", query.values, key_of(query.descriptions)),
                   [&] { return with_values(dump, query, find_suspects); });
}

Answer ask(Input& dump, const SuspectsQuery& query) {
  const std::shared_ptr<const SuspectReport> report = suspects_in(dump, query);
  Answer answer{{.summary = {{"verdict", std::string(name_of(Verdict::inconclusive))},
                             {"doubt", std::string(one_dump_doubt)},
                             {"advice", std::string(one_dump_advice)},
                             {"live", report->live},
                             {"holds_values", query.values},
                             {"findings", List()}},
                 .rows_key = "suspects"},
                dump.caveats()};
  std::vector<Record> records;
  for (const Suspect& suspect : report->suspects) records.push_back(suspect_record(suspect, report->live));
  set_records(answer.table, suspect_record({}, {}), std::move(records));
  answer.as_text = [report, path = dump.path()](std::optional<std::size_t> limit) {
    return std::vector{Table{.lead = suspects_lines(*report, path, limit)}};
  };
  return answer;
}

SeriesAnswer judge_dumps(const std::vector<fs::path>& paths, const InputOptions& options,
                         const SuspectsQuery& query) {
  if (paths.size() < 2) throw UsageError("growth takes two dumps or more");
  Answer answer;
  const std::vector<TimedDump> dumps = in_order_of_time(paths, options, answer.caveats);
  const Progress progress = options.progress("reading dumps");
  std::vector<HolderSizes> earlier;
  auto report = std::make_shared<SeriesReport>();
  bool is_any_cut = false;
  for (const TimedDump& dump : dumps) {
    if (progress) progress(earlier.size(), dumps.size());
    InputOptions own = options;
    if (&dump != &dumps.back()) own.cache.reset();  // Further questions are about the last.
    Input input(dump.path, own);
    const double seconds = static_cast<double>(dump.written_ms - dumps[0].written_ms) / 1000;
    if (&dump != &dumps.back()) {
      earlier.push_back(
          measure_holders(input.dump().snapshot, *input.structures(query.descriptions), seconds));
    } else {
      *report = with_values(input, query,
                            [&](const auto&... last) { return judge_series(earlier, seconds, last...); });
    }
    is_any_cut |= input.dump().info.cut_short;
    for (const Caveat& caveat : input.caveats())
      answer.caveats.push_back({caveat.kind, dump.path.string() + ": " + caveat.text});
  }
  if (is_any_cut) {
    report->verdict = Verdict::inconclusive;
    report->doubt = "a dump is cut short, so its sizes are too low";
  }
  answer.caveats.push_back({CaveatKind::dump, std::string(no_identity_caveat)});

  const bool is_leak = report->verdict == Verdict::leak;
  answer.table.summary = series_summary(*report, dumps, query.values);
  answer.table.rows_key = report->verdict == Verdict::inconclusive ? "suspects" : "findings";
  answer.table.summary.push_back(
      {report->verdict == Verdict::inconclusive ? "findings" : "suspects", List()});
  std::vector<Record> records;
  for (const GrowingHolder& growing : report->growing)
    records.push_back(growing_record(growing, report->live.back()));
  set_records(answer.table, growing_record({}, {}), std::move(records));
  answer.as_text = [report, dumps](std::optional<std::size_t> limit) {
    const Nanoseconds span{(dumps.back().written_ms - dumps[0].written_ms) * 1'000'000};
    return std::vector{Table{.lead = series_lines(*report, span, dumps.back().path, limit)}};
  };
  answer.found_problem = is_leak;
  return {std::move(answer), report->verdict};
}

}  // namespace heapreel
