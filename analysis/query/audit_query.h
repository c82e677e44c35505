// What the collector kept, promoted and freed, why, and what it cost.
#pragma once

#include <cstdint>
#include <optional>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// The lists of an audit. `groups` is by class and age.
enum class AuditList : std::uint8_t { findings, collections, classes, ages, groups };

/// The answer's rows are one list, and its summary holds the others. A fault sets `found_problem`.
struct AuditQuery {
  std::optional<GcIndex> collection;  ///< By default, all of them.
  /// By default the findings. Text describes those anyway, and so shows the collections or the groups.
  std::optional<AuditList> rows;
  /// Draws the findings from start-up too. Asking about one of start-up's collections does the same.
  bool includes_startup = false;
};
Answer ask(Input& input, const AuditQuery& query);

/// In the order of AuditList.
const std::vector<std::string>& audit_list_names();

}  // namespace heapreel
