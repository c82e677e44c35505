// The objects that a later state no longer has. Each function costs one replay from the earlier state.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "analysis/query/naming.h"

namespace heapreel {

/// An object, in the last state that has it.
struct Located {
  std::shared_ptr<LoadedState> state;
  ObjectIndex object = no_object;
  bool is_collected = false;
};

/// Looks in the state `at`. Failing that, and if `since` is set, looks among the objects that were collected
/// from then on; an address is then one of `since`. Throws UsageError.
Located locate(Input& input, ObjectRef object, std::optional<State> at, std::optional<State> since = {});

/// Visits, one at a time, the objects that existed at `since` or after it and are not in `now`, as they were
/// when first seen.
void visit_collected(Input& input, const Snapshot& since, const Snapshot& now,
                     const std::function<void(const ObjectRecord&)>& visit);

ObjectRecord record_of(const Snapshot& heap, ObjectIndex object);

}  // namespace heapreel
