// The command that writes for other tools.
#include <fmt/core.h>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/export/events.h"
#include "analysis/export/pprof.h"
#include "analysis/export/sqlite.h"
#include "analysis/output/standard_output.h"
#include "analysis/query/light_trace.h"
#include "rebuild/hprof/writer.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// For a trace.
State chosen_state(const Context& context) { return context.state().value_or(State{}); }

void export_hprof(Context& context) {
  const auto heap = context.snapshot(Identity::unused);
  context.write([&](std::ostream& out) { hprof::write_dump(*heap, out); });
  context.warn(pointers_caveat(*heap));
}

void export_events(Context& context) {
  std::vector<std::string> names = context.arguments().list("--events", event_names());
  for (std::string& name : names) name = parse_choice("--events", name, event_names());
  const Recording& recording = context.input().recording();
  refuse_if_light(recording, "an export of events");
  context.warn(gap_caveat(recording));
  context.warn(pointers_caveat(recording));
  const bool is_piped = is_standard_output(context.arguments().text("--output", "-"));
  const Progress progress = is_piped ? Progress() : context.progress("exporting");
  std::optional<GcIndex> last;
  if (context.arguments().has("--at")) last = context.state().value().collection;
  context.write(
      [&](std::ostream& out) { write_events(context.input().replay(), names, out, progress, last); });
}

void export_sqlite(Context& context) {
  const bool wants_all = context.arguments().choice("--objects", {"all", "survivors"}) == "all";
  if (is_standard_output(context.arguments().text("--output")) ||
      !std::filesystem::is_regular_file(context.output_path()))
    throw UsageError("a database cannot be written to a pipe or a device: give -o a file");
  if (context.input().is_dump())
    return write_sqlite(*context.snapshot(Identity::unused), context.output_path());
  const Recording& recording = context.input().recording();
  refuse_if_light(recording, "an export to SQLite");
  const State state = chosen_state(context);
  context.warn(gap_caveat(recording));
  if (state.side == Side::before) context.warn(pointers_caveat(recording));
  write_sqlite(context.input().replay(), state, wants_all ? ObjectChoice::all : ObjectChoice::survivors,
               context.output_path(), context.progress("exporting"));
}

/// Of the allocations, the live heap, or both.
void export_stacks(Context& context, bool as_pprof) {
  const Arguments& arguments = context.arguments();
  Input& input = context.input();
  const bool counts_objects = arguments.choice("--measure", {"bytes", "objects"}) == "objects";
  const std::string of = arguments.has("--of") ? arguments.choice("--of", {"allocations", "live"})
                         : input.is_dump() || input.recording().run().light ? "live"
                         : as_pprof                                         ? "both"
                         : arguments.has("--at")                            ? "live"
                                                                            : "allocations";
  if (of != "live") refuse_if_light(input.recording(), "a profile of allocations");
  std::vector<Profile> profiles;
  if (of != "live")
    profiles.push_back(
        {"alloc", allocation_stacks(input.replay(), chosen_state(context), context.progress("replaying"))});
  if (of != "allocations") profiles.push_back({"inuse", live_stacks(*context.snapshot(Identity::needed))});
  const Catalog& catalog = input.catalog();
  context.write([&](std::ostream& out) {
    if (as_pprof) return write_pprof(profiles, catalog, out);
    write_folded(profiles[0].stacks, catalog, counts_objects ? &Amount::objects : &Amount::bytes, out);
  });
  if (input.is_dump()) return context.warn("a heap dump has no allocation stacks: this has classes alone");
  context.warn(gap_caveat(input.recording()));
  const SiteMode sites = input.recording().run().sites;
  if (sites == SiteMode::off) context.warn("the trace has no allocation stacks: record with --sites sampled");
  if (sites == SiteMode::sampled)
    context.warn("each class's total is exact, and its split by stack is estimated from samples");
}

int run_export(Context& context) {
  const Arguments& arguments = context.arguments();
  const std::string format = arguments.choice("--as", {"hprof", "sqlite", "pprof", "folded", "events"});
  const auto only_for = [&](const std::string& option, bool applies) {
    if (arguments.has(option) && !applies)
      throw UsageError(fmt::format("{} does not go with --as {}", option, format));
  };
  only_for("--events", format == "events");
  only_for("--objects", format == "sqlite");
  only_for("--of", format == "pprof" || format == "folded");
  only_for("--measure", format == "folded");
  if (!arguments.has("--output") && format != "events" && format != "folded")
    throw UsageError(fmt::format("--as {} is no text: name a file with -o", format));

  if (format == "hprof") export_hprof(context);
  if (format == "sqlite") export_sqlite(context);
  if (format == "events") export_events(context);
  if (format == "pprof" || format == "folded") export_stacks(context, format == "pprof");
  return exit_done;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .summary = "Write a state, or the whole trace, for other tools",
      .reads = Reads::trace_or_dump,
      .writes = Writes::stream,
      .parameters =
          {{"--as", "hprof|sqlite|pprof|folded|events",
            "A heap dump with all values zero, a database, a profile, folded stacks, or one event a line",
            Arity::one, true},
           at_parameter(),
           {"--of", "allocations|live", "For pprof and folded: all allocations, or the live heap at --at"},
           {"--measure", "bytes|objects", "For folded: what the numbers count"},
           {"--objects", "all|survivors",
            "For sqlite: 'survivors' leaves out what dies in its first collection"},
           {"--events", "NAME,...", "For events: only these, such as alloc,free", Arity::list}},
      .details = "Without -o, events and folded stacks go to standard output.",
      .examples = {"heapreel export run.reel --as hprof --at after:7 -o after7.hprof",
                   "heapreel export run.reel --as sqlite --objects survivors -o run.db",
                   "heapreel export run.reel --as folded --of live -o live.folded",
                   "heapreel export run.reel --as events --events promote | cut -f4 | sort | uniq -c"},
      .run = run_export};
}

}  // namespace heapreel
