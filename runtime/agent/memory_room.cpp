#include "runtime/agent/memory_room.h"

#include <sys/resource.h>

#include <fstream>
#include <optional>
#include <sstream>

namespace heapreel::agent {
namespace {

namespace fs = std::filesystem;

/// The number after `key` on the first line that begins with it. An empty key stands for a file of one
/// number.
std::optional<std::uint64_t> number_in(const fs::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::uint64_t number = 0;
    if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> number) return number;
  }
  return std::nullopt;
}

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

std::vector<fs::path> control_groups(const std::string& controller, const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t slash = line.find(":/");
    const bool is_version_1 = line.find(':' + controller + ':') != std::string::npos;
    if (slash == std::string::npos || !(is_version_1 || line.starts_with("0::"))) continue;
    fs::path folder = is_version_1 ? root / "sys/fs/cgroup" / controller : root / "sys/fs/cgroup";
    folders.push_back(folder);
    for (const fs::path& part : fs::path(line.substr(slash + 2))) folders.push_back(folder /= part);
  }
  return folders;
}

MemoryRoom::MemoryRoom(const fs::path& root) : root_(root), groups_(control_groups("memory", root)) {}

bool MemoryRoom::fits(std::uint64_t image_bytes, std::uint64_t held, HeapSizes heap) const {
  // The image reserves twice the heap's addresses. Where those count as memory, the JVM may need them.
  constexpr std::uint64_t never_overcommit = 2;
  if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA) ||
      number_in(root_ / "proc/sys/vm/overcommit_memory") == never_overcommit)
    return false;
  // Exchanging pages would undo an `mlockall`, as search engines and databases use it against swapping.
  if (number_in(root_ / "proc/self/status", "VmLck:").value_or(0) << 10 >= heap.committed / 2) return false;

  // The rest of the agent, and a margin for the JVM's own memory.
  const std::uint64_t margin = heap.largest / 20 + (std::uint64_t{64} << 20);
  // The heap may still grow, and touch another eden's worth of what it has, before the next look.
  const std::uint64_t growth = heap.largest - std::min(heap.largest, heap.committed) + image_bytes;
  const auto fits_in = [&](std::uint64_t limit, std::uint64_t used, std::uint64_t may_grow) {
    return used + may_grow + image_bytes + margin <= limit + held;
  };
  for (const fs::path& group : groups_) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      constexpr std::uint64_t unlimited = std::uint64_t{1} << 60;
      const std::uint64_t limit = number_in(group / name).value_or(unlimited);
      if (limit >= unlimited) continue;
      // Cached files do not count, since the kernel drops them first.
      const fs::path stat = group / "memory.stat";
      const std::uint64_t used =
          number_in(stat, "anon ").value_or(number_in(stat, "total_rss ").value_or(limit)) +
          number_in(stat, "shmem ").value_or(0);
      if (!fits_in(limit, used, growth) || !fits_in(limit, heap.largest + held, 0)) return false;
    }
  }
  // A machine is often given heaps that could not all grow to their limits, so only what is near counts.
  const std::optional<std::uint64_t> available = number_in(root_ / "proc/meminfo", "MemAvailable:");
  return available && fits_in(*available << 10, 0, image_bytes);
}

}  // namespace heapreel::agent
