#include "analysis/cli/open_command.h"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <limits>

#include "analysis/cli/attached_recording.h"
#include "analysis/cli/context.h"
#include "analysis/cli/leaks_recording.h"
#include "analysis/cli/parameters.h"
#include "analysis/cli/recording_options.h"
#include "analysis/explorer/server.h"
#include "runtime/launch/held_signals.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

using namespace std::chrono_literals;

std::vector<Parameter> following_parameters() {
  std::vector<Parameter> all = recording_parameters(
      {{"--pid", "PID", "Record this running JVM, and follow it"},
       {"--duration", "TIME", "Let the JVM go after this long, and go on serving"},
       {"--max-size", "SIZE", "Keep only the last so many bytes, in a folder of segments"}});
  // As for `leaks --pid`, where -o is taken.
  std::ranges::find(all, "--output", &Parameter::key)->name = "--trace";
  std::ranges::find(all, "--sample-interval", &Parameter::key)->help =
      "The mean distance between two sampled allocations; 64k by default";
  return all;
}

std::uint16_t port_from(const Arguments& arguments) {
  const std::uint64_t port = arguments.number("--port").value_or(0);
  if (port > std::numeric_limits<std::uint16_t>::max()) throw UsageError("--port must be from 0 to 65535");
  return static_cast<std::uint16_t>(port);
}

void start_browser(const std::string& url) {
  const auto is_set = [](const char* name) {
    return std::getenv(name) != nullptr && *std::getenv(name) != 0;
  };
  if (std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}, is_set))
    run_tool({"sh", "-c", R"(xdg-open "$0" >/dev/null 2>&1 &)", url});
}

/// What `open` has running. The server goes before the explorer that it uses.
struct Serving {
  Serving(const std::filesystem::path& input, ExplorerOptions options, Context& context)
      : explorer(input, std::move(options)), server(explorer, port_from(context.arguments())) {
    context.console().out() << server.url() << std::endl;
    context.console().say(fmt::format("serving {} at that URL until Ctrl-C", input.string()));
    if (!context.arguments().has("--no-browser")) start_browser(server.url());
  }

  Explorer explorer;
  ExplorerServer server;
};

ExplorerOptions explorer_options(Context& context) {
  return {input_options_from(context.arguments(), context.console()), descriptions_from(context.arguments())};
}

// In both forms the signals are let go before the server stops, so that a second Ctrl-C does not have to wait
// for a question that is slow to notice that it was cancelled.

void serve_input(Context& context) {
  Input& input = context.input();
  if (!input.is_dump() && input.recording().complete()) input.last_state();
  std::optional<Serving> serving;
  const HeldSignals signals{SIGINT, SIGTERM, SIGHUP};
  serving.emplace(input.path(), explorer_options(context), context);
  signals.next();
}

/// The agent writes the trace's header on a thread of its own.
bool can_open(const std::filesystem::path& trace) {
  try {
    const Recording recording(trace);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void follow_jvm(Context& context) {
  const Arguments& arguments = context.arguments();
  Console& console = context.console();
  std::atomic<bool> is_live = true;
  ExplorerOptions options = explorer_options(context);
  options.is_live = [&] { return is_live.load(); };
  const AgentSettings settings = watching_settings(arguments);
  const TargetJvm jvm(pid_from(arguments, "--pid"));

  std::optional<Serving> serving;
  AttachedRecording recording(jvm, place_for_trace, arguments, console);
  const std::filesystem::path& trace = recording.place().path();
  recording.start(settings);
  console.say(fmt::format("recording JVM {} into {}", jvm.pid(), trace.string()));

  bool is_asked_to_end = false;
  while (!is_asked_to_end && recording.is_recording()) {
    if (!serving && can_open(trace)) serving.emplace(trace, options, context);
    is_asked_to_end = recording.signals().take_within(100ms) != 0;
  }
  recording.stop();
  is_live = false;
  console.say(fmt::format("the recording has ended, and is kept in {}", trace.string()));
  if (is_asked_to_end) return;
  if (!serving) serving.emplace(trace, options, context);
  recording.signals().next();
}

int run_open(Context& context) {
  const Arguments& arguments = context.arguments();
  if (arguments.has("TRACE") == arguments.has("--pid"))
    throw UsageError("open needs a trace, a heap dump or --pid PID, and only one of them");
  for (const Parameter& parameter : arguments.has("TRACE") ? following_parameters() : dump_parameters()) {
    if (arguments.has(parameter.key()))
      throw UsageError(parameter.key() +
                       (arguments.has("TRACE") ? " goes only with --pid" : " is for heap dumps"));
  }
  port_from(arguments);  // Before any JVM is touched.
  arguments.has("TRACE") ? serve_input(context) : follow_jvm(context);
  return exit_done;
}

}  // namespace

Command open_command() {
  std::vector<Parameter> parameters{{"--port", "N", "Listen on this port; by default on a free one"},
                                    flag("--no-browser", "Only print the URL"),
                                    structures_parameter()};
  std::ranges::copy(following_parameters(), std::back_inserter(parameters));
  return {.name = "open",
          .summary = "Explore a trace, a heap dump or a running JVM in the browser",
          .reads = Reads::trace_or_dump,
          .writes = Writes::other,
          .parameters = parameters,
          .details =
              "It listens on 127.0.0.1 only, and prints one URL with a secret in it. Whoever has that URL on "
              "this machine can read the input. From another machine, forward the same port: ssh -L "
              "8123:127.0.0.1:8123.",
          .examples = {"heapreel open run.reel", "heapreel open app.hprof --port 8123",
                       "heapreel open --pid 4242"},
          .run = run_open};
}

}  // namespace heapreel
