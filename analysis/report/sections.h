// The parts of what page/answers/overview.ts describes. An answer keeps its schema, but long lists and names
// are cut.
#pragma once

#include <array>
#include <span>

#include "analysis/export/stacks.h"
#include "analysis/query/answer.h"
#include "analysis/query/survey.h"
#include "analysis/report/examination.h"
#include "analysis/report/name_table.h"
#include "analysis/report/records.h"

namespace heapreel {

template <typename Entry>
std::span<const Entry> first_of(const std::vector<Entry>& entries, std::size_t most) {
  return std::span(entries).first(std::min(most, entries.size()));
}

struct SuspectsQuery;

// In finding_sections.cpp.
/// With `values`, the findings have their keys.
Record leaks_section(const std::shared_ptr<const LeakReport>& report, const Recording& recording,
                     bool values);
Record suspects_section(Input& dump, const SuspectsQuery& query);
Record audit_section(const Answer& audit);

// In run_sections.cpp.
/// The bytes in use, by SpaceKind.
using SpaceBytes = std::array<std::uint64_t, raw(SpaceKind::unknown) + 1>;
/// By the state's ordinal. Needs no replay.
std::vector<SpaceBytes> bytes_by_space(const Recording& recording);

Record info_section(const Answer& info);
/// The `listed` rows of a CollectionsQuery's answer, with what the timeline draws.
List collections_section(const Answer& collections, std::span<const GcIndex> listed,
                         const Recording& recording, const Survey& survey,
                         std::span<const SpaceBytes> spaces);
List survival_section(const Stats& stats);
List stacks_section(const Stacks& stacks, const Catalog& catalog, NameTable& names);

// In heap_sections.cpp.
List examined_section(std::span<const Examination> examined, const Recording& recording, NameTable& names);
Record picture_section(const ExaminedState& state, const Catalog& catalog, NameTable& names);
/// For a server, which works out any diff when it is asked, there are no diffs but many more groups.
Record groups_section(std::span<const Examination> examined, CohortCensus Examination::*groups,
                      bool is_served, NameTable& names);
/// Each table keeps its `most_groups` largest.
Record links_section(Value state, const std::vector<LinkTable>& tables, std::size_t most_groups,
                     NameTable& names);

}  // namespace heapreel
