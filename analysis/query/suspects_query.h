// `leaks` on heap dumps: the suspects in one, and the verdict on several.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"
#include "analysis/suspects/suspects.h"

namespace heapreel {

struct SuspectsQuery {
  Descriptions descriptions = built_in_descriptions();
  bool values = true;  ///< Without them there are no keys.
};

/// Kept for the next question. Throws InputError for a trace.
std::shared_ptr<const SuspectReport> suspects_in(Input& dump, const SuspectsQuery& query);

/// Its verdict is always `inconclusive`.
Answer ask(Input& dump, const SuspectsQuery& query);

struct SeriesAnswer {
  Answer answer;  ///< Its problem is a leak.
  Verdict verdict = Verdict::inconclusive;
};

/// Judges two dumps or more, in the order in which they were written. Only one is in memory at a time.
SeriesAnswer judge_dumps(const std::vector<std::filesystem::path>& dumps, const InputOptions& options,
                         const SuspectsQuery& query);

}  // namespace heapreel
