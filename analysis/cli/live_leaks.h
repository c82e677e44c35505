// `leaks --pid PID` and `leaks -- COMMAND...`: recording and verdict in one command.
#pragma once

#include "analysis/cli/command.h"
#include "analysis/cli/context.h"
#include "analysis/query/leaks_query.h"

namespace heapreel {

/// `leaks` as the command line has it. The shell has only the form that reads a trace.
Command with_live_forms(Command leaks);

/// Reads `--structures` and `--horizon`.
LeaksQuery leaks_query_from(const Arguments& arguments);
/// Whether `--check` or `--check=strict` fails on this verdict.
bool fails_check(const Arguments& arguments, Verdict verdict);

}  // namespace heapreel
