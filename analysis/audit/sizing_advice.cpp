#include "analysis/audit/sizing_advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/simulate/g1_policy.h"
#include "analysis/simulate/simulate.h"
#include "rebuild/replay/recorded_flags.h"

namespace heapreel {
namespace {

/// A change is worth trying if it saves this share of the pause time.
constexpr double least_saving = 0.25;
/// A smaller change is preferred if it saves this share of what the best one does.
constexpr double good_enough = 0.75;

struct Candidate {
  std::string flags;
  Setting setting;
  std::uint64_t heap_bytes = 0;  ///< 0 keeps the recorded heap.
};

std::string heap_flags(std::uint64_t bytes, const Demand& demand) {
  const std::string initial = fmt::format("-Xms{}m", in_mebibytes(bytes));
  return bytes <= demand.heap_bytes ? initial : fmt::format("{} -Xmx{}m", initial, in_mebibytes(bytes));
}

/// The smallest change comes first, in both lists.
std::vector<Candidate> generational_candidates(const RunInfo& run, const Demand& demand) {
  const std::uint64_t recorded =
      std::max({fixed_young_bytes(run).value_or(0), demand.young_bytes, smallest_young_bytes(demand)});
  std::vector<Candidate> candidates;
  for (const std::uint64_t factor : {2, 4, 8}) {
    const std::uint64_t young = factor * ((recorded + mebibyte / 2) / mebibyte) * mebibyte;
    Candidate& candidate =
        candidates.emplace_back(Candidate{fmt::format("-Xmn{}m", young / mebibyte), {young}});
    if (young <= demand.heap_bytes / 2) continue;
    // The old generation keeps its size.
    candidate.heap_bytes = std::max(demand.heap_bytes, recorded + mebibyte) - recorded + young;
    candidate.flags += " " + heap_flags(candidate.heap_bytes, demand);
  }
  return candidates;
}

/// G1 sizes its young generation for its pause goal, within a share of the heap that it has committed.
std::vector<Candidate> g1_candidates(const RunInfo& run, const Demand& demand) {
  const std::uint64_t goal = pause_goal_ns(run);
  const bool is_fixed = fixed_young_bytes(run).has_value();
  const auto with = [&](std::uint64_t goal_ns, std::uint64_t heap_bytes) {
    const std::string flags = heap_bytes != 0 ? heap_flags(heap_bytes, demand)
                                              : fmt::format("-XX:MaxGCPauseMillis={}", goal_ns / 1'000'000);
    return Candidate{flags + (is_fixed ? " in place of -Xmn" : ""),
                     {.policy = g1_policy(), .pause_goal_ns = goal_ns},
                     heap_bytes};
  };
  if (is_fixed) return {with(goal, 0)};
  std::vector<Candidate> candidates;
  for (const std::uint64_t factor : {2, 4}) candidates.push_back(with(factor * goal, 0));
  const std::uint64_t committed = demand.intervals[demand.intervals.size() / 2].committed_bytes;
  for (const std::uint64_t factor : {2, 4})
    candidates.push_back(with(goal, in_mebibytes(factor * committed) * mebibyte));
  return candidates;
}

std::span<const Pause> from(std::span<const Pause> pauses, GcIndex first) {
  return {std::ranges::lower_bound(pauses, first, {}, &Pause::at), pauses.end()};
}

std::string estimate_text(const TimeEstimate& time) {
  return fmt::format("about {} ({} to {})", readable(Nanoseconds{time.expected_ns}),
                     readable(Nanoseconds{time.low_ns}), readable(Nanoseconds{time.high_ns}));
}

/// Simulated pauses after start-up, beside the recorded ones of the same stretch of the run.
struct Outcome {
  std::string flags;
  std::size_t collections = 0;
  TimeEstimate total;
  TimeEstimate worst;  ///< Of the whole run: a larger young generation lengthens start-up's pauses most.
  std::size_t recorded_collections = 0;
  std::uint64_t recorded_ns = 0;

