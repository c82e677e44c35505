// The commands that look at what the objects contain.
#pragma once

#include <string_view>

#include "analysis/cli/command.h"
#include "analysis/query/show_query.h"

namespace heapreel {

Command show_command();
Command threads_command();
Command waste_command();
Command sql_command();

/// Reads `4711.attributes` or `com.example.Cache.entries` into a query's `object` and `path`.
ShowQuery path_named(std::string_view text);

}  // namespace heapreel
