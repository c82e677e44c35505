// `--attach`, for the commands that run a program, and the hint at it.
#pragma once

#include <string>

#include "analysis/cli/command.h"
#include "runtime/launch/child.h"

namespace heapreel {

inline Parameter attach_parameter() {
  return flag("--attach", "Attach to each JVM once it runs, for one that will not start with an agent");
}

/// A JVM that refuses the agent exits with 1.
inline std::string no_trace_text(Exit exit) {
  if (exit.status != 1) return "no trace was written";
  return "no trace was written. If a JVM said that CDS dumping does not support native agents, add --attach";
}

}  // namespace heapreel
