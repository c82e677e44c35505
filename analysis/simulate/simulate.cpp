#include "analysis/simulate/simulate.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "analysis/output/readable.h"
#include "analysis/simulate/g1_policy.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::uint64_t space_alignment = 64U << 10;
/// The recorded young size must pass, however the runtime rounded its spaces.
constexpr double tolerance = 0.98;
/// G1 frees old garbage once the old regions have this share of the heap: InitiatingHeapOccupancyPercent.
constexpr double marking_share = 0.45;

std::uint64_t survivor_bytes(std::uint64_t young, const Demand& demand) {
  return young / (demand.survivor_ratio + 2) / space_alignment * space_alignment;
}
std::uint64_t eden_bytes(std::uint64_t young, const Demand& demand) {
  return young - 2 * survivor_bytes(young, demand);
}

bool is_supported(std::uint64_t young, const Demand& demand) {
  return young > 0 && static_cast<double>(eden_bytes(young, demand)) >=
                          tolerance * static_cast<double>(demand.smallest_eden_bytes);
}

void check_young(std::uint64_t young, const Demand& demand) {
  if (!is_supported(young, demand)) {
    throw UsageError(
        fmt::format("cannot simulate a young generation of {}: lifetimes are known only to the nearest "
                    "recorded collection, so "
                    "this trace supports {}m and more. Record with a smaller -Xmn",
                    readable(ByteCount{young}), smallest_young_bytes(demand) / mebibyte));
  }
  if (young >= demand.heap_bytes) {
    throw UsageError(
        fmt::format("a young generation of {} leaves no old space in a heap of {}: give a larger --heap",
                    readable(ByteCount{young}), readable(ByteCount{demand.heap_bytes})));
  }
}

void add(const Deaths& from, Deaths& to) {
  for (const auto& [death, bytes] : from) to[death] += bytes;
}

class Simulation {
 public:
  Simulation(const Demand& demand, const PauseModel& model, const Setting& setting)
      : demand_(demand),
        model_(model),
        policy_(setting.policy.make()),
        young_bytes_(setting.young_bytes),
        max_tenuring_(setting.max_tenuring),
        threshold_(setting.max_tenuring) {
    if (setting.pause_goal_ns == 0) return;
    goal_ = PauseGoal{static_cast<double>(setting.pause_goal_ns) - model.fixed_ns(), model.ns_per_byte(),
                      demand.threads_at_start};
    young_bytes_ = smallest_g1_young_bytes(heap_bytes_at(GcIndex{0}));
  }

  Prediction run() {
    const std::vector<Interval>& intervals = demand_.intervals;
    std::int64_t filled = 0;  // Negative after a collection that was taken early.
    std::uint64_t allocated = 0, missed = 0;
    for (std::uint32_t index = 0; index < intervals.size(); ++index) {
      const Interval& interval = intervals[index];
      add(interval.young, by_age_[0]);
      for (const auto& [death, bytes] : interval.old) promote(death, bytes);
      filled += interval.eden_bytes;
      eden_used_ += interval.eden_bytes;
      allocated += interval.eden_bytes;
      const bool is_last = index + 1 == intervals.size();
      // Do not simulate a collection at the recorder's last one, where the program has let go of everything.
      const std::int64_t next = is_last ? 0 : intervals[index + 1].eden_bytes;
      const bool next_is_end = index + 2 == intervals.size() && intervals.back().is_recorders;
      const std::uint64_t capacity = eden_capacity();
      const std::int64_t room = capacity - std::min(demand_.eden_slack_bytes, capacity / 2);
      if (interval.forces_full) {
        collect_fully(GcIndex{index});
        filled = 0;
      } else if (filled + (next_is_end ? next : next / 2) >= room && !(is_last && interval.is_recorders)) {
        scavenge(GcIndex{index});
        filled -= room;
        // A goal can shrink eden until a further collection is due, which the trace has no state for.
        if (goal_ && filled > room) missed += std::exchange(filled, 0);
      }
    }
    result_.is_supported = missed <= allocated / 10;
    result_.mean_young_bytes =
        result_.collections == 0 ? young_bytes_ : young_bytes_sum_ / result_.collections;
    result_.total_pause = model_.total(result_.pauses);
    result_.worst_pause = model_.worst(result_.pauses);
    return result_;
  }

 private:
  std::uint64_t old_capacity() const { return demand_.heap_bytes - young_bytes_; }

  std::uint64_t heap_bytes_at(GcIndex now) const {
    const std::uint64_t committed = demand_.intervals[raw(now)].committed_bytes;
    return committed == 0 ? demand_.heap_bytes : std::min(committed, demand_.heap_bytes);
  }

  std::uint64_t survivor_capacity() const {
    return policy_->has_regions() ? young_bytes_ / demand_.survivor_ratio
                                  : survivor_bytes(young_bytes_, demand_);
  }

  std::uint64_t eden_capacity() const {
    if (!policy_->has_regions()) return eden_bytes(young_bytes_, demand_);
    return young_bytes_ - std::min(survivors_, young_bytes_ / 2);
  }

  void note_pause(GcIndex now, bool is_full, std::uint64_t bytes) {
    ++result_.collections;
    result_.pauses.push_back({now, is_full, bytes});
    young_bytes_sum_ += young_bytes_;
    eden_used_ = 0;
  }

  void free_old_garbage(GcIndex now) {
    old_freed_at_ = now;
    old_bytes_ = collect(old_, now);
  }

