// What `leaks` says of heap dumps, in words.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/output/value.h"
#include "analysis/suspects/dump_series.h"

namespace heapreel {

inline constexpr std::string_view one_dump_doubt = "one heap dump shows size and not growth";
inline constexpr std::string_view one_dump_advice =
    "to see what grows, give it three dumps of one run, or watch the program with 'heapreel leaks --pid PID'";
inline constexpr std::string_view no_identity_caveat =
    "dumps have no object identity: this compares sizes by holder, and cannot tell a leak from a cache "
    "that is still filling";

/// `gained 1.2 MiB, ever more slowly`.
std::string reason_text(const OtherGrowth& other);

// Without a limit, the first few and the top of each stack; 0 gives all.
std::vector<std::string> suspects_lines(const SuspectReport& report, const std::filesystem::path& dump,
                                        std::optional<std::size_t> limit);
std::vector<std::string> series_lines(const SeriesReport& report, Nanoseconds span,
                                      const std::filesystem::path& last_dump,
                                      std::optional<std::size_t> limit);

}  // namespace heapreel
