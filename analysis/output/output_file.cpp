#include "analysis/output/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

void refuse_existing(const fs::path& path) {
  if (fs::exists(path)) throw UsageError(fmt::format("{} exists: add --force to replace it", path.string()));
}

[[noreturn]] void cannot_write(const fs::path& path, int error) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

std::atomic<const char*> open_draft = nullptr;

void remove_draft_and_end(int signal) {
  if (const char* draft = open_draft) unlink(draft);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A signal that is ignored or handled stays so.
void catch_ending_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGXCPU, SIGXFSZ}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL) std::signal(signal, remove_draft_and_end);
  }
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, bool replace) : path_(path), draft_(path), replace_(replace) {
  if (fs::is_directory(path)) cannot_write(path, EISDIR);
  if (fs::is_other(path)) return;
  if (!replace) refuse_existing(path);
  if (fs::exists(path)) path_ = fs::canonical(path);  // Write through a link, not over it.
  draft_ = fmt::format("{}.{}.part", path_.string(), getpid());
  const int descriptor = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) cannot_write(path, errno);
  close(descriptor);
  open_draft = draft_.c_str();
  catch_ending_signals();
}

OutputFile::~OutputFile() {
  if (draft_ != path_) std::remove(draft_.c_str());
  open_draft = nullptr;
}

void OutputFile::commit() {
  if (draft_ == path_) return;
  if (!replace_) refuse_existing(path_);
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) cannot_write(path_, errno);
  open_draft = nullptr;
  draft_ = path_;
}

}  // namespace heapreel
