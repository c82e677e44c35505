#include "analysis/simulate/demand.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "analysis/output/readable.h"
#include "analysis/simulate/dead_holders.h"
#include "analysis/stats/succession.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::size_t fewest_collections = 3;
constexpr std::uint64_t unsupported_part = 10;

struct Room {
  std::uint64_t used = 0;
  std::uint64_t capacity = 0;
  std::size_t spaces = 0;
};

Room eden_at(const Recording& recording, State state) {
  Room eden;
  for (const Space& space : spaces_at(recording, state)) {
    if (space.kind == SpaceKind::eden)
      eden = {eden.used + space.used().bytes(), eden.capacity + (space.end - space.bottom), eden.spaces + 1};
  }
  return eden;
}

bool is_for_room(const CollectionInfo& info) {
  return info.cause_kind == GcCause::allocation || info.cause_kind == GcCause::humongous_allocation ||
         info.cause_kind == GcCause::periodic || info.cause_kind == GcCause::unknown;
}

void refuse_unfit(const Recording& recording) {
  const std::string name = recording.path().string();
  if (!recording.gaps().empty()) {
    throw InputError(fmt::format("{} has a gap before collection {} ({}): no lifetime is known across it",
                                 name, raw(recording.gaps()[0].collection), recording.gaps()[0].reason));
  }
  const std::size_t young = std::ranges::count_if(recording.collections(), [](const CollectionInfo& info) {
    return info.kind == GcKind::young || info.kind == GcKind::mixed;
  });
  if (young < fewest_collections) {
    throw InputError(fmt::format(
        "{} has {}, too few to show lifetimes: record with a small young generation, such as -Xmn16m", name,
        counted(young, "young collection")));
  }
}

unsigned survivor_ratio_of(const RunInfo& run) {
  constexpr std::string_view prefix = "-XX:SurvivorRatio=";
  unsigned ratio = 8;
  for (const std::string& flag : run.flags) {
    if (flag.starts_with(prefix))
      std::from_chars(flag.data() + prefix.size(), flag.data() + flag.size(), ratio);
  }
  return std::max(ratio, 1U);
}

/// A young collection also copies what references and dead old objects hold. Where the recorded ones did, so
/// do the simulated ones.
GcIndex end_of_copying(const Life& life, std::span<const CollectionInfo> collections) {
  if (life.object.space == SpaceKind::survivor) return life.reclaimed;
  if (life.promoted == never || collections[raw(life.promoted)].kind == GcKind::full) return life.death();
  return std::max(life.death(), GcIndex{raw(life.promoted) + 1});
}

void measure_eden(const Recording& recording, Demand& demand) {
  std::vector<std::uint64_t> fills, capacities;
  std::uint64_t left_over = 0, slack = 0, total = 0;
  for (std::uint32_t index = 0; index < demand.intervals.size(); ++index) {
    const CollectionInfo& info = recording.collections()[index];
    const Room eden = eden_at(recording, before(GcIndex{index}));
    Interval& interval = demand.intervals[index];
    interval.eden_bytes = eden.used - std::min(eden.used, left_over);
    interval.is_recorders = info.requested_by_recorder || info.at_exit;
    interval.forces_full = info.kind == GcKind::full && !info.requested_by_recorder && !is_for_room(info);
    left_over = collects(info.kind) ? 0 : eden.used;
    fills.push_back(interval.eden_bytes);
    total += interval.eden_bytes;
    if (!collects(info.kind) || !is_for_room(info)) continue;
    capacities.push_back(eden.capacity);
    if (eden.spaces == 1) slack += eden.capacity - eden.used;
  }
  std::ranges::sort(fills, std::greater());
  auto fill = fills.begin();
  for (std::uint64_t larger = *fill; larger <= total / unsupported_part && fill + 1 != fills.end();)
    larger += *++fill;
  demand.smallest_eden_bytes = *fill;
  std::ranges::sort(capacities);
  const std::uint64_t eden = capacities.empty() ? *fill : capacities[capacities.size() / 2];
  demand.young_bytes = eden + 2 * eden / demand.survivor_ratio;
  demand.eden_slack_bytes = capacities.empty() ? 0 : slack / capacities.size();
}

/// Sums up what the recorded collections really did.
class RecordedWork final : public Observer {
 public:
  explicit RecordedWork(Demand& demand) : demand_(demand) {}

  void observe(Replay& replay) override {
    if (replay.state().side == Side::before) return;
    const CollectionInfo& info = replay.recording().collections()[raw(replay.state().collection)];
    demand_.unidentified += replay.totals().unidentified;
    if (info.requested_by_recorder || !collects(info.kind)) return;
    ++demand_.collections;
    if (info.kind == GcKind::full) {
      ++demand_.full_collections;
    } else {
      demand_.copied_bytes += replay.totals().moved.bytes;
      demand_.promoted_bytes += replay.totals().promoted.bytes;
    }
  }

 private:
  Demand& demand_;
};

}  // namespace

Demand read_demand(Replay& replay, const Progress& progress) {
  const Recording& recording = replay.recording();
  refuse_unfit(recording);
  Demand demand{.intervals = std::vector<Interval>(recording.collections().size()),
                .heap_bytes = recording.run().reserved.bytes(),
                .survivor_ratio = survivor_ratio_of(recording.run())};
  measure_eden(recording, demand);
  LifeTracker lives;
  DeadHolderFinder holders(lives);
  lives.on_end([&](const Life& life) {
    const Death end{end_of_copying(life, recording.collections()), holders.take(life.object.id)};
    if (end.at == life.origin.collection || life.object.space == SpaceKind::archive) return;
    Interval& interval = demand.intervals[raw(life.origin.collection)];
    const bool was_young = life.promoted != never || is_young(life.object.space);
    const bool is_known = life.origin.arrival != Arrival::unidentified;
    (was_young && is_known ? interval.young : interval.old)[end] += life.object.bytes;
  });
  RecordedWork work(demand);
  observe_trace(replay, std::array<Observer*, 3>{&lives, &holders, &work}, by_collection(progress));
  return demand;
}

}  // namespace heapreel
