// The command that gives a trace in figures.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/output/readable.h"
#include "analysis/stats/stats.h"

namespace heapreel {
namespace {

constexpr std::size_t rows_in_overview = 10;

double mean(std::uint64_t sum, std::uint64_t count) {
  return count == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(count);
}

/// `items` must outlive the table.
template <typename Item, typename MakeRow>
Table section(const std::string& key, std::string title, const std::vector<TableColumn>& columns,
              const std::vector<Item>& items, MakeRow make_row) {
  return {.rows_key = key,
          .columns = columns,
          .row_count = items.size(),
          .row = [&items, make_row](std::size_t index) { return make_row(items[index]); },
          .lead = {std::move(title)}};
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

std::vector<Table> sections_of(const Stats& stats, bool is_trace) {
  const auto in_trace = [is_trace](std::string key) {
    return amount_column(std::move(key),
                         is_trace ? TableColumn::InText::bytes_only : TableColumn::InText::hidden);
  };
  return {
      section("classes", "By class",
              {{"objects"},
               {"bytes"},
               {"mean_bytes"},
               {"min_bytes"},
               {"max_bytes"},
               hidden_column("is_array"),
               in_trace("survived"),
               in_trace("live_at_end"),
               {"class"}},
              stats.classes,
              [](const ClassStats& type) {
                return Row{Count{type.amount.objects},
                           ByteCount{type.amount.bytes},
                           mean(type.amount.bytes, type.amount.objects),
                           ByteCount{type.smallest_bytes},
                           ByteCount{type.largest_bytes},
                           type.is_array,
                           type.survived,
                           type.live_at_end,
                           type.name};
              }),
      buckets_section("sizes", "By size in bytes", stats.sizes),
      section("survival",
              "By the number of collections at which an object was live, with bounds on its mean lifetime",
              {{"age"},
               {"percent_of_objects"},
               {"percent_of_bytes"},
               amount_column("reached"),
               amount_column("died"),
               {"lived_at_least_ns"},
               {"lived_at_most_ns"}},
              stats.survival,
              [](const SurvivalStep& step) {
                const auto bound = [&](std::uint64_t ns) {
                  return step.died.objects == 0 ? Value() : Nanoseconds{ns};
                };
                return Row{std::uint64_t{step.age},
                           100 * step.object_share,
                           100 * step.byte_share,
                           step.reached,
                           step.died,
                           bound(step.shortest_ns),
                           bound(step.longest_ns)};
              }),
      buckets_section("in_degrees", "By the references to an object", stats.degrees.in),
      buckets_section("out_degrees", "By the references from an object", stats.degrees.out),
      section("rate", "Allocation before each collection",
              {{"index"}, {"start_ns"}, {"duration_ns"}, amount_column("allocated"), {"bytes_per_s"}},
              stats.intervals,
              [](const AllocationInterval& interval) {
                return Row{std::uint64_t{raw(interval.collection)}, Nanoseconds{interval.start_ns},
                           Nanoseconds{interval.duration_ns}, interval.allocated,
                           static_cast<ByteCount>(std::llround(interval.bytes_per_s()))};
              }),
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

Record summary_of(const Stats& stats, Context& context) {
  const std::optional<State> state = context.state();
  Record summary{{state ? "allocated" : "total", stats.total},
                 {"instances", stats.instances},
                 {"arrays", stats.arrays},
                 {"mean_object_bytes", mean(stats.total.bytes, stats.total.objects)}};
  if (state) add_trace_summary(stats, context.input().recording(), summary);
  summary.insert(summary.end(), {{"degrees_at", state ? Value(to_string(*state)) : Value()},
                                 {"mean_out_degree", mean(stats.degrees.references, stats.degrees.objects)},
                                 {"max_out_degree", Count{stats.degrees.largest_out}},
                                 {"max_in_degree", Count{stats.degrees.largest_in}}});
  return summary;
}

Stats gather(Context& context) {
  Input& input = context.input();
  StatsOptions options{context.state()};
  if (context.arguments().has("--class"))
    options.classes = classes_matching(context.arguments().text("--class"), input.catalog());
  if (input.is_dump()) return heap_stats(input.dump().snapshot, options);
  Stats stats = trace_stats(input.replay(), options, context.progress("replaying"));
  context.warn(gap_caveat(input.recording()));
  context.warn(unidentified_caveat(stats.unidentified, "their earlier selves count as dead"));
  return stats;
}

int run_stats(Context& context) {
  std::vector<std::string> keys;
  const Stats none;
  for (const Table& table : sections_of(none, true)) keys.push_back(table.rows_key);
  const std::string shown = context.arguments().choice("--show", keys);
  const Stats stats = gather(context);
  std::vector<Table> sections = sections_of(stats, !context.input().is_dump());
  Table chosen = *std::ranges::find(sections, shown, &Table::rows_key);
  if (chosen.row_count == 0 && context.arguments().has("--show")) {
    context.warn(
        fmt::format("there is nothing to show under '{}': accesses and calls take 'record --detail', and "
                    "survival and rates take a trace",
                    shown));
  }
  if (context.rendering().format != Format::text) {
    chosen.summary = summary_of(stats, context);
    for (const Table& other : sections) {
      if (other.rows_key != shown) chosen.summary.push_back({other.rows_key, records_of(other)});
    }
  } else if (!context.arguments().has("--show")) {
    context.print({summary_of(stats, context)});
    for (Table& table : sections) {
      table.lead = {"", fmt::format("{} (--show {})", table.lead[0], table.rows_key)};
      table.default_limit = rows_in_overview;
      if (table.row_count != 0) context.print(table);
    }
    return exit_done;
  }
  context.print(chosen);
  return exit_done;
}

}  // namespace

Command stats_command() {
  return {
      .name = "stats",
      .summary = "Sizes, lifetimes, classes and shapes; accesses and calls where recorded",
      .reads = Reads::trace_or_dump,
      .parameters = {{"--show",
                      "classes|sizes|survival|in_degrees|out_degrees|rate|accesses|fields|threads|methods",
                      "One table alone"},
                     {"--class", "PATTERN", "Only the objects of these classes; * stands for any characters"},
                     {"--at", "STATE", "The state whose degrees are counted; the last by default"}},
      .examples = {"heapreel stats run.reel",
                   "heapreel stats run.reel --class 'org.h2.*' --show survival --format csv"},
      .run = run_stats};
}

}  // namespace heapreel
