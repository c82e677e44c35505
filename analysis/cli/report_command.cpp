#include <fmt/core.h>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/output/readable.h"
#include "analysis/output/standard_output.h"
#include "analysis/report/page.h"
#include "analysis/report/report.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t most_asked = 12;

std::vector<GcIndex> asked_collections(const Arguments& arguments, const Input& input) {
  if (input.is_dump() && arguments.has("--gc"))
    throw UsageError(
        fmt::format("{} is a heap dump, which has no collections: leave out --gc", input.path().string()));
  std::vector<GcIndex> asked;
  for (const std::string& word : arguments.list("--gc"))
    asked.push_back(collection_named(input.recording(), word));
  if (asked.size() > most_asked)
    throw UsageError(fmt::format("--gc takes at most {} collections", most_asked));
  return asked;
}

int run_report(Context& context) {
  const Arguments& arguments = context.arguments();
  Input& input = context.input();
  const bool values = !arguments.has("--no-values");
  const Report report = make_report(input, {.collections = asked_collections(arguments, input),
                                            .quick = arguments.has("--quick"),
                                            .descriptions = descriptions_from(arguments),
                                            .values = values});
  const std::string page = report_page(report.data);
  context.write([&](std::ostream& out) { out << page; });
  context.console().warn(report.caveats);
  if (values && has_program_data(input))
    context.console().say(
        "the report holds data of the program, such as the text of keys; --no-values leaves that out");
  if (is_standard_output(arguments.text("--output"))) return exit_done;
  context.console().say(fmt::format("wrote {} ({}): open it in a browser", arguments.text("--output"),
                                    readable(ByteCount{page.size()})));
  return exit_done;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "One HTML page about a trace or a heap dump, which works offline",
          .reads = Reads::trace_or_dump,
          .writes = Writes::file,
          .parameters = {{"--gc", "N", "Hold these collections, beside those that the report chooses",
                          Arity::list},
                         flag("--quick", "Leave out the audit and the survival curves"),
                         flag("--no-values", "Leave out the keys, which are the program's data"),
                         structures_parameter()},
          .examples = {"heapreel report run.reel -o run.html",
                       "heapreel report app.hprof --no-values -o app.html"},
          .run = run_report};
}

}  // namespace heapreel
