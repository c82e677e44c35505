#include <fmt/core.h>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/output/readable.h"
#include "rebuild/hprof/compare.h"
#include "rebuild/replay/verify.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

int verify_against_dump(Context& context) {
  const State state = context.state().value_or(State{});
  Input dump(context.arguments().text("--against"));
  if (!dump.is_dump())
    throw InputError(fmt::format("{} is a trace, and --against takes a heap dump", dump.path().string()));
  const hprof::Comparison found = hprof::compare(*context.snapshot(Identity::unused), dump.dump());

  context.console().warn(dump.caveats());
  Record set_aside;
  Table table;
  table.lead = {
      fmt::format("{}: {} {} {}", found.equal() ? "ok" : "FAILED", to_string(state),
                  found.equal() ? "equals" : "has " + counted(found.differences, "difference") + " from",
                  dump.path().string()),
      fmt::format("  compared {}, {} and {}", counted(found.objects, "object"),
                  counted(found.references, "reference"), counted(found.roots, "root"))};
  for (const auto& [allowance, count] : found.set_aside) {
    set_aside.push_back({std::string(name_of(allowance)), Count{count}});
    table.lead.push_back(fmt::format("  set aside, as a dump cannot show them: {} ({})", name_of(allowance),
                                     readable(Count{count})));
  }
  table.summary = {{"ok", found.equal()},
                   {"state", to_string(state)},
                   {"objects", Count{found.objects}},
                   {"classes", Count{found.classes}},
                   {"references", Count{found.references}},
                   {"roots", Count{found.roots}},
                   {"set_aside", set_aside},
                   {"differences", Count{found.differences}},
                   {"problems", list_of(found.first_differences)}};
  table.notes = found.first_differences;
  context.print(table);
  return found.equal() ? exit_done : exit_check_failed;
}

int run_verify(Context& context) {
  if (context.arguments().has("--against")) return verify_against_dump(context);
  if (context.arguments().has("--at"))
    throw UsageError("--at chooses the state for --against, which is missing");
  const Recording& recording = context.input().recording();
  const Verification found = verify(recording, context.progress("verifying"));
  const bool is_sound = found.problems.empty();
  Table table{{{"ok", is_sound},
               {"complete", recording.complete()},
               {"states", Count{found.states}},
               {"objects", Count{found.objects}},
               {"references", Count{found.references}},
               {"dangling", Count{found.dangling}},
               {"roots", Count{found.roots}},
               {"moves", Count{found.moves}},
               {"unidentified", found.unidentified},
               {"problems", list_of(found.problems)}}};
  table.lead = {fmt::format("{}: checked {}, with {}, {} ({} dangling), {} and {} in all",
                            is_sound ? "ok" : "FAILED", counted(found.states, "state"),
                            counted(found.objects, "object"), counted(found.references, "reference"),
                            readable(Count{found.dangling}), counted(found.roots, "root"),
                            counted(found.moves, "move"))};
  table.notes = found.problems;
  context.print(table);
  context.warn(gap_caveat(recording));
  context.warn(unidentified_caveat(found.unidentified, "their identity could not be proven"));
  return is_sound ? exit_done : exit_check_failed;
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .summary = "Check a trace against itself, or against a heap dump",
      .parameters = {{"--against", "DUMP", "A heap dump that the JVM wrote in the same pause as the state"},
                     at_parameter()},
      .details =
          "The exit status is 1 if the check fails. -XX:+HeapDumpBeforeFullGC and -XX:+HeapDumpAfterFullGC "
          "write such dumps.",
      .run = run_verify};
}

}  // namespace heapreel
