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

std::vector<GcIndex> asked_collections(const Arguments& arguments, const Recording& recording) {
  std::vector<GcIndex> asked;
  for (const std::string& word : arguments.list("--gc")) asked.push_back(collection_named(recording, word));
  if (asked.size() > most_asked)
    throw UsageError(fmt::format("--gc takes at most {} collections", most_asked));
  return asked;
}

int run_report(Context& context) {
  const Arguments& arguments = context.arguments();
  Input& input = context.input();
  const Report report = make_report(input, {.collections = asked_collections(arguments, input.recording()),
                                            .quick = arguments.has("--quick"),
                                            .descriptions = descriptions_from(arguments)});
  const std::string page = report_page(report.data);
  context.write([&](std::ostream& out) { out << page; });
  context.console().warn(report.caveats);
  if (is_standard_output(arguments.text("--output"))) return exit_done;
  context.console().say(fmt::format("wrote {} ({}): open it in a browser", arguments.text("--output"),
                                    readable(ByteCount{page.size()})));
  return exit_done;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "One HTML page about the whole trace, which works offline",
          .writes = Writes::file,
          .parameters = {{"--gc", "N", "Hold these collections, beside those that the report chooses",
                          Arity::list},
                         flag("--quick", "Leave out the audit and the survival curves"),
                         structures_parameter()},
          .examples = {"heapreel report run.reel -o run.html"},
          .run = run_report};
}

}  // namespace heapreel
