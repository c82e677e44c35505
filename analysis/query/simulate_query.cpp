#include "analysis/query/simulate_query.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/query/light_trace.h"
#include "analysis/simulate/g1_policy.h"
#include "analysis/simulate/simulate.h"
#include "rebuild/replay/recorded_flags.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_settings = 10'000;
constexpr std::size_t fewest_default_rows = 3;

std::string caveat_for(const std::vector<Setting>& settings) {
  const auto has = [&](bool regions) {
    return std::ranges::any_of(
        settings, [&](const Setting& each) { return each.policy.make()->has_regions() == regions; });
  };
  return fmt::format(
      "lifetimes are known only to the nearest recorded collection, and the model is of {}{}{}",
      has(false) ? "the Serial collector" : "", has(false) && has(true) ? ", or for 'g1' of " : "",
      has(true) ? "G1's young collections, without its marking and the old regions in mixed ones" : "");
}

/// The recorded size and its doublings, or smaller steps where the heap has no room for those.
std::vector<std::uint64_t> default_sizes(const Demand& demand) {
  const std::uint64_t recorded = (demand.young_bytes + mebibyte / 2) / mebibyte * mebibyte;
  const std::uint64_t first = std::max(recorded, smallest_young_bytes(demand));
  std::vector<std::uint64_t> sizes{first};
  while (sizes.size() < 4 && 2 * sizes.back() <= demand.heap_bytes / 2) sizes.push_back(2 * sizes.back());
  for (const std::uint64_t quarters : {6, 5}) {
    const std::uint64_t size = first * quarters / 4 / mebibyte * mebibyte;
    if (sizes.size() < fewest_default_rows && size <= demand.heap_bytes * 3 / 4 &&
        std::ranges::count(sizes, size) == 0)
      sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return sizes;
}

/// Fills in what the query leaves open.
SimulateQuery with_defaults(SimulateQuery query, const Demand& demand, const RunInfo& run) {
  if (query.young_bytes.empty() && query.pause_goals_ns.empty()) {
    query.young_bytes = default_sizes(demand);
    if (query.tenuring.empty() && query.young_bytes.size() < fewest_default_rows)
      query.tenuring = {oldest_age, 4, 1};
    const std::uint64_t goal = pause_goal_ns(run);
    if (run.collector == "G1") query.pause_goals_ns = {goal / 4, goal / 2, goal, 2 * goal};
  }
  if (query.tenuring.empty()) query.tenuring = {oldest_age};
  return query;
}

std::vector<Setting> settings_of(const SimulateQuery& query) {
  std::vector<Setting> settings;
  for (const std::uint64_t young : query.young_bytes) {
    for (const std::uint64_t threshold : query.tenuring) {
      for (const PolicyType& policy : query.policies)
        settings.push_back({young, static_cast<unsigned>(threshold), policy});
    }
  }
  for (const std::uint64_t goal : query.pause_goals_ns) {
    for (const std::uint64_t threshold : query.tenuring)
      settings.push_back({0, static_cast<unsigned>(threshold), g1_policy(), goal});
  }
  return settings;
}

void refuse_unfit(const SimulateQuery& query) {
  if (std::ranges::any_of(query.tenuring, [](std::uint64_t age) { return age > oldest_age; }))
    throw UsageError(fmt::format("--tenuring is from 0 to {}", oldest_age));
  if (std::ranges::count(query.pause_goals_ns, 0) != 0) throw UsageError("a pause goal cannot be 0");
  const std::size_t sizes = std::max<std::size_t>(query.young_bytes.size(), 1) * query.policies.size();
  if ((sizes + query.pause_goals_ns.size()) * std::max<std::size_t>(query.tenuring.size(), 1) > most_settings)
    throw UsageError(fmt::format("a sweep has at most {}", counted(most_settings, "setting")));
}

Row row_of(const Setting& setting, const Prediction& prediction) {
  const bool has_goal = setting.pause_goal_ns != 0;
  Row row{ByteCount{has_goal ? prediction.mean_young_bytes : setting.young_bytes},
          std::uint64_t{setting.max_tenuring},
          setting.policy.name,
          Count{prediction.collections},
          Count{prediction.full_collections},
          ByteCount{prediction.copied_bytes},
          ByteCount{prediction.promoted_bytes},
          prediction.fits,
          has_goal ? Value(Nanoseconds{setting.pause_goal_ns}) : Value()};
  for (const TimeEstimate& time : {prediction.total_pause, prediction.worst_pause})
    row.insert(row.end(),
               {Nanoseconds{time.expected_ns}, Nanoseconds{time.low_ns}, Nanoseconds{time.high_ns}});
  return row;
}

std::string range_text(const TimeEstimate& time) {
  return fmt::format("{} ({} to {})", readable(Nanoseconds{time.expected_ns}),
                     readable(Nanoseconds{time.low_ns}), readable(Nanoseconds{time.high_ns}));
}

Row text_row_of(const Setting& setting, const Prediction& prediction) {
  const bool has_goal = setting.pause_goal_ns != 0;
  return {ByteCount{has_goal ? prediction.mean_young_bytes : setting.young_bytes},
          std::uint64_t{setting.max_tenuring},
          setting.policy.name + (has_goal ? ", goal " + readable(Nanoseconds{setting.pause_goal_ns}) : ""),
          Count{prediction.collections},
          Count{prediction.full_collections},
          ByteCount{prediction.copied_bytes},
          ByteCount{prediction.promoted_bytes},
          prediction.fits,
          range_text(prediction.total_pause),
          range_text(prediction.worst_pause)};
}

/// The table for data, and the one for text, without their rows.
std::pair<Table, Table> empty_tables(const Demand& demand, const std::string& caveat) {
  std::uint64_t total_ns = 0, worst_ns = 0;
  for (const Pause& pause : demand.pauses) {
    total_ns += pause.ns;
    worst_ns = std::max(worst_ns, pause.ns);
  }
  Table data{.summary = {{"recorded", Record{{"young_bytes", ByteCount{demand.young_bytes}},
                                             {"collections", Count{demand.collections}},
                                             {"full_collections", Count{demand.full_collections}},
                                             {"copied_bytes", ByteCount{demand.copied_bytes}},
                                             {"promoted_bytes", ByteCount{demand.promoted_bytes}},
                                             {"total_pause_ns", Nanoseconds{total_ns}},
                                             {"worst_pause_ns", Nanoseconds{worst_ns}}}},
                         {"heap_bytes", ByteCount{demand.heap_bytes}},
                         {"caveat", caveat}},
             .rows_key = "predictions"};
  for (const char* key :
       {"young_bytes", "tenuring", "policy", "collections", "full_collections", "copied_bytes",
        "promoted_bytes", "fits", "pause_goal_ns", "total_pause_ns", "total_pause_low_ns",
        "total_pause_high_ns", "worst_pause_ns", "worst_pause_low_ns", "worst_pause_high_ns"})
    data.columns.push_back({key});
  Table text{
      .lead = {fmt::format(
                   "recorded with a young generation of about {}: {} ({} full), {} copied, {} promoted",
                   readable(ByteCount{demand.young_bytes}), counted(demand.collections, "collection"),
                   demand.full_collections, readable(ByteCount{demand.copied_bytes}),
                   readable(ByteCount{demand.promoted_bytes})),
               fmt::format("its pauses took {} in all, and the worst {}", readable(Nanoseconds{total_ns}),
                           readable(Nanoseconds{worst_ns}))},
      .default_limit = 100};
  for (const char* key : {"young", "tenuring", "policy", "collections", "full", "copied", "promoted", "fits",
                          "total_pause", "worst_pause"})
    text.columns.push_back({key});
  return {data, text};
}

}  // namespace

