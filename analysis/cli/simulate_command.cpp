// The command that tries other generational settings on a recording.
#include <algorithm>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/query/simulate_query.h"

namespace heapreel {
namespace {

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

std::vector<std::uint64_t> pause_goals_from(const Arguments& arguments) {
  std::vector<std::uint64_t> goals;
  for (const std::string& entry : arguments.list("--pause-goal")) {
    // A bare number is in milliseconds, as in the JVM's flag.
    const Arguments one{.given = {{"--pause-goal", {parse_number(entry) ? entry + "ms" : entry}}}};
    goals.push_back(one.time("--pause-goal").value_or(std::chrono::nanoseconds{}).count());
  }
  return goals;
}

int run_simulate(Context& context) {
  const Arguments& arguments = context.arguments();
  return context.answer(SimulateQuery{
      numbers(arguments, "--young", &Arguments::size), numbers(arguments, "--tenuring", &Arguments::number),
      policies_from(arguments), arguments.size("--heap"), pause_goals_from(arguments)});
}

}  // namespace

Command simulate_command() {
  return {
      .name = "simulate",
      .summary = "The same program's collections and pauses under other generational settings",
      .parameters = {{"--young", "SIZE,...",
                      "Sizes of the young generation, as -Xmn; by default the recorded one and multiples",
                      Arity::list},
                     {"--tenuring", "N,...", "As -XX:MaxTenuringThreshold; 15 by default", Arity::list},
                     {"--policy", "adaptive|fixed|g1",
                      "Serial's layout with a falling or a fixed threshold, or G1's regions", Arity::list},
                     {"--pause-goal", "TIME,...", "Let G1 size the young generation, as -XX:MaxGCPauseMillis",
                      Arity::list},
                     {"--heap", "SIZE", "The whole heap, as -Xmx; by default as recorded"}},
      .details = "Record with a young generation no larger than the smallest that you want to try.",
      .examples = {"heapreel simulate run.reel --young 32m,64m --tenuring 1,15",
                   "heapreel simulate run.reel --pause-goal 20ms,100ms"},
      .run = run_simulate};
}

}  // namespace heapreel
