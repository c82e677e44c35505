// Sizes and times as people type them, in options of the command line and of the agent.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace heapreel {

/// Reads `4096`, `512m`, `1.5G`, `64KiB` or `2 GB`, in any letter case. As in the JVM's own flags, every unit
/// is a power of 1024. Throws UsageError.
std::uint64_t parse_size(std::string_view text);

/// Reads `250ms`, `30s`, `1.5m`, `1h30m` or `2 days`; the units go from `ns` to `w`. Only 0 may go without a
/// unit. Throws UsageError.
std::chrono::nanoseconds parse_time(std::string_view text);

}  // namespace heapreel
