// The command that tries other generational settings on a recording.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/output/readable.h"
#include "analysis/simulate/simulate.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_settings = 10'000;
constexpr std::uint64_t mebibyte = 1U << 20;
constexpr const char* caveat =
    "lifetimes are known only to the nearest recorded collection, and the model is of the Serial collector";

/// Each entry of a list, as `read` reads a single value.
std::vector<std::uint64_t> numbers(const Arguments& arguments, const std::string& key,
                                   std::optional<std::uint64_t> (Arguments::*read)(const std::string&)
                                       const) {
  std::vector<std::uint64_t> values;
  for (const std::string& entry : arguments.list(key))
    values.push_back((Arguments{.given = {{key, {entry}}}}.*read)(key).value_or(0));
  return values;
}

std::vector<PolicyType> policies_from(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const PolicyType& type : built_in_policies()) names.push_back(type.name);
  std::vector<PolicyType> policies;
  for (const std::string& typed : arguments.list("--policy", {names.front()}))
    policies.push_back(
        *std::ranges::find(built_in_policies(), parse_choice("--policy", typed, names), &PolicyType::name));
  return policies;
}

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
              .notes = {fmt::format("Note: these are estimates: {}.", caveat)},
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

int run_simulate(Context& context) {
  const Arguments& arguments = context.arguments();
  std::vector<std::uint64_t> sizes = numbers(arguments, "--young", &Arguments::size);
  std::vector<std::uint64_t> thresholds = numbers(arguments, "--tenuring", &Arguments::number);
  const std::vector<PolicyType> policies = policies_from(arguments);
  const std::optional<std::uint64_t> heap = arguments.size("--heap");
  if (thresholds.empty()) thresholds = {oldest_age};
  if (std::ranges::max(thresholds) > oldest_age)
    throw UsageError(fmt::format("--tenuring is from 0 to {}", oldest_age));
  if (std::max<std::size_t>(sizes.size(), 1) * thresholds.size() * policies.size() > most_settings)
    throw UsageError(fmt::format("a sweep has at most {}", counted(most_settings, "setting")));

  Demand demand = read_demand(context.input().replay(), context.progress("replaying"));
  demand.heap_bytes = heap.value_or(demand.heap_bytes);
  if (sizes.empty()) sizes = default_sizes(demand);
  std::vector<Setting> settings;
  for (const std::uint64_t young : sizes) {
    for (const std::uint64_t threshold : thresholds) {
      for (const PolicyType& policy : policies)
        settings.push_back({young, static_cast<unsigned>(threshold), policy});
    }
  }
  context.print(predictions_table(demand, settings));
  if (context.rendering().format != Format::text) context.warn(caveat);
  context.warn(unidentified_caveat(demand.unidentified, "they count as old"));
  return exit_done;
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "The same program under other generational settings",
          .parameters = {{"--young", "SIZE,...",
                          "Sizes of the young generation, as -Xmn; by default the recorded one and multiples",
                          Arity::list},
                         {"--tenuring", "N,...", "As -XX:MaxTenuringThreshold; 15 by default", Arity::list},
                         {"--policy", "adaptive|fixed",
                          "Whether the threshold falls when the survivor space fills", Arity::list},
                         {"--heap", "SIZE", "The whole heap, as -Xmx; by default as recorded"}},
          .details = "Record with a young generation no larger than the smallest that you want to try.",
          .examples = {"heapreel simulate run.reel --young 32m,64m --tenuring 1,15"},
          .run = run_simulate};
}

}  // namespace heapreel
