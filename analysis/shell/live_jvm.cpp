#include "analysis/shell/live_jvm.h"

#include <fmt/core.h>
#include <unistd.h>

#include <thread>

#include "analysis/cli/recording_options.h"
#include "analysis/cli/recording_summary.h"
#include "analysis/shell/interruption.h"
#include "runtime/launch/class_archive.h"
#include "runtime/launch/process_table.h"
#include "tracing/format/errors.h"

namespace heapreel::shell {
namespace {

pid_t first_jvm_of(BackgroundChild& child) {
  for (; !child.exit(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    check_interruption();
    if (const std::vector<pid_t> jvms = jvms_under(child.pid()); !jvms.empty()) return jvms[0];
  }
  throw InputError("the command ended before heapreel could attach to its JVM");
}

}  // namespace

LiveJvm::LiveJvm(const Arguments& arguments, Console& console) : console_(console) {
  AgentSettings settings = settings_from(arguments);
  if (arguments.has("--output")) {
    trace_ = settings.output = place_.emplace(arguments.text("--output"), arguments.has("--force")).path();
  }
  if (arguments.has("--pid")) {
    attach(pid_from(arguments, "--pid"), settings);
  } else if (class_archive_flag(arguments.program)) {
    // Such a JVM would not start with the agent.
    BackgroundChild& child = child_.emplace(arguments.program, own_environment());
    attach(first_jvm_of(child), settings);
  } else {
    start(arguments.program, settings);
  }
}

void LiveJvm::attach(int pid, AgentSettings settings) {
  Attachment& attachment = attachment_.emplace(TargetJvm(pid), find_agent(),
                                               [this](const std::string& note) { console_.say(note); });
  settings.final_gc = false;
  settings.channel = attachment.inside("channel");
  channel_ = attachment.outside("channel");
  if (!place_) {
    settings.output = attachment.inside("live.reel");
    trace_ = attachment.outside("live.reel");
  }
  attachment.start(settings, is_signalled);
}

void LiveJvm::start(const std::vector<std::string>& program, AgentSettings settings) {
  // A socket's path must be short, which that of TMPDIR may not be.
  const std::filesystem::path& folder = folder_.emplace("/tmp").path();
  channel_ = settings.channel = folder / "channel";
  if (!place_) trace_ = settings.output = folder / "live.reel";
  settings.owner = getpid();
  settings.report = folder / "report";
  AgentReport& report =
      report_.emplace(settings.report, [this](const std::string& note) { console_.say(note); });
  const AgentCommand& command = command_.emplace(program, find_agent(), settings);
  BackgroundChild& child = child_.emplace(command.words(), command.environment());
  while (!report.has_started()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    check_interruption();
    const std::optional<Exit> exit = child.exit();
    report.read();
    if (exit && !report.has_started()) {
      throw InputError(
          fmt::format("{} ended with status {} before any JVM began recording", program[0], exit->status));
    }
  }
}

std::optional<std::string> LiveJvm::why_ended() {
  if (attachment_) return attachment_->is_recording() ? std::nullopt : std::optional(attachment_->failure());
  if (!child_ || !report_) return "";
  const std::optional<Exit> exit = child_->exit();
  report_->read();
  return exit ? fmt::format("the program exited with status {}", exit->status) : report_->stopped();
}

bool LiveJvm::is_recording() {
  if (has_ended_) return false;
  const std::optional<std::string> reason = why_ended();
  has_ended_ = reason.has_value();
  if (reason)
    console_.say(fmt::format("the recording has ended{}{}; the shell goes on with its trace",
                             reason->empty() ? "" : ": ", *reason));
  return !has_ended_;
}

LiveClient LiveJvm::connect() {
  if (!is_recording()) throw InputError("this needs a running JVM, and the recording has ended");
  return {channel_, check_interruption};
}

void LiveJvm::leave() {
  if (attachment_) attachment_->stop();
  if (child_ && !child_->exit()) {
    console_.say("ending the program that the shell started");
    child_->end();
  }
  has_ended_ = true;
  if (place_) report_traces(*place_, console_);
}

}  // namespace heapreel::shell
