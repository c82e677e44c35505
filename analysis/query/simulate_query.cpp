#include "analysis/query/simulate_query.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/simulate/simulate.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_settings = 10'000;
constexpr std::uint64_t mebibyte = 1U << 20;
constexpr const char* caveat =
    "lifetimes are known only to the nearest recorded collection, and the model is of the Serial collector";

std::vector<std::uint64_t> default_sizes(const Demand& demand) {
  const std::uint64_t recorded = (demand.young_bytes + mebibyte / 2) / mebibyte * mebibyte;
  std::vector<std::uint64_t> sizes{std::max(recorded, smallest_young_bytes(demand))};
  while (sizes.size() < 4 && 2 * sizes.back() <= demand.heap_bytes / 2) sizes.push_back(2 * sizes.back());
  return sizes;
}

Table predictions_table(const Demand& demand, const std::vector<Setting>& settings) {
  Table table{.summary = {{"recorded", Record{{"young_bytes", ByteCount{demand.young_bytes}},
                                              {"collections", Count{demand.collections}},
                                              {"full_collections", Count{demand.full_collections}},
                                              {"copied_bytes", ByteCount{demand.copied_bytes}},
                                              {"promoted_bytes", ByteCount{demand.promoted_bytes}}}},
                          {"heap_bytes", ByteCount{demand.heap_bytes}},
                          {"caveat", std::string(caveat)}},
              .rows_key = "predictions",
              .columns = {{"young_bytes"},
                          {"tenuring"},
                          {"policy"},
                          {"collections"},
                          {"full_collections"},
                          {"copied_bytes"},
                          {"promoted_bytes"},
                          {"fits"}},
              .lead = {fmt::format(
                  "recorded with a young generation of about {}: {} ({} full), {} copied, {} promoted",
                  readable(ByteCount{demand.young_bytes}), counted(demand.collections, "collection"),
                  demand.full_collections, readable(ByteCount{demand.copied_bytes}),
                  readable(ByteCount{demand.promoted_bytes}))},
              .default_limit = 100};
  std::vector<Row> rows;
  for (const Prediction& prediction : simulate(demand, settings)) {
    const Setting& setting = settings[rows.size()];
    rows.push_back({ByteCount{setting.young_bytes}, std::uint64_t{setting.max_tenuring}, setting.policy.name,
                    Count{prediction.collections}, Count{prediction.full_collections},
                    ByteCount{prediction.copied_bytes}, ByteCount{prediction.promoted_bytes},
                    prediction.fits});
  }
  table.set_rows(std::move(rows));
  return table;
}

}  // namespace

Answer ask(Input& input, const SimulateQuery& query) {
  std::vector<std::uint64_t> sizes = query.young_bytes;
  std::vector<std::uint64_t> thresholds = query.tenuring;
  if (thresholds.empty()) thresholds = {oldest_age};
  if (std::ranges::max(thresholds) > oldest_age)
    throw UsageError(fmt::format("--tenuring is from 0 to {}", oldest_age));
  if (std::max<std::size_t>(sizes.size(), 1) * thresholds.size() * query.policies.size() > most_settings)
    throw UsageError(fmt::format("a sweep has at most {}", counted(most_settings, "setting")));

  Demand demand = *input.kept("", [&] { return read_demand(input.replay(), input.progress("replaying")); });
  demand.heap_bytes = query.heap_bytes.value_or(demand.heap_bytes);
  if (sizes.empty()) sizes = default_sizes(demand);
  std::vector<Setting> settings;
  for (const std::uint64_t young : sizes) {
    for (const std::uint64_t threshold : thresholds) {
      for (const PolicyType& policy : query.policies)
        settings.push_back({young, static_cast<unsigned>(threshold), policy});
    }
  }
  Answer answer{predictions_table(demand, settings), input.caveats()};
  answer.add(Caveat{CaveatKind::estimate, fmt::format("these are estimates: {}", caveat)});
  answer.add(unidentified_caveat(demand.unidentified, "they count as old"));
  return answer;
}

}  // namespace heapreel
