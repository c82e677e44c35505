#include "runtime/launch/target_jvm.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>
#include <thread>
#include <vector>

#include "runtime/launch/process_table.h"
#include "tracing/format/file.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

using Seconds = std::chrono::duration<double>;

/// A shell gives out a program's number before it runs the program, which may be a script that becomes java.
constexpr Seconds longest_launch{2};

/// The words of one line of `status`; at least two.
Words status_line(const fs::path& process, const std::string& name) {
  const std::string status = content_of(process / "status");
  const std::size_t start = status.find("\n" + name + ":");
  Words words;
  if (start != std::string::npos)
    words = words_of(
        status.substr(start + name.size() + 2, status.find('\n', start + 1) - start - name.size() - 2));
  if (words.empty()) words = {"0", "0"};
  return words;
}

/// Empty for a process that has ended.
std::string start_time(const fs::path& process) {
  return status_of(process).value_or(ProcessStatus{}).start_time;
}

/// How long ago a process began; `start` is in clock ticks since the machine did.
Seconds age(const fs::path& proc, const std::string& start) {
  const double uptime = std::strtod(content_of(proc / "uptime").c_str(), nullptr);
  return Seconds(std::max(0.0, uptime - std::stod(start) / static_cast<double>(sysconf(_SC_CLK_TCK))));
}

std::string program_name(const fs::path& process) {
  const std::string name = content_of(process / "comm");
  return name.substr(0, name.find('\n'));
}

std::string user_name(uid_t user) {
  const passwd* entry = getpwuid(user);
  return entry != nullptr ? entry->pw_name : fmt::format("#{}", user);
}

/// The first character of the counter `sun.rt.jvmCapabilities` says whether attaching is allowed.
std::optional<bool> attach_capability(const std::string& counters) {
  constexpr std::size_t entry_header_bytes = 20;
  const std::size_t name = counters.find("sun.rt.jvmCapabilities");
  if (name == std::string::npos || name < entry_header_bytes) return std::nullopt;
  std::uint32_t data_offset = 0;  // The header's last field.
  std::memcpy(&data_offset, &counters[name - sizeof(data_offset)], sizeof(data_offset));
  const std::size_t data = name - entry_header_bytes + data_offset;
  if (data >= counters.size() || counters[data] == '\0') return std::nullopt;
  return counters[data] == '1';
}

}  // namespace

TargetJvm::TargetJvm(pid_t pid, const fs::path& proc)
    : pid_(pid), folder_(proc / std::to_string(pid)), start_time_(start_time(folder_)) {
  if (start_time_.empty()) throw InputError(fmt::format("there is no process {}", pid));
  const std::string leader = status_line(folder_, "Tgid")[0];
  const auto owner = static_cast<uid_t>(std::stoul(status_line(folder_, "Uid").at(1)));
  const Words pids = status_line(folder_, "NSpid");
  must_be_running();  // Or those lines were missing.
  if (leader != std::to_string(pid))
    throw InputError(fmt::format("{} is a thread of process {}: give that number", pid, leader));
  if (owner != geteuid()) {
    throw InputError(fmt::format("process {} belongs to another user, {}: run heapreel as that user", pid,
                                 user_name(owner)));
  }
  own_pid_ = std::stoi(pids.back());
  shares_pids_ = pids.size() == 1;
  wait_until_started(age(proc, start_time_));
  must_accept_requests();
}

bool TargetJvm::is_running() const { return start_time(folder_) == start_time_; }

Seconds TargetJvm::cpu_time() const { return status_of(folder_).value_or(ProcessStatus{}).cpu_time; }

void TargetJvm::must_be_running() const {
  if (!is_running()) throw InputError(fmt::format("process {} has ended", pid_));
}

