// The command that gives a trace in figures.
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/stats_query.h"

namespace heapreel {
namespace {

int run_stats(Context& context) {
  const Arguments& arguments = context.arguments();
  StatsQuery query{.degrees_at = context.state(),
                   .rows = choice_from<StatsList>(arguments, "--show", stats_list_names())};
  if (arguments.has("--class")) query.classes = arguments.text("--class");
  return context.answer(query);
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
