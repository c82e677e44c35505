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

int run_simulate(Context& context) {
  const Arguments& arguments = context.arguments();
  return context.answer(SimulateQuery{numbers(arguments, "--young", &Arguments::size),
                                      numbers(arguments, "--tenuring", &Arguments::number),
                                      policies_from(arguments), arguments.size("--heap")});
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
