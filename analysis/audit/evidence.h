// What an audit gathers on its way through a trace, for the findings to be drawn from at the end.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/audit/audit.h"

namespace heapreel {

/// Some objects, by class and by site.
class Blame {
 public:
  void add(ClassId type, Amount objects);
  /// The object must be added too.
  void add_sample(const Sample* sample, std::uint64_t bytes);
  void merge(const Blame& other);

  const Amount& amount() const { return amount_; }
  /// Sets the finding's bytes, classes and sites.
  void fill(AuditFinding& finding, const Catalog& catalog) const;

 private:
  Amount amount_;
  std::map<ClassId, std::uint64_t> classes_;
  std::map<SiteId, std::uint64_t> sites_;
};

struct CollectionEvidence {
  Blame short_lived;  ///< Allocated since the previous collection, and freed by this one.
  Blame copied;
  Blame promoted_in_vain;  ///< Live when this collection promoted it, and dead within two more.
  Blame promoted_dead;
  Blame humongous;  ///< Allocated since the previous collection, and dead within two.
  std::map<std::uint64_t, std::uint64_t> humongous_counts;  ///< Of those, by size.
  std::map<std::string, Blame> kept_by_field;               ///< By DeadHolder::field.
};

struct AuditEvidence {
  std::vector<CollectionEvidence> collections;
  std::vector<std::uint64_t> live_bytes;  ///< After each collection.
};

}  // namespace heapreel
