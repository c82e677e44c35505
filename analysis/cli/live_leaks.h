// `leaks --pid PID` and `leaks -- COMMAND...`: recording and verdict in one command.
#pragma once

#include "analysis/cli/command.h"

namespace heapreel {

/// `leaks` as the command line has it. The shell has only the form that reads a trace.
Command with_live_forms(Command leaks);

}  // namespace heapreel
