// The recorded JVM's flags, as numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tracing/format/description.h"

namespace heapreel {

/// The value of `-XX:name=`, if the trace has it.
std::optional<std::uint64_t> flag_value(const RunInfo& run, std::string_view name);

/// How large the heap may become. ZGC reserves many times as many addresses, so `run.reserved` does not say.
std::uint64_t heap_limit_bytes(const RunInfo& run);

/// The size that `-Xmn`, or equal `NewSize` and `MaxNewSize`, gave the young generation.
std::optional<std::uint64_t> fixed_young_bytes(const RunInfo& run);

/// G1's `MaxGCPauseMillis`. A trace of format 1 does not say, and gets the default.
std::uint64_t pause_goal_ns(const RunInfo& run);

}  // namespace heapreel
