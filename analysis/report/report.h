// Gathers what the HTML report shows, from a heap dump or from one replay of a trace.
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
  bool values = true;  ///< Without them the report holds no data of the program.
  /// For the page of `open`: without a bound on its size, and without what a server answers when asked.
  bool is_served = false;
  bool is_live = false;  ///< The trace is being recorded now, so it is no fault that it has no end.
  std::size_t most_bytes = 9'500'000;  ///< Of the data as JSON. Collections are left out until it fits.
  std::uint64_t objects_to_examine = 24'000'000;  ///< See ExaminationPlan.
  /// Where a collection leaves more in the heap, the leak verdict gets a second replay, to save memory.
  std::uint64_t largest_heap_for_one_replay = std::uint64_t{512} << 20;
};

struct Report {
  Record data;  ///< As page/answers/overview.ts describes it.
  Caveats caveats;
};

/// A page is passed around, so it names its input in this way.
std::string name_without_folder(const std::filesystem::path& input);

/// Whether a report on the input can have values of the program in it.
bool has_program_data(const Input& input);

/// Throws InputError for a trace without a collection.
Report make_report(Input& input, const ReportOptions& options = {});

}  // namespace heapreel
