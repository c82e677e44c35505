// A trace or a dump in figures: sizes, lifetimes, degrees, and accesses and calls where they were recorded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

struct ClassStats;
struct SurvivalStep;

enum class StatsList : std::uint8_t {
  classes,
  sizes,
  survival,
  in_degrees,
  out_degrees,
  rate,
  accesses,
  fields,
  threads,
  methods
};

/// The answer's rows are one list, and its summary holds the others.
struct StatsQuery {
  std::optional<State> degrees_at;
  std::optional<std::string> classes;  ///< A ClassPattern, for the objects that count.
  std::optional<StatsList> rows;       ///< By default the classes; text then shows the start of every list.
};
Answer ask(Input& input, const StatsQuery& query);

/// In the order of StatsList.
const std::vector<std::string>& stats_list_names();

/// Two of the lists, for a caller that has the figures already.
Table class_stats_table(const std::vector<ClassStats>& classes);
Table survival_table(const std::vector<SurvivalStep>& curve);

}  // namespace heapreel
