#include "analysis/cli/recording_options.h"

#include <fmt/core.h>

#include <limits>

#include "tracing/format/errors.h"
#include "tracing/format/intervals.h"
#include "tracing/format/value_codec.h"

namespace heapreel {

std::vector<Parameter> recording_parameters(const std::vector<Parameter>& more) {
  std::vector<Parameter> all{
      {"-o,--output", "TRACE", "Where the trace goes; by default run.reel, or run-2.reel if that exists"},
      flag("--force", "Replace the trace if it exists"),
      flag("--light",
           "Short pauses: record a state every 30s (see --observe-every), and no short-lived object"),
      {"--values", "LENGTH",
       "Also record program data: boxed numbers, and the first 100 (or LENGTH) characters of surviving "
       "strings",
       Arity::flag},
      {"--pointers", "all|live",
       "'live' leaves out the references of objects that die in their first collection"},
      {"--sites", "off|sampled|all", "Which allocations get a stack and a thread; sampled by default"},
      {"--sample-interval", "SIZE", "The mean distance between two sampled allocations; 256k by default"},
      {"--observe-every", "TIME",
       "Also read the heap this often without collecting it; 'auto' widens with the run"},
      {"--max-pause", "TIME", "End the recording if it adds more than this to a pause, such as 200ms"}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

AgentSettings settings_from(const Arguments& arguments) {
  AgentSettings settings;
  if (arguments.choice("--pointers", {"all", "live"}) == "live") settings.pointers = PointerMode::live;
  const std::string sites = arguments.choice("--sites", {"sampled", "off", "all"});
  if (sites != "sampled") settings.sites = sites == "off" ? SiteMode::off : SiteMode::all;
  if (arguments.has("--sample-interval")) {
    if (settings.sites != SiteMode::sampled)
      throw UsageError("--sample-interval goes only with --sites sampled");
    settings.sample_interval = parse_sample_interval(arguments.text("--sample-interval"));
  }
  if (arguments.has("--observe-every")) {
    const auto interval = parse_observation_interval(arguments.text("--observe-every"));
    settings.observe_every = interval ? fmt::format("{}ns", interval->count()) : "auto";
  }
  settings.max_size = arguments.size("--max-size");
  settings.max_pause = arguments.time("--max-pause");
  settings.final_gc = !arguments.has("--no-final-gc");
  for (const std::string& detail : arguments.list("--detail"))
    settings.detail.push_back(parse_choice("--detail", detail, {"access", "calls"}));
  for (const std::string& pattern : arguments.list("--include"))
    settings.include += (settings.include.empty() ? "" : ",") + pattern;
  if (arguments.has("--include") && settings.detail.empty())
    throw UsageError("--include chooses the classes for --detail, which is missing");
  if (!settings.detail.empty() && settings.max_size)
    throw UsageError("--detail does not go with --max-size: events would be lost between segments");
  // The parser gives `true` for a flag without a value.
  settings.value_length = parse_value_length(arguments.text("--values", "false"));
  settings.light = arguments.has("--light");
  if (settings.light && (!settings.detail.empty() || settings.sites == SiteMode::all))
    throw UsageError("--light goes with neither --detail nor --sites all, which need every object");
  return settings;
}

TracePlace trace_place_from(const Arguments& arguments) {
  return {arguments.text("--output", unused_trace_name()), arguments.has("--force")};
}

int pid_from(const Arguments& arguments, const std::string& key) {
  const std::optional<std::uint64_t> pid = parse_number(arguments.text(key));
  if (!pid || *pid == 0 || *pid > std::numeric_limits<int>::max()) {
    throw UsageError(
        fmt::format("'{}' is not a process id: 'jps' lists the running JVMs", arguments.text(key)));
  }
  return static_cast<int>(*pid);
}

}  // namespace heapreel
