// The file in which an agent tells how its recording goes: `started`, `note TEXT`, `refused TEXT`, `stopped
// TEXT`.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>

#include "tracing/format/errors.h"

namespace heapreel {

using Notes = std::function<void(const std::string&)>;

/// The JVM runs, but it did not load the agent, or the agent cannot record it.
class AgentRefused : public InputError {
 public:
  using InputError::InputError;
};

class AgentReport {
 public:
  /// Creates the file, for this user alone. It stays readable here once its folder is gone.
  AgentReport(const std::filesystem::path& path, Notes notes);

  /// Takes in the lines that have come. Throws AgentRefused if the agent refused to start.
  void read();
  bool has_started() const { return started_; }
  /// Set once the trace is closed: why, or empty for a normal end.
  const std::optional<std::string>& stopped() const { return stopped_; }

 private:
  std::ifstream file_;
  std::string line_;
  Notes notes_;
  bool started_ = false;
  std::optional<std::string> stopped_;
};

}  // namespace heapreel
