#include "rebuild/replay/recorded_flags.h"

#include <charconv>

namespace heapreel {

std::optional<std::uint64_t> flag_value(const RunInfo& run, std::string_view name) {
  const std::string prefix = std::string("-XX:").append(name).append("=");
  for (const std::string& flag : run.flags) {
    std::uint64_t value = 0;
    if (flag.starts_with(prefix) &&
        std::from_chars(flag.data() + prefix.size(), flag.data() + flag.size(), value).ec == std::errc{})
      return value;
  }
  return std::nullopt;
}

std::uint64_t heap_limit_bytes(const RunInfo& run) {
  return flag_value(run, "MaxHeapSize").value_or(run.reserved.bytes());
}

std::optional<std::uint64_t> fixed_young_bytes(const RunInfo& run) {
  const std::optional<std::uint64_t> most = flag_value(run, "MaxNewSize");
  return most == flag_value(run, "NewSize") ? most : std::nullopt;
}

std::uint64_t pause_goal_ns(const RunInfo& run) {
  return flag_value(run, "MaxGCPauseMillis").value_or(200) * 1'000'000;
}

}  // namespace heapreel
