#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/leaks_by_dumps.h"
#include "analysis/cli/leaks_options.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/leaks_query.h"
#include "analysis/query/leaks_text.h"

namespace heapreel {
namespace {

int run_leaks(Context& context) {
  std::vector<std::filesystem::path> inputs{context.input().path()};
  if (const auto more = context.arguments().given.find("DUMP"); more != context.arguments().given.end())
    inputs.insert(inputs.end(), more->second.begin(), more->second.end());
  if (inputs.size() > 1 || context.input().is_dump()) return show_leaks_in_dumps(context, inputs);
  const LeaksQuery query = leaks_query_from(context.arguments());
  const bool fails = fails_check(context.arguments(), verdict_on(context.input(), query)->verdict);
  context.show(ask(context.input(), query));
  if (omits_verdict(context.rendering().format))
    context.console().say(headline(*verdict_on(context.input(), query), context.input().recording()));
  return fails ? exit_check_failed : exit_done;
}

}  // namespace

Command leaks_command() {
  return {.name = "leaks",
          .summary = "Whether the program leaks, and which field to fix",
          .reads = Reads::trace_or_dump,
          .parameters =
              {{"DUMP", "", "Further heap dumps of the same program, to judge growth by", Arity::words},
               {"--check", "strict",
                "Exit with 1 if the verdict is a leak; if strict, also if it is inconclusive", Arity::flag},
               {"--horizon", "TIME", "Only watch growth that takes longer to fill the heap; 30d by default"},
               flag("--no-values", "Leave out the keys, which are the program's data"),
               structures_parameter()},
          .examples = {"heapreel leaks run.reel --check", "heapreel leaks app.hprof",
                       "heapreel leaks 1.hprof 2.hprof 3.hprof"},
          .run = run_leaks};
}

}  // namespace heapreel
