// What `/proc` says of processes.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace heapreel {

struct ProcessStatus {
  pid_t parent = 0;
  long threads = 0;
  std::chrono::duration<double> cpu_time{};
  std::string start_time;  ///< In clock ticks since the machine started.
};

/// `process` is such as `/proc/42`. Empty for one that has ended, even if nobody has waited for it.
std::optional<ProcessStatus> status_of(const std::filesystem::path& process);

/// The HotSpot JVMs among `root` and its descendants. Some may still be starting.
std::vector<pid_t> jvms_under(pid_t root);

/// A file's bytes; empty if it cannot be read.
std::string content_of(const std::filesystem::path& path);
/// Splits at white space.
std::vector<std::string> words_of(const std::string& text);

}  // namespace heapreel
