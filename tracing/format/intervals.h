// The two intervals of a recording as users type them, for the program and the agent alike. Both throw
// UsageError.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace heapreel {

/// The time between observations, from 1 ms to a year. Empty for `auto`.
std::optional<std::chrono::nanoseconds> parse_observation_interval(std::string_view text);

/// The mean number of bytes between two sampled allocations, from 1 to 1 GiB.
std::uint64_t parse_sample_interval(std::string_view text);

}  // namespace heapreel
