// Parameters that several commands share, and how to read them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "analysis/classify/census.h"
#include "analysis/cli/arguments.h"
#include "analysis/cli/command.h"
#include "analysis/cli/console.h"
#include "analysis/graph/descriptions.h"
#include "analysis/query/naming.h"

namespace heapreel {

/// `--layout` and `--dump`, which every command has that reads dumps.
std::vector<Parameter> dump_parameters();
Parameter no_cache_parameter();
/// Follows those, and shows progress on the console.
InputOptions input_options_from(const Arguments& arguments, Console& console);

/// Read it with `Context::state` or `Context::snapshot`.
Parameter at_parameter();

/// Goes with `by_parameter`, and with any command that names holders.
Parameter structures_parameter();
Descriptions descriptions_from(const Arguments& arguments);

Parameter by_parameter();
Chain chain_from(const Arguments& arguments);

Parameter reachable_parameter();
Scope scope_from(const Arguments& arguments);

/// The enumerator that an option names, if it was given. `names` are in the order of the enum.
template <typename Enum>
std::optional<Enum> choice_from(const Arguments& arguments, const std::string& key,
                                const std::vector<std::string>& names) {
  if (!arguments.has(key)) return std::nullopt;
  return static_cast<Enum>(std::ranges::find(names, arguments.choice(key, names)) - names.begin());
}

/// Reads a value of `--gc`. Throws UsageError if the trace has no such collection.
GcIndex collection_named(const Recording& recording, std::string_view text);

/// Reads an id or an address. Empty for anything else.
std::optional<ObjectRef> parse_object(std::string_view text);
/// The same, but throws UsageError.
ObjectRef object_named(std::string_view text);

}  // namespace heapreel
