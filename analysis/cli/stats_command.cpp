// The command that gives a trace in figures.
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/lifetimes_query.h"
#include "analysis/query/stats_query.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

int run_stats(Context& context) {
  const Arguments& arguments = context.arguments();
  StatsQuery query{.degrees_at = context.state(),
                   .rows = choice_from<StatsList>(arguments, "--show", stats_list_names())};
  if (arguments.has("--class")) query.classes = arguments.text("--class");
  if (!arguments.has("--by")) return context.answer(query);
  if (query.rows.value_or(StatsList::survival) != StatsList::survival || arguments.has("--at"))
    throw UsageError(
        "--by gives lifetimes over the whole run: it goes with --show survival, and not with --at");
  return context.answer(LifetimesQuery{chain_from(arguments), query.classes, query.rows.has_value()});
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
                     {"--by", "KEY,...",
                      "Survival and lifetimes for each group; the keys are those of 'heap'", Arity::list},
                     structures_parameter(),
                     {"--class", "PATTERN", "Only the objects of these classes; * stands for any characters"},
                     {"--at", "STATE", "The state whose degrees are counted; the last by default"}},
      .examples = {"heapreel stats run.reel", "heapreel stats run.reel --by site",
                   "heapreel stats run.reel --class 'org.h2.*' --show survival --format csv"},
      .run = run_stats};
}

}  // namespace heapreel
