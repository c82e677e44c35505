#include "analysis/simulate/demand.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/output/readable.h"
#include "analysis/simulate/demand_observer.h"
#include "analysis/stats/succession.h"
#include "rebuild/replay/recorded_flags.h"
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
    interval.committed_bytes = info.committed_bytes;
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

}  // namespace

std::string why_no_demand(const Recording& recording) {
  if (recording.run().light)
    return "is a light trace, as with --light, so it lacks the lives of most objects";
  if (!recording.gaps().empty()) {
    const Gap& gap = recording.gaps()[0];
    return fmt::format("has a gap before collection {} ({}): no lifetime is known across it",
                       recording.number_of(gap.collection), gap.reason);
  }
  const std::size_t young = std::ranges::count_if(recording.collections(), [](const CollectionInfo& info) {
    return info.kind == GcKind::young || info.kind == GcKind::mixed;
  });
  if (young >= fewest_collections) return "";
  return fmt::format(
      "has {}, too few to show lifetimes: record with a small young generation, such as -Xmn16m",
      counted(young, "young collection"));
}

DemandObserver::DemandObserver(const Recording& recording, LifeTracker& lives, DeadHolderFinder* holders)
    : demand_{.intervals = std::vector<Interval>(recording.collections().size()),
              .heap_bytes = heap_limit_bytes(recording.run()),
              .survivor_ratio = std::max(
                  1U, static_cast<unsigned>(flag_value(recording.run(), "SurvivorRatio").value_or(8)))} {
  if (!recording.run().attached && recording.dropped_collections() == 0)
    demand_.threads_at_start = flag_value(recording.run(), "ParallelGCThreads");
  measure_eden(recording, demand_);
  lives.on_end([this, &recording, holders](const Life& life) {
    const Death end{end_of_copying(life, recording.collections()),
                    holders == nullptr ? Lifespan{} : holders->take(life.object.id)};
    if (end.at == life.origin.collection || life.object.space == SpaceKind::archive) return;
    Interval& interval = demand_.intervals[raw(life.origin.collection)];
    const bool was_young = life.promoted != never || is_young(life.object.space);
    const bool is_known = life.origin.arrival != Arrival::unidentified;
    (was_young && is_known ? interval.young : interval.old)[end] += life.object.bytes;
  });
}

void DemandObserver::observe(Replay& replay) {
  if (replay.state().side == Side::before) return;
  const CollectionInfo& info = replay.recording().collections()[raw(replay.state().collection)];
  const CollectionTotals& totals = replay.totals();
  demand_.unidentified += totals.unidentified;
  if (!collects(info.kind)) return;
  const bool is_full = info.kind == GcKind::full;
  const Pause pause{replay.state().collection, is_full, (is_full ? totals.after : totals.moved).bytes,
                    info.pause_ns};
  demand_.timed_pauses.push_back(pause);
  if (info.requested_by_recorder) return;
  demand_.pauses.push_back(pause);
  ++demand_.collections;
  if (is_full) {
    ++demand_.full_collections;
  } else {
    demand_.copied_bytes += totals.moved.bytes;
    demand_.promoted_bytes += totals.promoted.bytes;
  }
}

Demand with_heap(Demand demand, std::uint64_t heap_bytes) {
  demand.heap_bytes = heap_bytes;
  for (Interval& interval : demand.intervals) interval.committed_bytes = heap_bytes;
  return demand;
}

Demand read_demand(Replay& replay, const Progress& progress) {
  const Recording& recording = replay.recording();
  if (const std::string reason = why_no_demand(recording); !reason.empty())
    throw InputError(fmt::format("{} {}", recording.path().string(), reason));
  LifeTracker lives;
  DeadHolderFinder holders(lives);
  DemandObserver demand(recording, lives, &holders);
  observe_trace(replay, std::array<Observer*, 3>{&lives, &holders, &demand}, by_collection(progress));
  return demand.result();
}

}  // namespace heapreel