  void promote(const Death& death, std::uint64_t bytes) {
    old_[{death.at}] += bytes;
    old_bytes_ += bytes;
  }

  /// Whether it was promoted while it lived, and has not been freed since.
  bool is_in_old_space(Lifespan holder) const {
    return raw(holder.birth) < first_promoted_.size() && first_promoted_[raw(holder.birth)] < holder.death &&
           holder.death > old_freed_at_;
  }

  /// Drops what a collection at `now` frees, and returns the bytes of the rest.
  std::uint64_t collect(Deaths& objects, GcIndex now) const {
    std::erase_if(objects, [&](const auto& entry) {
      return entry.first.at <= now && !is_in_old_space(entry.first.dead_holder);
    });
    std::uint64_t kept = 0;
    for (const auto& [death, bytes] : objects) kept += bytes;
    return kept;
  }

  /// The collection at `now` promotes objects of this age and above, though maybe not all of them.
  void note_promotions(GcIndex now, unsigned from_age) {
    collected_at_.push_back(now);
    if (from_age >= collected_at_.size()) return;
    const std::size_t births = raw(collected_at_[collected_at_.size() - 1 - from_age]) + 1;
    first_promoted_.resize(std::max(first_promoted_.size(), births), now);
  }

  void collect_fully(GcIndex now) {
    ++result_.full_collections;
    for (Deaths& objects : by_age_) add(std::exchange(objects, {}), old_);
    survivors_ = 0;
    note_promotions(now, 0);
    free_old_garbage(now);
    note_pause(now, true, old_bytes_);
    result_.fits &= old_bytes_ <= old_capacity();
  }

  void scavenge(GcIndex now) {
    Scavenge outcome{.young_bytes = young_bytes_,
                     .survivor_capacity = survivor_capacity(),
                     .max_tenuring = max_tenuring_,
                     .eden_bytes = eden_used_,
                     .heap_bytes = heap_bytes_at(now),
                     .goal = goal_};
    if (policy_->has_regions() &&
        static_cast<double>(old_bytes_) > marking_share * static_cast<double>(outcome.heap_bytes))
      free_old_garbage(now);
    std::uint64_t live = 0, staying = 0;
    for (unsigned age = 0; age <= oldest_age; ++age) {
      const std::uint64_t bytes = collect(by_age_[age], now);
      if (age == 0) outcome.eden_survivor_bytes = bytes;
      live += bytes;
      staying += age < threshold_ ? bytes : 0;
    }
    const std::uint64_t room = std::min(staying, outcome.survivor_capacity);
    if (old_bytes_ + live - room > old_capacity()) return collect_fully(now);

    // The order of copying is unknown, so an overflow hits all ages alike.
    const double share = staying == 0 ? 1 : static_cast<double>(room) / static_cast<double>(staying);
    std::array<Deaths, oldest_age + 1> aged;
    for (unsigned age = 0; age <= oldest_age; ++age) {
      for (const auto& [death, bytes] : by_age_[age]) {
        const auto stay =
            age < threshold_ ? static_cast<std::uint64_t>(share * static_cast<double>(bytes)) : 0;
        if (stay > 0) outcome.survivor_bytes[age + 1] += aged[age + 1][death] = stay;
        promote(death, bytes - stay);
        outcome.promoted_bytes += bytes - stay;
      }
    }
    by_age_ = std::move(aged);
    note_promotions(now, room < staying ? 0 : threshold_);
    note_pause(now, false, live);
    survivors_ = live - outcome.promoted_bytes;
    outcome.old_bytes = old_bytes_;
    result_.copied_bytes += live;
    result_.promoted_bytes += outcome.promoted_bytes;
    threshold_ = std::min(policy_->next_threshold(outcome), oldest_age);
    young_bytes_ = policy_->next_young_bytes(outcome);
    if (!goal_) check_young(young_bytes_, demand_);
  }

  const Demand& demand_;
  const PauseModel& model_;
  std::unique_ptr<Policy> policy_;
  std::optional<PauseGoal> goal_;
  std::uint64_t young_bytes_;
  std::uint64_t young_bytes_sum_ = 0;  ///< Over the collections.
  std::uint64_t eden_used_ = 0;
  std::uint64_t survivors_ = 0;  ///< Their bytes.
  unsigned max_tenuring_;
  unsigned threshold_;
  std::array<Deaths, oldest_age + 1> by_age_;  ///< Eden is age 0.
  Deaths old_;
  std::uint64_t old_bytes_ = 0;  ///< Garbage included.
  std::vector<GcIndex> collected_at_;
  std::vector<GcIndex> first_promoted_;  ///< By birth: when the first such object was promoted.
  GcIndex old_freed_at_{};
  Prediction result_;
};

}  // namespace

std::uint64_t smallest_young_bytes(const Demand& demand) {
  std::uint64_t young = demand.smallest_eden_bytes / mebibyte * mebibyte;
  while (!is_supported(young, demand)) young += mebibyte;
  return young;
}

std::vector<Prediction> simulate(const Demand& demand, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    if (setting.pause_goal_ns == 0) check_young(setting.young_bytes, demand);
    if (setting.max_tenuring > oldest_age)
      throw UsageError(fmt::format("a tenuring threshold is at most {}", oldest_age));
  }
  const PauseModel model(demand.timed_pauses);
  std::vector<Prediction> predictions(settings.size());
  tbb::parallel_for(std::size_t{0}, settings.size(), [&](std::size_t index) {
    predictions[index] = Simulation(demand, model, settings[index]).run();
  });
  return predictions;
}

}  // namespace heapreel
