#include "runtime/launch/attachment.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <thread>
#include <utility>

#include "runtime/launch/attach_request.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

/// HotSpot's limit on each argument of an attach request.
constexpr std::size_t longest_argument = 1024;

/// A JVM takes requests before it has finished starting. JDK 25 then refuses to load an agent; in the others
/// the agent waits.
bool is_too_early(const std::string& output) {
  return output.find("only permitted in the live phase") != std::string::npos;
}

/// Tells a JVM that stands still from one that is slow to answer because it collects a large heap.
class Standstill {
 public:
  explicit Standstill(const TargetJvm& jvm) : jvm_(jvm), cpu_time_(jvm.cpu_time()) {}

  /// Whether the JVM has used next to no processor time for a while.
  bool has_come() {
    const auto cpu_time = jvm_.cpu_time();
    if (cpu_time - cpu_time_ > std::chrono::milliseconds(25)) {
      cpu_time_ = cpu_time;
      since_ = std::chrono::steady_clock::now();
    }
    return std::chrono::steady_clock::now() - since_ > std::chrono::seconds(3);
  }

 private:
  const TargetJvm& jvm_;
  std::chrono::duration<double> cpu_time_;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

std::string no_answer_from(const TargetJvm& jvm) {
  return fmt::format("JVM {} does not answer, and may be stopped or suspended by a debugger", jvm.pid());
}

}  // namespace

Attachment::Attachment(TargetJvm jvm, const fs::path& agent, const Notes& notes)
    : jvm_(std::move(jvm)),
      agent_(fs::canonical(agent)),
      folder_(jvm_.temporary_folder()),
      notes_(notes),
      report_(outside("report"), notes) {
  jvm_.must_see_agent(agent_);
}

Attachment::~Attachment() {
  try {
    stop();
  } catch (const std::exception&) {
    // The agent stops when this process has gone.
  }
}

fs::path Attachment::inside(const std::string& name) const {
  return "/tmp" / folder_.path().filename() / name;
}

void Attachment::load_agent(const std::string& options, const std::function<void()>& while_waiting) {
  if (std::max(options.size(), agent_.string().size()) > longest_argument) {
    throw InputError(fmt::format(
        "the agent's path or options are longer than the {} bytes that a JVM accepts: use shorter paths",
        longest_argument));
  }
  const auto ask = [&] { return request_of_jvm(jvm_, "load", {agent_, "true", options}, while_waiting); };
  jvm_.open_socket(while_waiting);
  const auto deadline = std::chrono::steady_clock::now() + TargetJvm::longest_wait;
  AttachAnswer answer = ask();
  while (is_too_early(answer.text) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    answer = ask();
  }
  report_.read();
  if (answer.succeeded && answer.text.find("return code: 0") != std::string::npos) return;
  if (report_.stopped()) return;
  throw AgentRefused(fmt::format("JVM {} did not load the agent: {}", jvm_.pid(), answer.text));
}

void Attachment::start(AgentSettings settings, const IsInterrupted& is_interrupted) {
  if (settings.output.parent_path() != inside("").parent_path()) {
    const fs::path folder = fs::absolute(settings.output).parent_path();
    jvm_.must_share_folder(folder);
    settings.output = fs::canonical(folder) / settings.output.filename();
  }
  settings.report = inside("report");
  if (jvm_.shares_pids()) settings.owner = getpid();
  Standstill standstill(jvm_);
  bool has_said_so = false;
  const auto while_waiting = [&] {
    report_.read();  // The forecast of the first pause comes while the agent is still being loaded.
    if (is_interrupted && is_interrupted())
      throw InputError(fmt::format("interrupted while waiting for JVM {} to answer", jvm_.pid()));
    if (standstill.has_come() && !std::exchange(has_said_so, true))
      notes_(no_answer_from(jvm_) + ": waiting for it");
  };
  load_agent(agent_options(settings), while_waiting);
  while (!report_.has_started()) {
    while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const bool is_running = jvm_.is_running();
    report_.read();
    if (report_.has_started()) return;
    if (!is_running) throw InputError("the recording did not start: " + failure());
    if (report_.stopped()) throw AgentRefused("the recording did not start: " + failure());
  }
}

bool Attachment::is_recording() {
  const bool is_running = jvm_.is_running();
  report_.read();
  return is_running && report_.has_started() && !report_.stopped();
}

void Attachment::stop(const IsInterrupted& is_interrupted) {
  if (has_given_up_ || !is_recording()) return;
  Standstill standstill(jvm_);
  try {
    load_agent("action=stop", [&] {
      has_given_up_ = standstill.has_come() || (is_interrupted && is_interrupted());
      if (has_given_up_) throw InputError(no_answer_from(jvm_));
    });
  } catch (const InputError&) {
    if (!has_given_up_ && is_recording()) throw;
  }
}

std::string Attachment::failure() const {
  if (has_given_up_) return no_answer_from(jvm_) + "; the agent closes the trace when the JVM goes on";
  return report_.stopped().value_or(jvm_.is_running() ? "" : fmt::format("JVM {} has ended", jvm_.pid()));
}

}  // namespace heapreel
