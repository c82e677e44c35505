// How a long query tells its caller where it is.
#pragma once

#include <cstddef>
#include <functional>

namespace heapreel {

/// Called from the caller's thread, after each step. May be empty, and may throw to stop the work.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// For a search of one state. This many objects take some tens of milliseconds.
inline constexpr std::size_t objects_between_reports = 1U << 18;

}  // namespace heapreel
