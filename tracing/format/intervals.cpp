#include "tracing/format/intervals.h"

#include <fmt/core.h>

#include "tracing/format/errors.h"
#include "tracing/format/typed_text.h"
#include "tracing/format/units.h"

namespace heapreel {

std::optional<std::chrono::nanoseconds> parse_observation_interval(std::string_view text) {
  if (lower_case(trimmed(text)) == "auto") return std::nullopt;
  const std::chrono::nanoseconds interval = parse_time(text);
  if (interval < std::chrono::milliseconds(1) || interval > std::chrono::years(1))
    throw UsageError(fmt::format("'{}' is no time between observations: use 1ms to 365d, or auto", text));
  return interval;
}

std::uint64_t parse_sample_interval(std::string_view text) {
  const std::uint64_t bytes = parse_size(text);
  if (bytes == 0 || bytes > 1U << 30)
    throw UsageError(fmt::format("'{}' is no distance between samples: use 1 byte to 1g", text));
  return bytes;
}

}  // namespace heapreel
