// `trace_stats` as one of several observers of a replay.
#pragma once

#include "analysis/stats/life_tracker.h"
#include "analysis/stats/survival.h"

namespace heapreel {

class StatsObserver final : public Observer {
 public:
  enum class Scope : std::uint8_t {
    all,
    survival,  ///< Leaves `degrees` and `activity` empty.
  };

  /// `recording` and `lives` must outlive it, and `lives` must observe each state first.
  StatsObserver(const Recording& recording, LifeTracker& lives, StatsOptions options = {},
                Scope scope = Scope::all);
  StatsObserver(const StatsObserver&) = delete;
  StatsObserver& operator=(const StatsObserver&) = delete;

  void observe(Replay& replay) override;
  /// After the last state.
  Stats result() const;

 private:
  void add_allocated(const Population& allocated, GcIndex collection);

  const Catalog& catalog_;
  Ages ages_;
  LifeTracker& lives_;
  StatsOptions options_;
  Scope scope_;
  Stats stats_;
  Population population_;
  std::vector<LifeTable> tables_;  ///< By ClassId.
  ActivityCounter activity_;
};

}  // namespace heapreel
