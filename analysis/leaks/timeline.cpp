// Chooses the states of a trace that the verdict examines.
#include <algorithm>

#include "analysis/leaks/leaks.h"
#include "rebuild/replay/replay.h"

namespace heapreel {
namespace {

constexpr std::uint64_t fewest_moments = 12;
constexpr std::uint64_t most_moments = 48;
constexpr std::uint64_t objects_to_examine = 30'000'000;

/// Spreads them evenly over the bytes allocated. The last two are always kept, since the very last may show
/// the program torn down.
std::vector<Moment> thin_out(const std::vector<Moment>& all, std::uint64_t wanted) {
  if (all.size() <= wanted) return all;
  const std::uint64_t stride = (all.back().allocated_bytes - all.front().allocated_bytes) / wanted;
  std::vector<Moment> kept;
  std::uint64_t due = 0;
  bool gap = false;
  for (std::size_t index = 0; index < all.size(); ++index) {
    gap |= all[index].follows_gap;
    if (all[index].allocated_bytes < due && index + 2 < all.size()) continue;
    kept.push_back(all[index]);
    kept.back().follows_gap = std::exchange(gap, false);
    due = all[index].allocated_bytes + stride + 1;
  }
  return kept;
}

Timeline timeline_of(Replay& replay, const Structures& structures, const Progress& progress) {
  const Recording& recording = replay.recording();
  const std::vector<CollectionInfo>& collections = recording.collections();
  Timeline timeline;
  Moment moment;
  std::uint64_t most_objects = 1;
  for (std::uint32_t index = 0; index < collections.size(); ++index) {
    const CollectionInfo& collection = collections[index];
    moment.collection = GcIndex{index};
    replay.seek(before(moment.collection));
    for (const SampleRecord& sample : replay.samples()) {
      const ClassTraits& type = structures[sample.type];
      if (!type.platform)
        timeline.sites_by_class[type.name][sample.site] += sample.weight * static_cast<double>(sample.bytes);
    }
    replay.seek(after(moment.collection));
    moment.time_ns = collection.start_ns;
    moment.allocated_bytes += replay.totals().allocated.bytes;
    moment.follows_gap |= std::ranges::count(recording.gaps(), moment.collection, &Gap::collection) > 0;
    most_objects = std::max(most_objects, replay.totals().after.objects);
    if (progress) progress(index, 3 * collections.size());
    if (collection.kind == GcKind::other) continue;
    timeline.moments.push_back(moment);
    moment.follows_gap = false;
    if (!collection.requested_by_recorder) {
      timeline.ends_short_of_memory =
          collection.kind == GcKind::full && collection.cause_kind != GcCause::system_gc;
    }
  }
  timeline.moments =
      thin_out(timeline.moments, std::clamp(objects_to_examine / most_objects, fewest_moments, most_moments));
  timeline.ends_with_program = recording.complete() && recording.stop_reason().empty();
  timeline.load = [&replay](GcIndex collection) {
    replay.seek(after(collection));
    return replay.snapshot();
  };
  return timeline;
}

}  // namespace

LeakReport find_leaks(Replay& replay, const Descriptions& descriptions, const Progress& progress) {
  const Structures structures(*replay.recording().catalog(), descriptions);
  return find_leaks(timeline_of(replay, structures, progress), structures,
                    [&](std::size_t done, std::size_t total) {
                      if (progress) progress(total + 2 * done, 3 * total);
                    });
}

}  // namespace heapreel
