// Whether the program leaks, and which field to fix.
#pragma once

#include <memory>

#include "analysis/leaks/leaks.h"
#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

struct LeaksQuery {
  Descriptions descriptions = built_in_descriptions();
  LeakOptions options;
  bool values = true;  ///< Whether findings get their keys, where the trace has values.
};

/// The verdict itself, kept for the next question.
std::shared_ptr<const LeakReport> verdict_on(Input& input, const LeaksQuery& query);

/// A copy whose findings have their keys, where the trace has values. Reads a few chunks, without a replay.
std::shared_ptr<const LeakReport> with_keys(const LeakReport& verdict, const Recording& recording);

/// For a verdict on `recording`. Its problem is a leak. With `values`, it reads the findings' keys from a
/// trace that has them.
Answer leaks_answer(const std::shared_ptr<const LeakReport>& verdict, const Recording& recording,
                    bool values = true);

Answer ask(Input& input, const LeaksQuery& query);

}  // namespace heapreel
