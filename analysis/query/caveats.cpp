#include "analysis/query/caveats.h"

#include <fmt/core.h>

#include <array>

#include "analysis/output/readable.h"
#include "tracing/read/trace_reader.h"

namespace heapreel {
namespace {

std::optional<Caveat> missing_pointers_if(bool are_missing) {
  if (!are_missing) return std::nullopt;
  return Caveat{CaveatKind::missing_pointers,
                "the trace was recorded with --pointers live: objects that die in their first collection "
                "show no references"};
}

/// Empty if the trace reaches to the end that was asked for.
std::string why_incomplete(const Recording& recording) {
  const std::string name = recording.path().string();
  const std::string whole = counted(recording.collections().size(), "collection");
  if (!recording.reader().damage().empty())
    return fmt::format("{}; the trace is cut short there, after {}", recording.reader().damage(), whole);
  if (!recording.complete())
    return fmt::format("{} is cut short or still being written: it ends after {}", name, whole);
  if (!recording.stop_reason().empty())
    return fmt::format("{} ends before its program did: {}", name, recording.stop_reason());
  if (recording.lacks_last_state()) {
    const std::uint64_t last_ns =
        recording.collections().empty() ? 0 : recording.collections().back().start_ns;
    return fmt::format("{} has no state of its last {}: the heap could not be read when the recording ended",
                       name, readable(Nanoseconds{recording.duration_ns() - last_ns}));
  }
  return "";
}

}  // namespace

std::string_view name_of(CaveatKind kind) {
  static constexpr std::array names{
      "incomplete", "dropped",    "gap",  "unidentified", "missing_pointers", "no_sites",
      "estimate",   "stale_root", "dump", "no_match",     "left_out"};
  return names.at(raw(kind));
}

List records_of(const Caveats& caveats) {
  List records;
  for (const Caveat& caveat : caveats)
    records.emplace_back(Record{{"kind", std::string(name_of(caveat.kind))}, {"text", caveat.text}});
  return records;
}

Caveat unidentified_object_caveat() {
  return {CaveatKind::unidentified, "the object is unidentified: it may have lived under another id before"};
}

Caveats coverage_caveats(const Recording& recording) {
  Caveats caveats;
  if (std::string reason = why_incomplete(recording); !reason.empty())
    caveats.push_back({CaveatKind::incomplete, std::move(reason)});
  if (recording.dropped_collections() != 0) {
    const std::uint64_t first = recording.collections().empty() ? 0 : recording.number_of(GcIndex{0});
    caveats.push_back(
        {CaveatKind::dropped,
         fmt::format("{} has dropped its first {} to keep within its size; the rest count from {}",
                     recording.path().string(), counted(recording.dropped_collections(), "collection"),
                     first)});
  }
  return caveats;
}

std::optional<Caveat> gap_caveat(const Recording& recording, std::optional<State> since,
                                 std::optional<State> until) {
  std::vector<Gap> gaps;
  for (const Gap& gap : recording.gaps()) {
    if ((!since || gap.collection > since->collection) && (!until || gap.collection <= until->collection))
      gaps.push_back(gap);
  }
  if (gaps.empty()) return std::nullopt;
  return Caveat{
      CaveatKind::gap,
      fmt::format("the trace has {} before collection {} ({}): objects get new ids there, and what came and "
                  "went during a gap is not counted",
                  gaps.size() == 1 ? "a gap" : counted(gaps.size(), "gap") + ", the first",
                  recording.number_of(gaps[0].collection), gaps[0].reason)};
}

std::optional<Caveat> unidentified_caveat(Amount unidentified, const std::string& consequence) {
  if (unidentified.objects == 0) return std::nullopt;
  return Caveat{CaveatKind::unidentified, fmt::format("{} ({}) may be earlier objects under new ids: {}",
                                                      counted(unidentified.objects, "unidentified object"),
                                                      readable(ByteCount{unidentified.bytes}), consequence)};
}

std::optional<Caveat> pointers_caveat(const Recording& recording) {
  return missing_pointers_if(recording.run().pointers == PointerMode::live);
}

std::optional<Caveat> pointers_caveat(const Snapshot& heap) {
  return missing_pointers_if(!heap.data().has_garbage_pointers);
}

std::optional<Caveat> sampling_caveat(const Recording& recording) {
  const RunInfo& run = recording.run();
  if (run.sites == SiteMode::all) return std::nullopt;
  if (run.sites == SiteMode::off) {
    return Caveat{CaveatKind::no_sites,
                  "the trace has no allocation sites or threads: record with --sites sampled"};
  }
  return Caveat{CaveatKind::estimate,
                fmt::format("the split by site or thread is an estimate, from one sample in about {} "
                            "allocated; totals are exact",
                            readable(ByteCount{run.sample_interval_bytes}))};
}

}  // namespace heapreel
