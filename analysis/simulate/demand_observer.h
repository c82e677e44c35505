// `read_demand` as one of several observers of a replay.
#pragma once

#include <optional>
#include <string>

#include "analysis/simulate/dead_holders.h"
#include "analysis/simulate/demand.h"

namespace heapreel {

/// Empty if the trace can be simulated. Otherwise a sentence that follows the trace's name: `has a gap ...`.
std::string why_no_demand(const Recording& recording);

class DemandObserver final : public Observer {
 public:
  /// `lives`, and then `holders`, must observe each state first. Without `holders` a collection costs only
  /// what it changed, and the demand lacks what dead old objects would keep alive under other settings.
  DemandObserver(const Recording& recording, LifeTracker& lives, DeadHolderFinder* holders = nullptr);
  DemandObserver(const DemandObserver&) = delete;
  DemandObserver& operator=(const DemandObserver&) = delete;

  void observe(Replay& replay) override;
  /// After the last state.
  const Demand& result() const { return demand_; }

 private:
  Demand demand_;
};

}  // namespace heapreel
