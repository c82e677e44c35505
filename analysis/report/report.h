// Gathers what the HTML report shows, from one replay of the trace.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/output/value.h"
#include "analysis/query/input.h"

namespace heapreel {

struct ReportOptions {
  std::vector<GcIndex> collections;  ///< To examine in any case.
  bool quick = false;                ///< Without the audit and the survival curves.
  Descriptions descriptions = built_in_descriptions();
  std::size_t most_bytes = 9'500'000;  ///< Of the data as JSON. Collections are left out until it fits.
  std::uint64_t objects_to_examine = 24'000'000;  ///< See ExaminationPlan.
  /// Where a collection leaves more in the heap, the leak verdict gets a second replay, to save memory.
  std::uint64_t largest_heap_for_one_replay = std::uint64_t{512} << 20;
};

struct Report {
  Record data;  ///< As page/data.ts describes it.
  Caveats caveats;
};

/// Throws InputError unless the input is a trace with a collection.
Report make_report(Input& input, const ReportOptions& options = {});

}  // namespace heapreel
