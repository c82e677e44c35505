#include "runtime/launch/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <thread>

#include "runtime/launch/held_signals.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

constexpr std::chrono::seconds longest_shutdown{20};

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct Placement {
  sigset_t blocked{};
  bool in_background = false;  ///< In a process group of its own, with no input.
};

pid_t start(const std::vector<std::string>& words, char* const* environment, const Placement& placement) {
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the exit status would be thrown away.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &placement.blocked);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | (placement.in_background ? POSIX_SPAWN_SETPGROUP : 0));
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (placement.in_background)
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const auto spawn = [&](const std::vector<std::string>& line) {
    return posix_spawnp(&child, line.at(0).c_str(), &files, &attributes, c_strings(line).data(), environment);
  };
  int error = spawn(words);
  if (error == ENOEXEC) {
    // A script without a `#!` line. The shell finds it again, and runs it itself.
    std::vector<std::string> through_shell{"/bin/sh", "-c", R"(exec "$0" "$@")"};
    through_shell.insert(through_shell.end(), words.begin(), words.end());
    error = spawn(through_shell);
  }
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error == ENOENT && words[0].find('/') != std::string::npos && access(words[0].c_str(), F_OK) == 0) {
    throw InputError(fmt::format(
        "cannot run {}: the interpreter that its first line names is missing, or the line ends as on Windows",
        words[0]));
  }
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", words[0], std::strerror(error)));
  return child;
}

std::optional<Exit> wait_for(pid_t child, int options) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, options)) == 0) return std::nullopt;
  return WIFSIGNALED(status) ? Exit{128 + WTERMSIG(status), WTERMSIG(status)} : Exit{WEXITSTATUS(status)};
}

/// Ctrl-C and Ctrl-\ go to the whole foreground group, so the command has them already.
bool is_from_keyboard(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
}

}  // namespace

std::vector<std::string> own_environment() {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  return environment;
}

Exit run_child(const std::vector<std::string>& words, const std::vector<std::string>& environment,
               const std::function<void(pid_t)>& supervise) {
  const HeldSignals signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD};
  const pid_t child = start(words, c_strings(environment).data(), {signals.mask_before()});
  const std::jthread supervisor([&](const std::stop_token& stop) {
    for (; supervise && !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
      supervise(child);
  });
  while (true) {
    if (const std::optional<Exit> exit = wait_for(child, WNOHANG)) return *exit;
    const siginfo_t signal = signals.next();
    if (signal.si_signo != SIGCHLD && !is_from_keyboard(signal)) kill(child, signal.si_signo);
  }
}

int pass_on(Exit exit) {
  if (exit.signal != 0) {
    prctl(PR_SET_DUMPABLE, 0);  // A core of this process could replace the command's.
    std::signal(exit.signal, SIG_DFL);
    std::raise(exit.signal);
  }
  return exit.status;
}

void run_tool(const std::vector<std::string>& words) {
  wait_for(start(words, environ, {.in_background = true}), 0);
}

BackgroundChild::BackgroundChild(const std::vector<std::string>& words,
                                 const std::vector<std::string>& environment)
    : pid_(start(words, c_strings(environment).data(), {.in_background = true})) {}

std::optional<Exit> BackgroundChild::exit() {
  if (!exit_) exit_ = wait_for(pid_, WNOHANG);
  return exit_;
}

void BackgroundChild::end() {
  if (exit()) return;
  kill(-pid_, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + longest_shutdown;
  while (!exit()) {
    if (std::chrono::steady_clock::now() > deadline) kill(-pid_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace heapreel
