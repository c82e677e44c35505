#include "runtime/launch/recorded_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <set>
#include <thread>

#include "runtime/launch/agent_command.h"
#include "runtime/launch/attachment.h"
#include "runtime/launch/class_archive.h"
#include "runtime/launch/process_table.h"

namespace heapreel {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Attaches to the JVMs of a command as they appear.
class JvmWatch {
 public:
  JvmWatch(const RecordedCommand& command, const Notes& notes) : command_(command), notes_(notes) {}

  void look_under(pid_t root) {
    if (Clock::now() < next_look_) return;
    for (const pid_t pid : jvms_under(root)) {
      if (seen_.insert(pid).second) attach(pid);
    }
    // A look reads every process's status, and most JVMs start early.
    next_look_ = Clock::now() + std::min<Clock::duration>((Clock::now() - start_) / 20, 250ms);
    attachments_.remove_if([&](Attachment& attachment) {
      if (attachment.is_recording()) return false;
      if (!attachment.failure().empty()) notes_("the recording ended early: " + attachment.failure());
      return true;
    });
  }

  bool has_seen_a_jvm() const { return !seen_.empty(); }

 private:
  void attach(pid_t pid) {
    try {
      std::list<Attachment> started;
      started.emplace_back(TargetJvm(pid), command_.agent, notes_).start(command_.settings);
      attachments_.splice(attachments_.end(), started);
    } catch (const std::exception& error) {
      notes_(fmt::format("JVM {} is not recorded: {}", pid, error.what()));
    }
  }

  const RecordedCommand& command_;
  const Notes& notes_;
  std::set<pid_t> seen_;
  std::list<Attachment> attachments_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_look_;
};

/// A script may not pass the signal on to its JVMs.
void ask_to_end(pid_t root) {
  const std::vector<pid_t> jvms = jvms_under(root);
  for (const pid_t jvm : jvms) kill(jvm, SIGTERM);
  if (std::ranges::count(jvms, root) == 0) kill(root, SIGTERM);
}

void prepare_to_attach(RecordedCommand& command, const std::string& flag, const Notes& notes) {
  notes(fmt::format(
      "a JVM with {} cannot start with an agent, so heapreel attaches to it, and misses its first moments",
      flag));
  // It then needs no signal, and prints no warning.
  if (std::filesystem::path(command.words[0]).filename() == "java" && flag.starts_with("-XX:")) {
    command.words.insert(command.words.begin() + 1,
                         {"-XX:+StartAttachListener", "-XX:+EnableDynamicAgentLoading"});
  }
  command.attaches = true;
}

}  // namespace

Exit run_recorded(RecordedCommand command, const Notes& notes) {
  if (const std::optional<std::string> flag = class_archive_flag(command.words))
    prepare_to_attach(command, *flag, notes);
  std::optional<JvmWatch> watch;
  std::optional<AgentCommand> with_agent;
  if (command.attaches) {
    if (!command.settings.detail.empty()) notes("--detail is left out: it cannot begin in a JVM that runs");
    command.settings.detail.clear();
    command.settings.include.clear();
    watch.emplace(command, notes);
  } else if (command.follows_children) {
    // The environment that a script would get, since only that reaches a JVM's children.
    with_agent.emplace(std::vector<std::string>{"sh"}, command.agent, command.settings);
  } else {
    command.words = with_agent.emplace(command.words, command.agent, command.settings).words();
  }

  // The recording's time counts from the JVM's start. It should be over before the program tears down.
  const std::optional<std::chrono::nanoseconds> duration = command.settings.duration;
  const Clock::time_point start = Clock::now();
  bool is_out_of_time = false;
  const auto supervise = [&](pid_t child) {
    if (watch) watch->look_under(child);
    if (!duration || is_out_of_time || Clock::now() - start - 1s < *duration) return;
    is_out_of_time = true;
    notes("the time is up: asking the command to end");
    ask_to_end(child);
  };
  const Exit exit = run_child(command.words, with_agent ? with_agent->environment() : own_environment(),
                              watch || duration ? std::function(supervise) : nullptr);
  if (watch && !watch->has_seen_a_jvm()) notes("no JVM ran for long enough to be attached to");
  return is_out_of_time ? Exit{} : exit;
}

}  // namespace heapreel
