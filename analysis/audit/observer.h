// `audit_trace` as one of several observers of a replay.
#pragma once

#include <optional>

#include "analysis/audit/outcome_counter.h"
#include "analysis/audit/safety.h"
#include "analysis/simulate/demand_observer.h"

namespace heapreel {

class AuditObserver final : public Observer {
 public:
  /// `recording` and `lives` must outlive it, and `lives` must observe each state first.
  AuditObserver(const Recording& recording, LifeTracker& lives);
  AuditObserver(const AuditObserver&) = delete;
  AuditObserver& operator=(const AuditObserver&) = delete;

  void observe(Replay& replay) override;
  /// After the last state.
  Audit result() const;

 private:
  void note_outcomes(CollectionAudit& result);
  void note_sites(const Replay& replay);
  void note_keepers(CollectionAudit& result);
  void note_humongous(GcIndex birth, ClassId type, std::uint64_t bytes, const Sample* sample);
  bool dies_soon_after(GcIndex collection, const Life& life) const;
  void note_wait(const Life& life);
  void note_life(const Life& life);

  const Recording& recording_;
  const std::vector<CollectionInfo>& infos_;
  Ages ages_;
  LifeTracker& lives_;
  std::vector<std::uint32_t> collected_;  ///< Before each collection, those that did more than mark.
  // Of the collection in hand.
  std::optional<OutcomeCounter> counter_;
  std::vector<SampleRecord> samples_;
  SafetyChecker safety_;
  std::optional<DemandObserver> demand_;  ///< For advice on sizes. Empty if the trace cannot be simulated.
  Audit audit_;
  AuditEvidence evidence_;
};

}  // namespace heapreel
