// Each query's answer in the shape that page/data.ts describes. Long lists are cut to their largest entries.
#pragma once

#include <span>

#include "analysis/audit/audit.h"
#include "analysis/export/stacks.h"
#include "analysis/leaks/leaks.h"
#include "analysis/report/examination.h"
#include "analysis/report/name_table.h"
#include "analysis/stats/stats.h"

namespace heapreel {

template <typename Entry>
std::span<const Entry> first_of(const std::vector<Entry>& entries, std::size_t most) {
  return std::span(entries).first(std::min(most, entries.size()));
}

// In finding_sections.cpp.
Record leaks_section(const LeakReport& report, const Recording& recording);
Record audit_section(const Audit& audit);

// In run_sections.cpp.
Record run_section(const Recording& recording, std::span<const CollectionTotals> totals);
/// `audit` may be null.
List collections_section(const Recording& recording, std::span<const GcIndex> listed,
                         std::span<const CollectionTotals> totals, const Audit* audit, NameTable& names);
List survival_section(const Stats& stats);
List stacks_section(const Stacks& stacks, const Catalog& catalog, NameTable& names);

// In heap_sections.cpp.
List examined_section(std::span<const Examination> examined, const Catalog& catalog, NameTable& names);
List groups_section(std::span<const Examination> examined, CohortsByName Examination::*groups);

}  // namespace heapreel
