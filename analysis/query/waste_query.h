// Memory that the program could do without.
#pragma once

#include <optional>
#include <vector>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"
#include "analysis/values/waste.h"

namespace heapreel {

/// One row for each kind of waste, holder and class, most bytes first.
struct WasteQuery {
  std::optional<State> at;
  std::vector<WasteKind> kinds;  ///< Only these; empty for all.
  Descriptions descriptions = built_in_descriptions();
};
Answer ask(Input& input, const WasteQuery& query);

}  // namespace heapreel
