// Runs a command, and records each JVM that it starts.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/launch/agent_report.h"
#include "runtime/launch/agent_settings.h"
#include "runtime/launch/child.h"

namespace heapreel {

struct RecordedCommand {
  std::vector<std::string> words;
  std::filesystem::path agent;
  /// With a `duration`, the command is asked to end after it, and then counts as having succeeded.
  AgentSettings settings;
  /// Attach to each JVM once it runs, rather than have it load the agent as it starts. That is also done
  /// where a JVM would refuse to start with the agent: see class_archive.h.
  bool attaches = false;
  /// Also record the JVMs that a `java` command starts. Any other command's are recorded anyway.
  bool follows_children = false;
};

/// As `run_child`. `notes` is called from another thread too, but from one at a time.
Exit run_recorded(RecordedCommand command, const Notes& notes);

}  // namespace heapreel
