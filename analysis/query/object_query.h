// One object, and the references to it.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "analysis/query/answer.h"
#include "analysis/query/naming.h"

namespace heapreel {

/// An object's class, size, reachability and references.
struct ObjectQuery {
  ObjectRef object;
  std::optional<State> at;
  std::optional<State> since;  ///< If set, an object that was collected from then on is shown as it last was.
};
Answer ask(Input& input, const ObjectQuery& query);

/// Every root and every reference that leads directly to some objects. Linear in the heap.
struct ReferrersQuery {
  std::variant<ObjectRef, std::string> objects;  ///< One, or all whose class matches a ClassPattern.
  std::optional<State> at;
  std::optional<State> since;  ///< As in ObjectQuery.
};
Answer ask(Input& input, const ReferrersQuery& query);

}  // namespace heapreel
