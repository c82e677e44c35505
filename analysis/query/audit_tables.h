// The lists of an audit, as tables.
#pragma once

#include <span>
#include <vector>

#include "analysis/audit/audit.h"
#include "analysis/output/table.h"

namespace heapreel {

Table findings_table(const std::vector<AuditFinding>& findings, const Recording& recording);
Table collections_table(std::span<const CollectionAudit> collections, const Recording& recording);
/// Sums the collections' groups by class, by age, or by both.
Table groups_table(std::span<const CollectionAudit> collections, const Catalog& catalog, bool by_class,
                   bool by_age);
Record wait_record(const Wait& wait);

inline Value id_value(ObjectId id) { return id == ObjectId::none ? Value() : Value(raw(id)); }

}  // namespace heapreel
