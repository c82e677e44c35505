// Runs other programs. Whatever cannot be started throws InputError.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace heapreel {

struct Exit {
  int status = 0;  ///< As a shell gives it: 128 + N after signal N.
  int signal = 0;  ///< The signal that ended the command, or 0.
};

/// As `NAME=value`.
std::vector<std::string> own_environment();

/// The command shares this process's input and output, and gets the signals that are sent to this process.
/// Call it before any other thread exists, or that thread may take them. Throws InputError if it cannot
/// start. While it runs, another thread calls `supervise` every few milliseconds, which must not throw.
Exit run_child(const std::vector<std::string>& words, const std::vector<std::string>& environment,
               const std::function<void(pid_t)>& supervise = {});

/// If a signal ended the command, ends this process with it too. Otherwise returns the status to exit with.
int pass_on(Exit exit);

/// Runs a tool to its end, with no input and out of the keyboard's reach.
void run_tool(const std::vector<std::string>& words);

/// A program that shares this process's output, but has no input and is out of the keyboard's reach.
class BackgroundChild {
 public:
  BackgroundChild(const std::vector<std::string>& words, const std::vector<std::string>& environment);
  BackgroundChild(const BackgroundChild&) = delete;
  BackgroundChild& operator=(const BackgroundChild&) = delete;
  ~BackgroundChild() { end(); }

  pid_t pid() const { return pid_; }
  /// Empty while it runs.
  std::optional<Exit> exit();
  /// Asks it and its children to end, kills them if it has not within some seconds, and waits.
  void end();

 private:
  pid_t pid_;
  std::optional<Exit> exit_;
};

}  // namespace heapreel
