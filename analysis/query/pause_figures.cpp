#include "analysis/query/pause_figures.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/output/readable.h"

namespace heapreel {
namespace {

struct RecordedPause {
  std::uint64_t start_ns = 0;
  std::uint64_t total_ns = 0;
  std::optional<std::uint64_t> own_ns;  ///< Empty if the pause is the recorder's alone.
};

/// A light recording can write several records in one pause. Each then begins where the last one ended.
void add(std::vector<RecordedPause>& pauses, RecordedPause pause) {
  if (pauses.empty() || pauses.back().start_ns + pauses.back().total_ns != pause.start_ns)
    return pauses.push_back(pause);
  pauses.back().total_ns += pause.total_ns;
  if (pause.own_ns) pauses.back().own_ns = pauses.back().own_ns.value_or(0) + *pause.own_ns;
}

PauseFigures::Lengths lengths_of(std::vector<std::uint64_t> times) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  return {(times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2, times.back()};
}

}  // namespace

PauseFigures pause_figures(const Recording& recording) {
  PauseFigures figures;
  std::vector<RecordedPause> pauses;
  std::vector<std::uint64_t> added_to_skipped;
  std::vector<std::uint64_t> added_for_states;
  for (const CollectionInfo& info : recording.collections()) {
    for (const SkippedCollection& skipped : info.skipped) {
      add(pauses, {skipped.start_ns, skipped.pause_ns + skipped.recorder_ns, skipped.pause_ns});
      added_to_skipped.push_back(skipped.recorder_ns);
    }
    added_for_states.push_back(info.recorder_ns);
    const bool is_own = !info.is_observation() && !info.requested_by_recorder;
    add(pauses, {info.start_ns, info.pause_ns + info.recorder_ns,
                 is_own ? std::optional(info.pause_ns) : std::nullopt});
    figures.skipped += info.skipped.size();
    figures.read_after_pause += info.read_after_pause ? 1 : 0;
    const bool copies = info.kind == GcKind::young || info.kind == GcKind::mixed;
    figures.read_in_pause += copies && !info.read_after_pause && !info.lacks_before ? 1 : 0;
    figures.waits += info.waited_ns != 0 ? 1 : 0;
    figures.waited_ns += info.waited_ns;
    if (info.write_tracking != WriteTracking::not_needed || figures.write_tracking == WriteTracking::unknown)
      figures.write_tracking = info.write_tracking;
  }
  std::vector<std::uint64_t> without;
  std::vector<std::uint64_t> with;
  for (const RecordedPause& pause : pauses) {
    if (!pause.own_ns) continue;
    without.push_back(*pause.own_ns);
    with.push_back(pause.total_ns);
  }
  figures.collections = with.size();
  figures.added_to_skipped = lengths_of(std::move(added_to_skipped));
  figures.added_for_states = lengths_of(std::move(added_for_states));
  figures.without = lengths_of(std::move(without));
  figures.with = lengths_of(std::move(with));
  for (const RecordedPause& pause : pauses)
    figures.with.worst_ns = std::max(figures.with.worst_ns, pause.total_ns);
  return figures;
}

Record record_of(const PauseFigures& figures) {
  const auto time = [&](std::uint64_t ns) {
    return figures.collections == 0 ? Value() : Value(Nanoseconds{ns});
  };
  const bool is_known = figures.write_tracking != WriteTracking::unknown;
  return {{"median_pause_without_recorder_ns", time(figures.without.median_ns)},
          {"median_pause_with_recorder_ns", time(figures.with.median_ns)},
          {"worst_pause_without_recorder_ns", time(figures.without.worst_ns)},
          {"worst_pause_with_recorder_ns", Nanoseconds{figures.with.worst_ns}},
          {"write_tracking", is_known ? Value(std::string(name_of(figures.write_tracking))) : Value()},
          {"skipped_collections", Count{figures.skipped}},
          {"edens_read_after_the_pause", Count{figures.read_after_pause}},
          {"waited_for_eden_ns", Nanoseconds{figures.waited_ns}}};
}

std::vector<std::string> lines_of(const PauseFigures& figures, const RunInfo& run) {
  const auto time = [](std::uint64_t ns) { return readable(Nanoseconds{ns}); };
  if (run.concurrent) {
    return {
        fmt::format("a state added {} to its pause at the median, and {} at most; 'heapreel gcs' lists each",
                    time(figures.added_for_states.median_ns), time(figures.added_for_states.worst_ns)),
        figures.skipped == 0
            ? fmt::format("{} had no pause without a state", run.collector)
            : fmt::format("the agent added {} at the median, and {} at most, to the {} without a state",
                          time(figures.added_to_skipped.median_ns), time(figures.added_to_skipped.worst_ns),
                          counted(figures.skipped, "pause"))};
  }
  const char* tracking = figures.write_tracking == WriteTracking::on    ? "on"
                         : figures.write_tracking == WriteTracking::off ? "off"
                                                                        : "not needed for so small a heap";
  std::vector<std::string> lines{
      figures.collections == 0
          ? fmt::format("the program had no pause of its own; write tracking was {}", tracking)
          : fmt::format("the median pause was {} with the agent and {} without, and the worst {} and {}; "
                        "write tracking was {}",
                        time(figures.with.median_ns), time(figures.without.median_ns),
                        time(figures.with.worst_ns), time(figures.without.worst_ns), tracking)};
  if (figures.write_tracking == WriteTracking::off && !run.light) {
    lines.emplace_back(
        "without write tracking (Linux 6.7, and no seccomp filter) every pause reads all old objects; "
        "--light avoids that");
  }
  constexpr std::uint64_t noticeable_ns = 10'000'000;
  if (2 * figures.read_in_pause > figures.collections &&
      figures.with.median_ns > figures.without.median_ns + noticeable_ns) {
    lines.push_back(fmt::format(
        "{} read eden within the pause, most often because the heap, the machine or the container is short "
        "of memory; {}",
        counted(figures.read_in_pause, "collection"),
        run.light ? "a larger -Xms or a smaller -Xmn avoids that" : "a smaller -Xmn or --light avoids that"));
  }
  if (figures.waits != 0) {
    lines.push_back(fmt::format("{} waited {} in all, because the previous eden was still being read",
                                counted(figures.waits, "pause"), time(figures.waited_ns)));
  }
  return lines;
}

}  // namespace heapreel
