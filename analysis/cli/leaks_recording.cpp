#include "analysis/cli/leaks_recording.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "analysis/cli/attach_option.h"
#include "analysis/cli/attached_recording.h"
#include "analysis/cli/leaks_by_dumps.h"
#include "analysis/cli/recording_options.h"
#include "analysis/output/readable.h"
#include "runtime/launch/recorded_command.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::nanoseconds default_recording_time = 10min;
/// Closer than `record` samples, so that a small leak has a sample to show where it is inserted.
constexpr std::uint64_t default_sample_interval = 64 << 10;
constexpr Clock::duration shortest_rest = 2s;
/// Judging shares the machine with the JVM, so it takes at most a fifth of one core.
constexpr int rest_per_work = 4;
constexpr Clock::duration longest_silence = 30s;

AgentSettings observing_settings(const Arguments& arguments) {
  AgentSettings settings = settings_from(arguments);
  settings.final_gc = false;
  if (settings.observe_every.empty()) settings.observe_every = "auto";
  if (settings.sites == SiteMode::sampled && !settings.sample_interval)
    settings.sample_interval = default_sample_interval;
  settings.duration = arguments.time("--duration");
  if (settings.duration == 0ns) throw UsageError("--duration must be more than 0");
  return settings;
}

/// Judges a growing trace again and again, and says how the verdict stands.
class RunningVerdict {
 public:
  RunningVerdict(fs::path trace, const LeaksQuery& query, Console& console)
      : trace_(std::move(trace)), query_(query), console_(console) {}

  /// Returns at once if it is too early for another look, and soon if `is_over` comes true.
  bool has_settled(const std::function<bool()>& is_over) {
    if (Clock::now() < next_look_) return false;
    const std::clock_t begin = std::clock();
    bool settled = false;
    try {
      settled = look(is_over);
    } catch (const Abandoned&) {
    } catch (const InputError&) {
      // The agent may not have written anything yet. Lasting trouble shows in the final verdict.
    }
    const std::chrono::milliseconds work((std::clock() - begin) * 1000 / CLOCKS_PER_SEC);
    next_look_ = Clock::now() + std::max<Clock::duration>(shortest_rest, rest_per_work * work);
    return settled;
  }

 private:
  struct Abandoned {};

  InputOptions input_options() {
    return {.one_question = true, .progress = [this](const std::string&) -> Progress {
              return [this](std::size_t, std::size_t) {
                if (is_over_()) throw Abandoned();
              };
            }};
  }

  bool look(const std::function<bool()>& is_over) {
    is_over_ = is_over;
    if (!input_) input_.emplace(trace_, input_options());
    Input& input = *input_;
    input.refresh();
    const std::size_t states = input.recording().collections().size();
    if (std::exchange(states_, states) == states) return false;
    const std::shared_ptr<const LeakReport> report = verdict_on(input, query_);
    if (!report->settled && (said_ != report->verdict || Clock::now() - said_at_ > longest_silence)) {
      console_.say(fmt::format("after {} and {}, not settled yet: {} so far",
                               readable(Nanoseconds{input.recording().duration_ns()}),
                               counted(states, "state"), name_of(report->verdict)));
      said_ = report->verdict;
      said_at_ = Clock::now();
    }
    return report->settled;
  }

  fs::path trace_;
  const LeaksQuery& query_;
  Console& console_;
  std::function<bool()> is_over_;
  std::optional<Input> input_;  ///< Kept from look to look, so that only what is new is scanned.
  Clock::time_point next_look_ = Clock::now() + shortest_rest;
  std::size_t states_ = 0;
  std::optional<Verdict> said_;
  Clock::time_point said_at_;
};

}  // namespace

std::vector<Parameter> leaks_recording_parameters() {
  std::vector<Parameter> all{
      {"--pid", "PID", "Watch this running JVM until the verdict settles"},
      {"--duration", "TIME",
       "Answer after this long at the latest, and end COMMAND; with --pid, 10m by default"},
      {"--trace", "TRACE", "Where to keep the recording; by default run.reel, or run-2.reel if that exists"},
      flag("--by-dumps",
           "With --pid, compare three heap dumps over --duration (2m), kept in the folder --trace"),
      attach_parameter()};
  std::ranges::copy_if(recording_parameters({}), std::back_inserter(all), [](const Parameter& parameter) {
    return parameter.key() != "--output" && parameter.key() != "--force";
  });
  std::ranges::find(all, "--sample-interval", &Parameter::name)->help =
      "The mean distance between two sampled allocations; 64k by default";
  return all;
}

TracePlace place_for_trace(const Arguments& arguments) {
  const fs::path trace = arguments.text("--trace", unused_trace_name());
  if (arguments.has("--output") && fs::weakly_canonical(fs::absolute(trace)) ==
                                       fs::weakly_canonical(fs::absolute(arguments.text("--output")))) {
    throw UsageError(fmt::format("{} is for the trace, and -o is for the answer", trace.string()));
  }
  return {trace, arguments.has("--force")};
}

AgentSettings watching_settings(const Arguments& arguments) {
  AgentSettings settings = observing_settings(arguments);
  // A JVM that is already running may be serving clients.
  settings.light |= settings.sites != SiteMode::all && !arguments.has("--pointers");
  return settings;
}

Recorded record_until_settled(const Arguments& arguments, const LeaksQuery& query, Console& console) {
  AgentSettings settings = watching_settings(arguments);
  const std::chrono::nanoseconds duration = settings.duration.value_or(default_recording_time);
  settings.duration = duration;
  const TargetJvm jvm(pid_from(arguments, "--pid"));

  AttachedRecording recording(jvm, place_for_trace, arguments, console);
  try {
    recording.start(settings);
  } catch (const AgentRefused& refusal) {
    throw InputError(fmt::format("{}. 'heapreel leaks --pid {} --by-dumps' needs no agent: {}",
                                 refusal.what(), jvm.pid(), cost_of_dumps(jvm)));
  }
  console.say(fmt::format("watching JVM {} until the verdict settles, for {} at most; Ctrl-C answers now",
                          jvm.pid(), arguments.text("--duration", "10m")));

  bool has_ended = false;
  const auto is_over = [&] {
    return has_ended = has_ended || recording.is_interrupted() || !recording.is_recording();
  };
  const Clock::time_point start = Clock::now();
  RunningVerdict verdict(recording.place().path(), query, console);
  while (!is_over() && !verdict.has_settled(is_over)) {
    const std::chrono::nanoseconds elapsed = std::min(Clock::now() - start, duration);
    console.progress("watched for " + duration_text(elapsed))(elapsed / 1ms, duration / 1ms);
    if (recording.signals().take_within(100ms) != 0) has_ended = true;
  }
  if (!has_ended) console.say("the verdict has settled after " + duration_text(Clock::now() - start));
  recording.stop();
  return {recording.place().written()};
}

Recorded record_whole_command(const Arguments& arguments, Console& console) {
  AgentSettings settings = observing_settings(arguments);
  const fs::path agent = find_agent();
  const TracePlace place = place_for_trace(arguments);
  settings.output = place.path();
  settings.owner = getpid();  // A JVM that outlives the command, such as a build's daemon, is then let go.
  const Exit exit = run_recorded({.words = arguments.program,
                                  .agent = agent,
                                  .settings = settings,
                                  .attaches = arguments.has("--attach"),
                                  .follows_children = true},
                                 [&](const std::string& note) { console.say(note); });
  if (place.written().empty())
    throw InputError(fmt::format("{} ended with status {}, and {}", arguments.program[0], exit.status,
                                 no_trace_text(exit)));
  return {place.written(), exit};
}

}  // namespace heapreel
