// The classes that are loaded in one state. A class goes by the id and address of its `java.lang.Class`
// object.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "analysis/query/answer.h"
#include "analysis/query/naming.h"

namespace heapreel {

/// The classes that match a ClassPattern, one row for each loader that has one.
struct ClassesQuery {
  std::string pattern;
  std::optional<State> at;
};
Answer ask(Input& input, const ClassesQuery& query);

/// One class's layout, superclass and loader.
struct ClassQuery {
  std::variant<ObjectRef, std::string> type;  ///< Its class object or an instance, or a pattern for it alone.
  std::optional<State> at;
};
Answer ask(Input& input, const ClassQuery& query);

}  // namespace heapreel
