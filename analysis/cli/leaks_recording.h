// Makes the traces that `leaks --pid` and `leaks --` judge. Neither forces a collection: the agent observes
// the heap between the program's own.
#pragma once

#include <filesystem>
#include <vector>

#include "analysis/cli/arguments.h"
#include "analysis/cli/command.h"
#include "analysis/cli/console.h"
#include "analysis/query/leaks_query.h"
#include "runtime/launch/agent_settings.h"
#include "runtime/launch/child.h"
#include "runtime/launch/trace_place.h"

namespace heapreel {

/// The options that only those two forms have.
std::vector<Parameter> leaks_recording_parameters();

// `open --pid` uses these two as well.

/// `--trace`, or else a name that is free.
TracePlace place_for_trace(const Arguments& arguments);
/// For watching a JVM that is running already.
AgentSettings watching_settings(const Arguments& arguments);

struct Recorded {
  std::vector<std::filesystem::path> traces;  ///< One for each JVM, and at least one.
  Exit exit;                                  ///< Of the command, if one was run.
};

/// Attaches to `--pid`, and lets go once the verdict has settled, at `--duration` or at Ctrl-C.
Recorded record_until_settled(const Arguments& arguments, const LeaksQuery& query, Console& console);

/// Runs the command behind `--` to its end, or for `--duration`.
Recorded record_whole_command(const Arguments& arguments, Console& console);

}  // namespace heapreel
