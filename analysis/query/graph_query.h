// What keeps what alive in one state.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/graph/paths.h"
#include "analysis/query/answer.h"
#include "analysis/query/naming.h"

namespace heapreel {

/// The strongly held objects, those that retain most first. Rows are ranked as they are read, so the first
/// thousand cost one pass over the dominator tree. One thread at a time may read them.
struct TopQuery {
  std::optional<State> at;
  std::optional<ObjectRef> under;  ///< Only the objects that this one dominates directly.
};
Answer ask(Input& input, const TopQuery& query);

/// Every holder of some objects, each with a path from a root.
struct WhyQuery {
  std::variant<ObjectRef, std::string> objects;  ///< One, or all whose class matches a ClassPattern.
  std::optional<State> at;
  Descriptions descriptions = built_in_descriptions();
};
Answer ask(Input& input, const WhyQuery& query);

/// What clearing some fields in every object would free, by class.
struct WhatIfQuery {
  std::vector<std::string> fields;  ///< Each as `declaring.Class.field`.
  std::optional<State> at;
  Descriptions descriptions = built_in_descriptions();
};
Answer ask(Input& input, const WhatIfQuery& query);

/// A path's steps, as every answer has them.
List steps_of(const Path& path);

}  // namespace heapreel
