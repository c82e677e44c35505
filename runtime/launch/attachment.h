// A recording of a JVM that was running already, from loading the agent to letting go.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "runtime/launch/agent_report.h"
#include "runtime/launch/agent_settings.h"
#include "runtime/launch/private_folder.h"
#include "runtime/launch/target_jvm.h"

namespace heapreel {

/// Asked now and then while a JVM is waited for. True ends the wait.
using IsInterrupted = std::function<bool()>;

/// The agent also stops by itself if this process dies, unless the JVM is in a container.
class Attachment {
 public:
  /// Sends nothing to the JVM yet. Throws InputError if the JVM cannot see the agent.
  Attachment(TargetJvm jvm, const std::filesystem::path& agent, const Notes& notes);
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment();

  /// A private file's name as the JVM knows it, and as this process does.
  std::filesystem::path inside(const std::string& name) const;
  std::filesystem::path outside(const std::string& name) const { return folder_.path() / name; }

  /// Returns once the agent records. Throws InputError with the JVM's or the agent's reason.
  void start(AgentSettings settings, const IsInterrupted& is_interrupted = {});
  /// False once the agent has stopped or the JVM has gone.
  bool is_recording();
  /// Returns once the trace is closed. It gives up if it is interrupted, or if the JVM neither answers nor
  /// works, as when it is stopped or a debugger has suspended it. `failure` then says so.
  void stop(const IsInterrupted& is_interrupted = {});
  /// Why the recording ended before it was meant to; empty if it did not.
  std::string failure() const;

 private:
  void load_agent(const std::string& options, const std::function<void()>& while_waiting);

  TargetJvm jvm_;
  std::filesystem::path agent_;
  PrivateFolder folder_;
  Notes notes_;
  AgentReport report_;
  bool has_given_up_ = false;
};

}  // namespace heapreel
