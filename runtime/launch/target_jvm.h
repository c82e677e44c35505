// Looks a running process over before anything is sent to it. Attaching begins with SIGQUIT, which ends most
// programs that are not a JVM.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "tracing/format/errors.h"

namespace heapreel {

class TargetJvm {
 public:
  /// For a JVM to start, or to answer, on a busy machine.
  static constexpr std::chrono::seconds longest_wait{30};

  /// Throws InputError, naming the cause, unless `pid` is a HotSpot JVM of this user that accepts attaching.
  /// One that is still starting is waited for. It only reads `proc`.
  explicit TargetJvm(pid_t pid, const std::filesystem::path& proc = "/proc");

  pid_t pid() const { return pid_; }
  /// Whether it has neither ended nor passed its number on to another process.
  bool is_running() const;
  /// Of all its threads so far.
  std::chrono::duration<double> cpu_time() const;
  /// Whether process numbers mean the same to it as to us, as they do outside a container.
  bool shares_pids() const { return shares_pids_; }

  /// Has the JVM open the socket that takes attach requests, unless it is open. Throws if it does not.
  /// `while_waiting` may throw to stop waiting.
  void open_socket(const std::function<void()>& while_waiting) const;
  std::filesystem::path attach_socket() const;

  /// How this process reaches what the JVM calls `path`, which is absolute.
  std::filesystem::path from_outside(const std::filesystem::path& path) const;
  /// How this process reaches the JVM's `/tmp`; if that is ours too, in a way that outlasts the JVM.
  std::filesystem::path temporary_folder() const;
  /// These throw InputError if the JVM has no such file, or has another folder under that name.
  void must_see_agent(const std::filesystem::path& agent) const;
  void must_share_folder(const std::filesystem::path& folder) const;

 private:
  void must_be_running() const;
  void wait_until_started(std::chrono::duration<double> age) const;
  bool has_loaded_hotspot() const;
  bool has_thread(std::string_view name) const;
  void must_accept_requests() const;
  InputError not_listening() const;
  bool has_socket() const;
  bool has_attach_disabled() const;

  pid_t pid_;
  pid_t own_pid_ = 0;  ///< Its number in its own namespace.
  bool shares_pids_ = false;
  std::filesystem::path folder_;
  std::string start_time_;
};

}  // namespace heapreel
