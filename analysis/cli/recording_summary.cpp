#include "analysis/cli/recording_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/query/keys_text.h"
#include "analysis/query/pause_figures.h"
#include "analysis/stats/stats.h"

namespace heapreel {
namespace {

/// `12 collections and 3 observations`, in the whole run.
std::string pauses_text(const RunCost& cost) {
  return counted(cost.collections, "collection") +
         (cost.observations == 0 ? "" : " and " + counted(cost.observations, "observation"));
}

/// Returns the number of collections and observations that the trace holds.
std::size_t report_trace(const std::filesystem::path& path, bool is_one_of_several, Console& console) {
  const Recording recording(path);
  const RunCost& cost = recording.cost();
  const std::string& main_class = recording.run().main_class;
  const std::string jvm =
      fmt::format("{}process {} (JDK {}, {}): ", main_class.empty() ? "" : main_class + ", ",
                  recording.run().process_id, recording.run().runtime_major, recording.run().collector);
  console.say(fmt::format("{}recorded {} in {} to {} ({})", is_one_of_several ? jvm : "", pauses_text(cost),
                          readable(Nanoseconds{recording.duration_ns()}), path.string(),
                          readable(ByteCount{recording.file_bytes()})));
  if (recording.run().value_length > 0) console.say(program_data_text(recording.run().value_length));
  // Whoever stopped the recording has said why.
  if (!recording.complete() || recording.lacks_last_state()) console.warn(coverage_caveats(recording));
  if (recording.collections().empty()) return 0;
  if (recording.run().light)
    console.say("the trace is light, and has " + counted(recording.collections().size(), "state") +
                " of the heap");
  if (recording.dropped_collections() != 0) {
    console.say(
        fmt::format("to keep within its size, the trace dropped the first {} of them, up to {} into the run",
                    readable(Count{recording.dropped_collections()}),
                    readable(Nanoseconds{recording.collections().front().start_ns})));
  }
  const std::uint64_t forced = cost.forced_collections;
  console.say(fmt::format(
      "recording added {} of pauses ({} of the run), at most {} at once{}",
      readable(Nanoseconds{cost.recorder_ns}), percent(cost.recorder_ns, recording.duration_ns()),
      readable(Nanoseconds{cost.longest_recorder_ns}),
      forced == 0 ? "" : "; that includes " + counted(forced, "full collection") + " that it forced"));
  for (const std::string& line : lines_of(pause_figures(recording), recording.run())) console.say(line);
  if (recording.run().sites == SiteMode::all) {
    Replay replay(recording);
    const SiteCoverage sites = site_coverage(replay);
    console.say(fmt::format("the JVM did not report the site of {} of {} ({})",
                            readable(Count{sites.unreported().objects}),
                            counted(sites.allocated.objects, "allocation"),
                            percent(sites.unreported().objects, sites.allocated.objects)));
  }
  console.warn(gap_caveat(recording));
  return recording.collections().size();
}

}  // namespace

bool report_traces(const TracePlace& place, Console& console) {
  const std::vector<std::filesystem::path> traces = place.written();
  std::filesystem::path longest;
  std::size_t most_collections = 0;
  for (const std::filesystem::path& trace : traces) {
    try {
      const std::size_t collections = report_trace(trace, traces.size() > 1, console);
      if (collections > most_collections) longest = trace;
      most_collections = std::max(most_collections, collections);
    } catch (const std::exception& error) {
      console.warn(error.what());
    }
  }
  if (traces.size() > 1) {
    // The longest trace is often a build tool's own.
    console.say("next: heapreel leaks TRACE, for one of these; 'heapreel leaks -- COMMAND' judges every JVM");
    return true;
  }
  const std::string name = shell_word((longest.string().starts_with('-') ? "./" : "") + longest.string());
  if (most_collections == 1) console.say(fmt::format("next: heapreel heap {}", name));
  if (most_collections > 1)
    console.say(fmt::format("next: heapreel leaks {0}, or heapreel diff {0} after:{1} last", name,
                            Recording(longest).number_of(GcIndex{0})));
  return !traces.empty();
}

}  // namespace heapreel