// The service thread comes after the JVM has set up its signals and has removed the socket of any earlier
// process with its number. A request that is made sooner can be lost.
void TargetJvm::wait_until_started(Seconds age) const {
  const auto begin = std::chrono::steady_clock::now();
  while (true) {
    const Seconds waited = std::chrono::steady_clock::now() - begin;
    const bool is_jvm = has_loaded_hotspot();
    const std::string name = program_name(folder_);
    must_be_running();
    if (status_line(folder_, "State")[0] == "T")
      throw InputError(fmt::format("process {} is stopped: let it continue first", pid_));
    if (is_jvm && has_thread("Service Thread")) return;
    const bool may_be_starting = is_jvm || name == "java"
                                     ? age + waited < longest_wait || waited < longest_launch
                                     : age + waited < longest_launch;
    if (!may_be_starting && is_jvm) throw not_listening();
    if (!may_be_starting) throw InputError(fmt::format("process {} ({}) is not a JVM", pid_, name));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

bool TargetJvm::has_loaded_hotspot() const {
  if (!std::ifstream(folder_ / "maps") && errno == EACCES && is_running()) {
    throw InputError(fmt::format("process {} ({}) cannot be inspected: it has privileges that heapreel lacks",
                                 pid_, program_name(folder_)));
  }
  const std::string maps = content_of(folder_ / "maps");
  if (maps.find("/libj9vm") != std::string::npos)
    throw InputError(fmt::format("process {} is an OpenJ9 JVM, and heapreel needs HotSpot", pid_));
  return maps.find("/libjvm.so") != std::string::npos;
}

/// The kernel keeps 15 characters of a name.
bool TargetJvm::has_thread(std::string_view name) const {
  std::error_code gone;
  return std::any_of(fs::directory_iterator(folder_ / "task", gone), {},
                     [&](const fs::path& thread) { return program_name(thread) == name.substr(0, 15); });
}

void TargetJvm::must_accept_requests() const {
  if (has_socket()) return;
  if (has_attach_disabled()) {
    throw InputError(fmt::format(
        "JVM {} has attach disabled (-XX:+DisableAttachMechanism): start it with 'heapreel record' instead",
        pid_));
  }
  // SIGQUIT must reach the thread that opens the socket.
  const std::uint64_t caught = std::stoull(status_line(folder_, "SigCgt")[0], nullptr, 16);
  const bool takes_signal = (caught >> (SIGQUIT - 1) & 1) != 0 && has_thread("Signal Dispatcher");
  must_be_running();
  if (!takes_signal) throw not_listening();
}

InputError TargetJvm::not_listening() const {
  return InputError{fmt::format("JVM {} is not listening for attach requests", pid_)};
}

fs::path TargetJvm::attach_socket() const { return from_outside(fmt::format("/tmp/.java_pid{}", own_pid_)); }

bool TargetJvm::has_socket() const {
  std::error_code gone;
  return fs::is_socket(attach_socket(), gone);
}

// A JVM that finds no file takes the signal as a request to print its threads.
void TargetJvm::open_socket(const std::function<void()>& while_waiting) const {
  if (has_socket()) return;
  must_accept_requests();
  const fs::path request = temporary_folder() / fmt::format(".attach_pid{}", own_pid_);
  std::error_code ignored;
  fs::remove(request, ignored);
  File::create(request);
  kill(pid_, SIGQUIT);
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  // If the wait is broken off, the file stays for the JVM to find.
  while (!has_socket() && is_running() && std::chrono::steady_clock::now() < deadline) {
    while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  fs::remove(request, ignored);
  must_be_running();
  if (!has_socket()) throw not_listening();
}

bool TargetJvm::has_attach_disabled() const {
  const fs::path counters =
      from_outside(fmt::format("/tmp/hsperfdata_{}/{}", user_name(geteuid()), own_pid_));
  if (const std::optional<bool> allowed = attach_capability(content_of(counters))) return !*allowed;
  // Without counters the flags decide, and the last one wins.
  std::string flags = content_of(folder_ / "environ");
  std::istringstream arguments(content_of(folder_ / "cmdline"));
  for (std::string word; std::getline(arguments, word, '\0');) {
    const fs::path file = word.starts_with('@') ? word.substr(1) : "";
    const fs::path found = file.is_absolute() ? from_outside(file) : folder_ / "cwd" / file;
    std::error_code unreadable;
    flags += fs::is_regular_file(found, unreadable) ? content_of(found) : word;
  }
  const std::size_t last = flags.rfind("DisableAttachMechanism");
  return last != std::string::npos && last > 0 && flags[last - 1] == '+';
}

fs::path TargetJvm::from_outside(const fs::path& path) const {
  return folder_ / "root" / path.relative_path();
}

fs::path TargetJvm::temporary_folder() const {
  std::error_code missing;
  return fs::equivalent("/tmp", from_outside("/tmp"), missing) ? "/tmp" : from_outside("/tmp");
}

void TargetJvm::must_see_agent(const fs::path& agent) const {
  std::error_code missing;
  if (fs::is_regular_file(from_outside(agent), missing)) return;
  throw InputError(
      fmt::format("JVM {} cannot see the agent at {}: if it is in a container, copy heapreel into that and "
                  "attach from there",
                  pid_, agent.string()));
}

void TargetJvm::must_share_folder(const fs::path& folder) const {
  std::error_code missing;
  if (!fs::is_directory(folder, missing))
    throw InputError(fmt::format("there is no folder {}", folder.string()));
  if (fs::equivalent(folder, from_outside(fs::canonical(folder)), missing)) return;
  throw InputError(fmt::format("JVM {} cannot see the folder {}: put the trace in one that you both see",
                               pid_, folder.string()));
}

}  // namespace heapreel
