// Parameters that several commands share, how to read them, and how answers name the same things.
#pragma once

#include <string>

#include "analysis/classify/census.h"
#include "analysis/cli/arguments.h"
#include "analysis/cli/command.h"
#include "analysis/cli/console.h"
#include "analysis/graph/descriptions.h"
#include "analysis/query/state_store.h"

namespace heapreel {

/// `--layout` and `--dump`, which every command has that reads dumps.
std::vector<Parameter> dump_parameters();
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

/// Reads a value of `--gc`. Throws UsageError if it is none of so many collections.
GcIndex collection_named(std::string_view text, std::size_t collections);

/// One entry for each ClassId, 1 where the pattern matches. Throws UsageError if it matches none.
std::vector<std::uint8_t> classes_matching(const std::string& pattern, const Catalog& catalog);

/// The object that `text` names by id or by address. Throws UsageError if it names none in this state.
ObjectIndex object_named(const Snapshot& snapshot, const std::string& text);

/// The object's class, with what tells it apart: `byte[24]`, `java.lang.Class<App>`.
std::string type_text(const Snapshot& snapshot, ObjectIndex object);

/// `after:7`, or `the dump`.
std::string state_name(const Snapshot& snapshot);

}  // namespace heapreel
