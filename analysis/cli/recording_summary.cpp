#include "analysis/cli/recording_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/diff/collections.h"
#include "analysis/output/readable.h"
#include "analysis/stats/stats.h"

namespace heapreel {
namespace {

/// Returns the number of collections.
std::size_t report_trace(const std::filesystem::path& path, bool is_one_of_several, Console& console) {
  const Recording recording(path);
  const PauseCost cost = pause_cost(recording.collections());
  const std::string jvm = fmt::format("process {} (JDK {}, {}): ", recording.run().process_id,
                                      recording.run().runtime_major, recording.run().collector);
  console.say(fmt::format("{}recorded {} in {} to {} ({})", is_one_of_several ? jvm : "",
                          counted(recording.collections().size(), "collection"),
                          readable(Nanoseconds{recording.duration_ns()}), path.string(),
                          readable(ByteCount{recording.file_bytes()})));
  if (recording.collections().empty()) return 0;
  const auto forced = std::ranges::count_if(recording.collections(), &CollectionInfo::requested_by_recorder);
  console.say(fmt::format(
      "recording added {} of pauses ({} of the run), at most {} at once{}",
      readable(Nanoseconds{cost.recorder_ns}), percent(cost.recorder_ns, recording.duration_ns()),
      readable(Nanoseconds{cost.longest_recorder_ns}),
      forced == 0 ? "" : "; that includes " + counted(forced, "full collection") + " that it forced"));
  if (recording.run().sites == SiteMode::all) {
    Replay replay(recording);
    const SiteCoverage sites = site_coverage(replay);
    console.say(fmt::format("the JVM did not report the site of {} of {} ({})",
                            readable(Count{sites.unreported().objects}),
                            counted(sites.allocated.objects, "allocation"),
                            percent(sites.unreported().objects, sites.allocated.objects)));
  }
  // Whoever stopped the recording has said why.
  if (!recording.complete()) console.warn(coverage_caveats(recording));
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
  const std::string name = shell_word((longest.string().starts_with('-') ? "./" : "") + longest.string());
  if (most_collections == 1) console.say(fmt::format("next: heapreel heap {}", name));
  if (most_collections > 1)
    console.say(fmt::format("next: heapreel leaks {0}, or heapreel diff {0} after:0 last", name));
  return !traces.empty();
}

}  // namespace heapreel
