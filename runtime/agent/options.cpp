#include "runtime/agent/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "tracing/format/errors.h"
#include "tracing/format/intervals.h"
#include "tracing/format/typed_text.h"
#include "tracing/format/units.h"
#include "tracing/format/value_codec.h"

namespace heapreel::agent {
namespace {

/// A percent sign that begins no escape stands for itself.
std::string unescaped(std::string_view text) {
  std::string result;
  for (std::size_t index = 0; index < text.size(); ++index) {
    unsigned char code = 0;
    const char* digits = text.data() + index + 1;
    if (text[index] == '%' && index + 2 < text.size() &&
        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      result += static_cast<char>(code);
      index += 2;
    } else {
      result += text[index];
    }
  }
  return result;
}

/// The place of `value` among `choices`.
std::uint8_t choice(std::string_view value, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, lower_case(value));
  if (found == choices.end())
    throw UsageError(fmt::format("'{}' is not one of {}", value, fmt::join(choices, "|")));
  return found - choices.begin();
}

std::uint64_t count(std::string_view value) {
  std::uint64_t number = 0;
  if (std::from_chars(value.begin(), value.end(), number).ptr != value.end() || number == 0) {
    throw UsageError(fmt::format("'{}' is not a number from 1 up", value));
  }
  return number;
}

/// The entries of a list that is joined by plus signs or commas.
std::vector<std::string_view> entries(std::string_view text) {
  std::vector<std::string_view> list;
  for (std::size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.size(), text.find_first_of("+,", begin));
    list.push_back(trimmed(text.substr(begin, end - begin)));
  }
  return list;
}

void set_detail(detail::Choice& detail, std::string_view value) {
  for (const std::string_view entry : entries(value))
    (choice(entry, {"access", "calls"}) == 0 ? detail.access : detail.calls) = true;
}

void set(Options& options, const std::string& key, const std::string& value) {
  if (value.empty()) throw UsageError("it needs a value, as in output=run.reel");
  if (key == "output")
    options.output = value;
  else if (key == "pointers")
    options.pointers = PointerMode{choice(value, {"all", "live"})};
  else if (key == "sites")
    options.sites = SiteMode{choice(value, {"off", "sampled", "all"})};
  else if (key == "sample-interval")
    options.sample_interval = parse_sample_interval(value);
  else if (key == "observe-every")
    options.observations.emplace(parse_observation_interval(value));
  else if (key == "max-size")
    options.max_size = parse_size(value);
  else if (key == "max-pause")
    options.max_pause = parse_time(value);
  else if (key == "final-gc")
    options.final_gc = choice(value, {"false", "true"}) != 0;
  else if (key == "light")
    options.light = choice(value, {"false", "true"}) != 0;
  else if (key == "values")
    options.value_length = parse_value_length(value);
  else if (key == "detail")
    set_detail(options.detail, value);
  else if (key == "include")
    for (const std::string_view entry : entries(value)) options.detail.classes.emplace_back(entry);
  else if (key == "shortcuts")
    options.shortcuts = Shortcuts{choice(value, {"never", "auto", "always"})};
  else if (key == "gcs")
    options.collections = count(value);
  else if (key == "duration")
    options.duration = parse_time(value);
  else if (key == "owner")
    options.owner = count(value);
  else if (key == "action")
    options.stop = choice(value, {"start", "stop"}) != 0;
  else if (key == "report")
    options.report = value;
  else if (key == "channel")
    options.channel = value;
  else
    throw UsageError("there is no such option");
}

}  // namespace

void Options::make_light() {
  light = true;
  final_gc = false;
  pointers = PointerMode::all;
  if (!observations) observations = ObservationSchedule::for_light();
}

Options parse_options(std::string_view text) {
  Options options;
  while (!text.empty()) {
    const std::string_view item = trimmed(text.substr(0, text.find(',')));
    text.remove_prefix(std::min(text.size() - 1, text.find(',')) + 1);
    if (item.empty()) continue;
    const std::size_t equals = std::min(item.size(), item.find('='));
    std::string key = lower_case(trimmed(item.substr(0, equals)));
    std::ranges::replace(key, '_', '-');
    const bool is_switch = item == "no-final-gc";
    try {
      set(options, is_switch ? "final-gc" : key,
          is_switch ? "false" : unescaped(trimmed(item.substr(std::min(item.size(), equals + 1)))));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("agent option '{}': {}", key, error.what()));
    }
  }
  if (!options.detail.any() && !options.detail.classes.empty())
    throw UsageError("agent option 'include' chooses the classes for 'detail', which is missing");
  if (options.sample_interval && options.sites != SiteMode::sampled)
    throw UsageError("agent option 'sample-interval' goes only with 'sites=sampled'");
  if (options.detail.any() && options.max_size != 0)
    throw UsageError(
        "agent option 'detail' does not go with 'max-size': events would be lost between segments");
  if (options.light) {
    if (options.detail.any() || options.sites == SiteMode::all)
      throw UsageError(
          "agent option 'light' goes with neither 'detail' nor 'sites=all', which need every object");
    options.make_light();
  }
  return options;
}

}  // namespace heapreel::agent
