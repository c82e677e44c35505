// What a light trace cannot tell. It was recorded with `--light`, or under a concurrent collector.
#pragma once

#include <optional>
#include <string_view>

#include "analysis/query/caveats.h"
#include "rebuild/heap/state.h"

namespace heapreel {

/// Throws InputError for a light trace. `question` names what needs every object, such as `an audit`.
void refuse_if_light(const Recording& recording, std::string_view question);
/// Throws UsageError if the trace has only the state after that collection.
void refuse_if_missing(const Recording& recording, State state);

/// Empty for any other trace. `consequence` ends the sentence: `temporary objects are not counted`.
std::optional<Caveat> light_caveat(const Recording& recording, std::string_view consequence);

}  // namespace heapreel
