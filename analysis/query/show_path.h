// Follows the path of a ShowQuery, and explains where it fails.
#pragma once

#include "analysis/query/show_query.h"
#include "analysis/values/members.h"

namespace heapreel {

/// Throws UsageError, which names the step that leads nowhere and what is there instead.
Content follow_path(const Input& input, const Values& values, const ShowQuery& query);

}  // namespace heapreel
