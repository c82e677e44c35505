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
};

/// The verdict itself, kept for the next question.
std::shared_ptr<const LeakReport> verdict_on(Input& input, const LeaksQuery& query);

/// For a verdict on `recording`. Its problem is a leak.
Answer leaks_answer(const std::shared_ptr<const LeakReport>& report, const Recording& recording);

Answer ask(Input& input, const LeaksQuery& query);

}  // namespace heapreel
