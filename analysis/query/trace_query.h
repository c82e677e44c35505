// A trace or a dump as a whole.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// The JVM, the options, the gaps and what recording cost. Of a dump, its format and size.
struct InfoQuery {};
Answer ask(Input& input, const InfoQuery& query);

/// One row for each collection or observation.
struct CollectionsQuery {
  /// Under a concurrent collector, add each row's cycle and phase, and a row for each pause without a state.
  bool with_cycles = false;
};
Answer ask(Input& input, const CollectionsQuery& query);

/// Checks every state of a trace for consistency. A failure sets `found_problem`, as in the next query.
struct VerifyQuery {};
Answer ask(Input& input, const VerifyQuery& query);

/// Compares a state with a heap dump that the JVM wrote in the same pause.
struct VerifyAgainstQuery {
  Input& dump;
  std::optional<State> at;
};
Answer ask(Input& input, const VerifyAgainstQuery& query);

}  // namespace heapreel
