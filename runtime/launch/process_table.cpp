#include "runtime/launch/process_table.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

namespace heapreel {

namespace fs = std::filesystem;

std::string content_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::optional<ProcessStatus> status_of(const fs::path& process) {
  // The fields of proc_pid_stat(5) that follow the name, which may have any character in it.
  constexpr std::size_t state = 0, parent = 1, user_time = 11, system_time = 12, threads = 17, start = 19;
  const std::string stat = content_of(process / "stat");
  const std::vector<std::string> fields = words_of(stat.substr(stat.rfind(')') + 1));
  if (fields.size() <= start || fields[state] == "Z") return std::nullopt;
  const double ticks = std::stod(fields[user_time]) + std::stod(fields[system_time]);
  return ProcessStatus{std::stoi(fields[parent]), std::stol(fields[threads]),
                       std::chrono::duration<double>(ticks / static_cast<double>(sysconf(_SC_CLK_TCK))),
                       fields[start]};
}

std::vector<pid_t> jvms_under(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  std::map<pid_t, long> threads;
  std::error_code unreadable;
  for (const fs::path& process : fs::directory_iterator("/proc", unreadable)) {
    const auto pid = static_cast<pid_t>(std::strtol(process.filename().c_str(), nullptr, 10));
    if (const std::optional<ProcessStatus> status = pid > 0 ? status_of(process) : std::nullopt) {
      children.emplace(status->parent, pid);
      threads[pid] = status->threads;
    }
  }
  std::vector<pid_t> tree{root};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    const pid_t parent = tree[next];
    while (const auto child = children.extract(parent)) tree.push_back(child.mapped());
  }
  // A JVM's child has the JVM's libraries too, but one thread, until it runs its own program.
  std::erase_if(tree, [&](pid_t pid) {
    return threads[pid] < 2 ||
           content_of(fs::path("/proc") / std::to_string(pid) / "maps").find("/libjvm.so") ==
               std::string::npos;
  });
  return tree;
}

}  // namespace heapreel
