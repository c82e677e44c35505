// Two runs of the same job, such as before and after a commit.
#pragma once

#include <optional>

#include "analysis/classify/classifier.h"
#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// Asked of the old run: what each run allocated and retained, by group, with the largest change first.
/// Labels leave out line numbers and generated names. Growth in bytes past a limit sets `found_problem`.
/// With a limit, a trace that does not cover its whole run throws InputError.
struct CompareQuery {
  Input& newer;
  Chain by = chain_of({"class"});
  std::optional<double> max_allocated_percent;
  std::optional<double> max_retained_percent;
};
Answer ask(Input& input, const CompareQuery& query);

}  // namespace heapreel
