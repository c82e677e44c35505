#include "analysis/query/stats_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/query/light_trace.h"
#include "analysis/query/naming.h"
#include "analysis/stats/stats.h"

namespace heapreel {
namespace {

constexpr std::size_t rows_in_overview = 10;

double mean(std::uint64_t sum, std::uint64_t count) {
  return count == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(count);
}

template <typename Item, typename MakeRow>
Table section(const std::string& key, std::string title, const std::vector<TableColumn>& columns,
              const std::vector<Item>& items, MakeRow make_row) {
  Table table{.rows_key = key, .columns = columns, .lead = {std::move(title)}};
  set_rows(table, items, make_row);
  return table;
}

Table buckets_section(const std::string& key, std::string title, const std::vector<Bucket>& buckets) {
  return section(key, std::move(title), {{"from"}, {"to"}, {"objects"}, {"bytes"}}, buckets,
                 [](const Bucket& bucket) {
                   return Row{Count{bucket.low}, Count{bucket.high}, Count{bucket.amount.objects},
                              ByteCount{bucket.amount.bytes}};
                 });
}

Table accesses_section(const std::string& key, const std::string& subject,
                       const std::vector<AccessCount>& counts) {
  return section(
      key, "Field accesses by " + subject, {{"reads"}, {"writes"}, {"reference_stores"}, {subject}}, counts,
      [](const AccessCount& count) {
        return Row{Count{count.reads}, Count{count.writes}, Count{count.reference_stores}, count.name};
      });
}

Table calls_section(const std::string& subject, const std::vector<CallCount>& counts) {
  return section(subject + "s", "Calls by " + subject + "; a frame's locals and stack are in slots",
                 {{"calls"}, {"max_depth"}, {"mean_depth"}, {"mean_locals"}, {"mean_stack"}, {subject}},
                 counts, [](const CallCount& count) {
                   return Row{Count{count.calls},          Count{count.deepest},
                              count.per_call(count.depth), count.per_call(count.locals),
                              count.per_call(count.stack), count.name};
                 });
}

Table rate_section(const std::vector<AllocationInterval>& intervals, const Input& input) {
  Table table{
      .rows_key = "rate",
      .columns = {{"index"}, {"start_ns"}, {"duration_ns"}, amount_column("allocated"), {"bytes_per_s"}},
      .lead = {"Allocation before each collection"}};
  std::vector<Row> rows;
  rows.reserve(intervals.size());
  for (const AllocationInterval& interval : intervals) {
    rows.push_back({input.recording().number_of(interval.collection), Nanoseconds{interval.start_ns},
                    Nanoseconds{interval.duration_ns}, interval.allocated,
                    static_cast<ByteCount>(std::llround(interval.bytes_per_s()))});
  }
  table.set_rows(std::move(rows));
  return table;
}

/// In the order of StatsList.
std::vector<Table> sections_of(const Stats& stats, const Input& input) {
  Table classes = class_stats_table(stats.classes);
  for (TableColumn& column : classes.columns) {
    // The amounts tell of survival, which a dump does not know.
    if (input.is_dump() && column.kind == TableColumn::Kind::amount)
      column.in_text = TableColumn::InText::hidden;
  }
  return {classes,
          buckets_section("sizes", "By size in bytes", stats.sizes),
          survival_table(stats.survival),
          buckets_section("in_degrees", "By the references to an object", stats.degrees.in),
          buckets_section("out_degrees", "By the references from an object", stats.degrees.out),
          rate_section(stats.intervals, input),
          accesses_section("accesses", "class", stats.activity.classes),
          accesses_section("fields", "field", stats.activity.fields),
          calls_section("thread", stats.activity.threads),
          calls_section("method", stats.activity.methods)};
}

void add_trace_summary(const Stats& stats, const Recording& recording, Record& summary) {
  const CollectionInfo& last = recording.collections().back();
  std::uint64_t running_ns = 0;
  for (const AllocationInterval& interval : stats.intervals) running_ns += interval.duration_ns;
  summary.insert(summary.end(),
                 {{"allocated_bytes_per_s",
                   static_cast<ByteCount>(std::llround(1e9 * mean(stats.total.bytes, running_ns)))},
                  {"classes_loaded", Count{last.classes_loaded}},
                  {"classes_initialized", Count{last.classes_initialized}},
                  {"classes_unloaded", Count{last.classes_unloaded}},
                  {"with_site", stats.sites.reported}});
  if (recording.run().sites == SiteMode::all) {
    const Amount unreported = stats.sites.unreported();
    summary.insert(summary.end(),
                   {{"unreported", unreported},
                    {"unreported_percent", 100 * mean(unreported.objects, stats.total.objects)}});
  }
  const auto& [name, reads, writes, stores] = stats.activity.accesses;
  if (reads + writes != 0)
    summary.insert(summary.end(),
                   {{"reads", Count{reads}}, {"writes", Count{writes}}, {"reference_stores", Count{stores}}});
  const CallCount& calls = stats.activity.calls;
  if (calls.calls != 0) {
    summary.insert(summary.end(), {{"calls", Count{calls.calls}},
                                   {"max_depth", Count{calls.deepest}},
                                   {"mean_locals", calls.per_call(calls.locals)},
                                   {"mean_stack", calls.per_call(calls.stack)},
                                   {"mean_frame_slots", calls.per_call(calls.locals + calls.stack)}});
  }
}

Record summary_of(const Stats& stats, const Input& input, std::optional<State> state) {
  Record summary{{state ? "allocated" : "total", stats.total},
                 {"instances", stats.instances},
                 {"arrays", stats.arrays},
                 {"mean_object_bytes", mean(stats.total.bytes, stats.total.objects)}};
  if (state) add_trace_summary(stats, input.recording(), summary);
  summary.insert(summary.end(),
                 {{"degrees_at", state ? Value(state_name(input.recording(), *state)) : Value()},
                  {"mean_out_degree", mean(stats.degrees.references, stats.degrees.objects)},
                  {"max_out_degree", Count{stats.degrees.largest_out}},
                  {"max_in_degree", Count{stats.degrees.largest_in}}});
  return summary;
}

std::vector<Table> overview(Record summary, std::vector<Table> sections) {
  std::vector<Table> tables{{std::move(summary)}};
  for (Table& table : sections) {
    table.lead = {"", fmt::format("{} (--show {})", table.lead[0], table.rows_key)};
    table.default_limit = rows_in_overview;
    if (table.row_count != 0) tables.push_back(std::move(table));
  }
  return tables;
}

}  // namespace

const std::vector<std::string>& stats_list_names() {
  static const std::vector<std::string> names{"classes", "sizes",    "survival", "in_degrees", "out_degrees",
                                              "rate",    "accesses", "fields",   "threads",    "methods"};
  return names;
}

Table class_stats_table(const std::vector<ClassStats>& classes) {
  return section("classes", "By class",
                 {{"objects"},
                  {"bytes"},
                  {"mean_bytes"},
                  {"min_bytes"},
                  {"max_bytes"},
                  hidden_column("is_array"),
                  amount_column("survived", TableColumn::InText::bytes_only),
                  amount_column("live_at_end", TableColumn::InText::bytes_only),
                  {"class"}},
                 classes, [](const ClassStats& type) {
                   return Row{Count{type.amount.objects},
                              ByteCount{type.amount.bytes},
                              mean(type.amount.bytes, type.amount.objects),
                              ByteCount{type.smallest_bytes},
                              ByteCount{type.largest_bytes},
                              type.is_array,
                              type.survived,
                              type.live_at_end,
                              type.name};
                 });
}

Table survival_table(const std::vector<SurvivalStep>& curve) {
  return section(
      "survival",
      "By the number of collections at which an object was live, with bounds on its mean lifetime",
      {{"age"},
       {"percent_of_objects"},
       {"percent_of_bytes"},
       amount_column("reached"),
       amount_column("died"),
       {"lived_at_least_ns"},
       {"lived_at_most_ns"}},
      curve, [](const SurvivalStep& step) {
        const auto bound = [&](std::uint64_t ns) {
          return step.died.objects == 0 ? Value() : Nanoseconds{ns};
        };
        return Row{
            std::uint64_t{step.age}, 100 * step.object_share, 100 * step.byte_share, step.reached, step.died,
            bound(step.shortest_ns), bound(step.longest_ns)};
      });
}

Answer ask(Input& input, const StatsQuery& query) {
  if (!input.is_dump()) refuse_if_light(input.recording(), "stats");
  const std::optional<State> state = input.resolve(query.degrees_at);
  const auto stats =
      input.kept(fmt::format("{} {}", state.value_or(State{}).ordinal(), query.classes.value_or("*")), [&] {
        StatsOptions options{state};
        if (query.classes) options.classes = classes_matching(*query.classes, input.catalog());
        return state ? trace_stats(input.replay(), options, input.progress("replaying"))
                     : heap_stats(input.dump().snapshot, options);
      });
  const Record summary = summary_of(*stats, input, state);
  const std::vector<Table> sections = sections_of(*stats, input);
  const Table& chosen = sections[raw(query.rows.value_or(StatsList::classes))];

  Answer answer{chosen, input.caveats()};
  answer.table.summary = summary;
  for (const Table& other : sections) {
    if (&other != &chosen) answer.table.summary.push_back({other.rows_key, records_of(other)});
  }
  answer.set_text(query.rows ? std::vector{chosen} : overview(summary, sections));
  if (state) {
    answer.add(gap_caveat(input.recording()));
    answer.add(unidentified_caveat(stats->unidentified, "their earlier selves count as dead"));
  }
  if (query.rows && chosen.row_count == 0) {
    answer.add(Caveat{CaveatKind::no_match,
                      fmt::format("there is nothing to show under '{}': accesses and calls take 'record "
                                  "--detail', and survival and rates take a trace",
                                  chosen.rows_key)});
  }
  return answer;
}

}  // namespace heapreel