Answer ask(Input& input, const SimulateQuery& query) {
  refuse_unfit(query);
  refuse_if_light(input.recording(), "a simulation");
  const RunInfo& run = input.recording().run();
  Demand demand = *input.kept("", [&] { return read_demand(input.replay(), input.progress("replaying")); });
  if (query.heap_bytes) demand = with_heap(std::move(demand), *query.heap_bytes);
  const std::vector<Setting> settings = settings_of(with_defaults(query, demand, run));
  const std::vector<Prediction> predictions = simulate(demand, settings);

  std::vector<Setting> shown;
  std::vector<Row> rows, text_rows;
  for (std::size_t index = 0; index < settings.size(); ++index) {
    if (predictions[index].is_supported) {
      shown.push_back(settings[index]);
      rows.push_back(row_of(settings[index], predictions[index]));
      text_rows.push_back(text_row_of(settings[index], predictions[index]));
    } else if (!query.pause_goals_ns.empty()) {
      throw UsageError(
          fmt::format("cannot simulate a pause goal of {}: G1 would collect more often than it did in "
                      "this trace, and lifetimes are known only to the nearest recorded collection. "
                      "Record with a small -Xmn",
                      readable(Nanoseconds{settings[index].pause_goal_ns})));
    }
  }
  const std::string caveat = caveat_for(shown);
  auto [data, text] = empty_tables(demand, caveat);
  data.set_rows(std::move(rows));
  text.set_rows(std::move(text_rows));
  if (run.collector == "G1")
    text.notes.emplace_back(
        "Under G1, -Xmn switches off the sizing that meets the pause goal: prefer -XX:MaxGCPauseMillis.");

  Answer answer{data, input.caveats()};
  answer.set_text({text});
  answer.add(Caveat{CaveatKind::estimate, fmt::format("these are estimates: {}", caveat)});
  answer.add(unidentified_caveat(demand.unidentified, "they count as old"));
  return answer;
}

}  // namespace heapreel
