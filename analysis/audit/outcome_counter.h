// Counts what one collection freed, copied and promoted, by class and age. New objects are entered as freed
// and taken back if they survive, so the garbage is never decoded.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "analysis/audit/evidence.h"
#include "analysis/stats/life_tracker.h"
#include "analysis/stats/survival.h"

namespace heapreel {

class OutcomeCounter {
 public:
  /// At `before:N`: enters the objects that no earlier collection saw.
  OutcomeCounter(const Replay& replay, LifeTracker& lives, const Ages& ages);

  Amount allocated() const { return allocated_; }
  /// Those among them that went straight into humongous regions.
  const std::vector<ObjectRecord>& humongous() const { return humongous_; }

  /// For an object that outlasted an earlier collection.
  void add_freed(const Life& life) {
    groups_[{age_of(life.origin), life.object.type}].freed += {1, life.object.bytes};
  }
  /// At `after:N`. Also adds the sites of the copied objects to `copied`.
  void add_survivors(Blame& copied);

  /// Most bytes copied first, then most freed.
  std::vector<OutcomeGroup> groups() const;

 private:
  std::uint32_t age_of(Origin origin) const {
    return origin.arrival == Arrival::allocated ? ages_.between(origin.collection, collection_) : unknown_age;
  }
  Amount enter(const Population& population, std::uint32_t age);

  const LifeTracker& lives_;
  const Ages& ages_;
  GcIndex collection_;
  Amount allocated_;
  std::vector<ObjectRecord> humongous_;
  std::map<std::pair<std::uint32_t, ClassId>, Outcomes> groups_;  ///< By age and class.
};

}  // namespace heapreel
