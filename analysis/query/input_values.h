// The values of an input's objects.
#pragma once

#include <memory>

#include "analysis/query/input.h"
#include "analysis/values/values.h"

namespace heapreel {

/// `heap` is a state of the input, which keeps the result. The first call for a dump reads the file once
/// more, to note where each object is; a value is then read when it is asked for. Throws InputError.
std::shared_ptr<const Values> values_of(Input& input, const std::shared_ptr<const Snapshot>& heap);

}  // namespace heapreel
