// The threads of one state.
#pragma once

#include <optional>
#include <string>

#include "analysis/query/answer.h"
#include "analysis/query/input.h"

namespace heapreel {

/// Each thread with its stack, each frame's locals, and what it retains; those that retain most first. A
/// trace has no stacks, so there all locals are `other_locals`.
struct ThreadsQuery {
  std::optional<State> at;
  std::string name = "*";  ///< Only the threads of this name, in which `*` stands for anything.
};
Answer ask(Input& input, const ThreadsQuery& query);

}  // namespace heapreel
