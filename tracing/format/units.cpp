#include "tracing/format/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>

#include "tracing/format/errors.h"
#include "tracing/format/typed_text.h"

namespace heapreel {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t factor;
};

/// The number in `text` times its unit's factor; empty if it has no number or an unknown unit.
std::optional<std::uint64_t> parse_quantity(std::string_view text, std::initializer_list<Unit> units) {
  const std::string_view rest = trimmed(text);
  double number = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;

  const std::string name = lower_case(trimmed({end, rest.end()}));
  if (name.empty() && number == 0) return 0;
  const Unit* unit = std::ranges::find(units, name, &Unit::name);
  if (unit == units.end()) return std::nullopt;

  const double value = std::round(number * static_cast<double>(unit->factor));
  if (value >= 0x1p63) throw UsageError(fmt::format("'{}' is too large", text));
  return static_cast<std::uint64_t>(value);
}

std::optional<std::uint64_t> parse_time_part(std::string_view text) {
  constexpr std::uint64_t us = 1000, ms = 1000 * us, s = 1000 * ms, m = 60 * s, h = 60 * m, d = 24 * h;
  // clang-format off
  return parse_quantity(text, {{"ns", 1}, {"us", us}, {"ms", ms},
                               {"s", s}, {"sec", s}, {"secs", s}, {"second", s}, {"seconds", s},
                               {"m", m}, {"min", m}, {"mins", m}, {"minute", m}, {"minutes", m},
                               {"h", h}, {"hr", h}, {"hour", h}, {"hours", h},
                               {"d", d}, {"day", d}, {"days", d},
                               {"w", 7 * d}, {"week", 7 * d}, {"weeks", 7 * d}});
  // clang-format on
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
  constexpr std::uint64_t k = 1024, m = k * k, g = m * k, t = g * k;
  const auto bytes = parse_quantity(text, {{"", 1},
                                           {"b", 1},
                                           {"k", k},
                                           {"kb", k},
                                           {"kib", k},
                                           {"m", m},
                                           {"mb", m},
                                           {"mib", m},
                                           {"g", g},
                                           {"gb", g},
                                           {"gib", g},
                                           {"t", t},
                                           {"tb", t},
                                           {"tib", t}});
  if (!bytes) throw UsageError(fmt::format("'{}' is not a size: write it like 512m, 2G or 64KiB", text));
  return *bytes;
}

std::chrono::nanoseconds parse_time(std::string_view text) {
  std::uint64_t total = 0;
  std::string_view rest = trimmed(text);
  do {
    // Each part is a number and its unit: `1h30m` is `1h` and `30m`.
    constexpr std::string_view number = "0123456789.";
    const std::string_view part = rest.substr(0, rest.find_first_of(number, rest.find_first_not_of(number)));
    const std::optional<std::uint64_t> ns = parse_time_part(part);
    if (!ns) throw UsageError(fmt::format("'{}' is not a time: write it like 250ms, 30s, 5m or 1h30m", text));
    total += *ns;
    if (total >> 63 != 0) throw UsageError(fmt::format("'{}' is too large", text));
    rest.remove_prefix(part.size());
  } while (!rest.empty());
  return std::chrono::nanoseconds(total);
}

}  // namespace heapreel
