#include "analysis/query/keys_text.h"

#include <fmt/format.h>

#include "analysis/output/readable.h"

namespace heapreel {
namespace {

/// Samples go on one line while they fit in this many bytes, and on one line each otherwise.
constexpr std::size_t widest_line = 100;
constexpr std::size_t long_samples = 2;

}  // namespace

Value keys_value(const std::optional<Keys>& keys) {
  if (!keys) return {};
  return Record{{"samples", list_of(keys->samples)},
                {"pattern", unless_empty(keys->pattern)},
                {"source", keys->source},
                {"read", Count{keys->read}},
                {"matching", Count{keys->matching}}};
}

std::vector<std::string> keys_lines(const std::optional<Keys>& keys) {
  if (!keys) return {};
  if (keys->samples.size() == 1) {
    return {fmt::format("{}: \"{}\"{}", keys->source, keys->samples[0],
                        keys->read == 1 ? "" : fmt::format(" in all {} that were read", keys->read))};
  }
  std::vector<std::string> lines;
  if (!keys->pattern.empty()) {
    lines.push_back(fmt::format("{} like {}{}", keys->source, keys->pattern,
                                keys->matching == keys->read ? ""
                                                             : fmt::format("  ({} of {} that were read)",
                                                                           keys->matching, keys->read)));
  }
  const std::string lead = lines.empty() ? keys->source + " such as " : "  such as ";
  const std::string all = fmt::format("\"{}\"", fmt::join(keys->samples, "\", \""));
  if (all.size() <= widest_line) {
    lines.push_back(lead + all);
    return lines;
  }
  lines.push_back(lead + '"' + keys->samples.front() + '"');
  if (keys->samples.size() >= long_samples)
    lines.push_back(std::string(display_width(printable(lead)), ' ') + '"' + keys->samples.back() + '"');
  return lines;
}

std::string program_data_text(std::uint32_t value_length) {
  return fmt::format("the trace holds program data: the first {} of strings, and boxed numbers",
                     counted(value_length, "character"));
}

}  // namespace heapreel