  double ratio() const {
    return static_cast<double>(total.expected_ns + 1) / static_cast<double>(recorded_ns + 1);
  }
};

/// The stretch begins and ends at a simulated pause. Otherwise a large eden would be charged for what
/// start-up allocated, and not for the end of the run, which matters when it has only a few pauses.
Outcome compare(const std::string& flags, const Prediction& prediction, const Demand& demand,
                const PauseModel& model, GcIndex first) {
  std::span<const Pause> simulated = from(prediction.pauses, first);
  std::span<const Pause> recorded = from(demand.pauses, first);
  if (first != GcIndex{} && simulated.size() > 1 && simulated.front().at != simulated.back().at) {
    const auto following = [&](const Pause& pause) {
      return std::ranges::upper_bound(recorded, pause.at, {}, &Pause::at);
    };
    recorded = {following(simulated.front()), following(simulated.back())};
    simulated = simulated.subspan(1);
  }
  Outcome outcome{flags, simulated.size(), model.total(simulated), prediction.worst_pause, recorded.size()};
  for (const Pause& pause : recorded) outcome.recorded_ns += pause.ns;
  return outcome;
}

std::vector<Outcome> outcomes_of(const std::vector<Candidate>& candidates, const Demand& demand,
                                 GcIndex first) {
  const PauseModel model(demand.timed_pauses);
  std::vector<Outcome> outcomes;
  for (const auto& [flags, setting, heap_bytes] : candidates) {
    const Prediction prediction =
        simulate(heap_bytes == 0 ? demand : with_heap(demand, heap_bytes), {setting})[0];
    if (prediction.fits && prediction.is_supported)
      outcomes.push_back(compare(flags, prediction, demand, model, first));
  }
  return outcomes;
}

std::string predicted_advice(const RunInfo& run, const Demand& demand, GcIndex first) {
  const bool is_g1 = run.collector == "G1";
  const std::vector<Outcome> outcomes =
      outcomes_of((is_g1 ? g1_candidates : generational_candidates)(run, demand), demand, first);
  // The simulated G1 may do better than the real one with the same goal. That is no saving.
  double baseline = 1;
  if (is_g1 && !fixed_young_bytes(run)) {
    const Candidate unchanged{.setting = {.policy = g1_policy(), .pause_goal_ns = pause_goal_ns(run)}};
    for (const Outcome& outcome : outcomes_of({unchanged}, demand, first))
      baseline = std::min(baseline, outcome.ratio());
  }
  const auto saving = [&](const Outcome& outcome) { return 1 - outcome.ratio() / baseline; };
  double best = 0;
  for (const Outcome& outcome : outcomes) best = std::max(best, saving(outcome));
  if (best < least_saving) {
    return "A larger young generation would not save a quarter of the pause time, by simulation, and it "
           "makes pauses longer.";
  }

  const Outcome& chosen = *std::ranges::find_if(outcomes, [&](const Outcome& outcome) {
    return saving(outcome) >= std::max(least_saving, good_enough * best);
  });
  const std::uint64_t worst_ns = std::ranges::max(demand.pauses, {}, &Pause::ns).ns;
  return fmt::format(
      "Try {}: by simulation, {}there would be {} in place of {}, with {} of pauses in place of {}. {} the "
      "longest pause of the whole run would go from {} to {}.",
      chosen.flags, first == GcIndex{} ? "" : "in a stretch after start-up ",
      counted(chosen.collections, "collection"), chosen.recorded_collections, estimate_text(chosen.total),
      readable(Nanoseconds{chosen.recorded_ns}), chosen.worst.expected_ns > worst_ns ? "In return," : "And",
      readable(Nanoseconds{worst_ns}), estimate_text(chosen.worst));
}

}  // namespace

std::string sizing_advice(const RunInfo& run, const Demand* demand, GcIndex first) {
  const bool is_g1 = run.collector == "G1";
  std::string advice =
      demand != nullptr && !demand->pauses.empty()
          ? predicted_advice(run, *demand, first)
          : fmt::format(
                "A larger {} gives objects time to die, but pauses may get longer. This trace has a gap "
                "or too few collections to predict that.",
                is_g1 ? "-XX:MaxGCPauseMillis or heap" : "-Xmn");
  if (is_g1) advice += " Under G1, -Xmn switches off the sizing that meets the pause goal.";
  return advice;
}

}  // namespace heapreel
