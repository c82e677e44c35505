// The commands that make traces.
#include <fmt/core.h>

#include "analysis/cli/attach_option.h"
#include "analysis/cli/attached_recording.h"
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/recording_options.h"
#include "analysis/cli/recording_summary.h"
#include "runtime/launch/recorded_command.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

Parameter max_size_parameter() {
  return {"--max-size", "SIZE",
          "Write a folder of segments, and drop the oldest to stay within this, such as 2G"};
}

Exit record(const Arguments& arguments, Console& console) {
  AgentSettings settings = settings_from(arguments);
  if (arguments.program.empty())
    throw UsageError("record needs a command to run, as in: heapreel record -- java -jar app.jar");
  const std::filesystem::path agent = find_agent();
  const TracePlace place = trace_place_from(arguments);
  settings.output = place.path();
  const Exit exit = run_recorded({arguments.program, agent, settings, arguments.has("--attach")},
                                 [&](const std::string& note) { console.say(note); });
  std::signal(SIGPIPE, SIG_IGN);  // Words that nobody reads must not change the exit status.
  if (!report_traces(place, console)) console.say(no_trace_text(exit));
  return exit;
}

int run_attach(Context& context) {
  const Arguments& arguments = context.arguments();
  Console& console = context.console();
  AgentSettings settings = settings_from(arguments);
  settings.gcs = arguments.number("--gcs");
  settings.duration = arguments.time("--duration");
  if (settings.gcs == 0U) throw UsageError("--gcs must be at least 1");
  if (settings.duration == std::chrono::nanoseconds::zero())
    throw UsageError("--duration must be more than 0");
  const TargetJvm jvm(pid_from(arguments, "PID"));

  AttachedRecording recording(jvm, trace_place_from, arguments, console);
  recording.start(settings);
  console.say(
      fmt::format("recording JVM {} to {}; Ctrl-C stops", jvm.pid(), recording.place().path().string()));
  int signal = 0;
  while (signal == 0 && recording.is_recording())
    signal = recording.signals().take_within(std::chrono::milliseconds(50));
  if (signal == SIGHUP) console.say("stopping, because the terminal has hung up: under nohup it would go on");
  const bool has_lasted = recording.stop();
  report_traces(recording.place(), console);
  return has_lasted ? exit_done : exit_unusable_input;
}

}  // namespace

Command record_command() {
  return {.name = "record",
          .summary = "Run a Java program and record its heap",
          .reads = Reads::nothing,
          .writes = Writes::other,
          .parameters = recording_parameters(
              {max_size_parameter(),
               flag("--no-final-gc", "Do not ask for a last collection when the program exits"),
               attach_parameter(),
               {"--detail", "access|calls", "Also record field accesses, or method calls", Arity::list},
               {"--include", "PATTERN",
                "The classes that --detail covers, such as 'com.acme.*,Main'; all by default", Arity::list}}),
          .rest = "-- COMMAND...",
          .details =
              "The command keeps its input, output, signals and exit status. If it starts several JVMs, the "
              "first writes TRACE and the others NAME.PID.reel.",
          .examples = {"heapreel record -o run.reel -- java -jar app.jar",
                       "heapreel record --pointers live -- mvn test"},
          .run = [](Context& context) { return pass_on(record(context.arguments(), context.console())); }};
}

Command attach_command() {
  return {.name = "attach",
          .summary = "Record a running JVM, then let go of it",
          .reads = Reads::nothing,
          .writes = Writes::other,
          .parameters =
              recording_parameters({positional("PID", "The JVM's process id, as 'jps' shows it"),
                                    max_size_parameter(),
                                    flag("--no-final-gc", "Do not ask for a last collection on letting go"),
                                    {"--gcs", "N", "Stop after this many collections"},
                                    {"--duration", "TIME", "Stop after this long, such as 30s or 5m"}}),
          .details = "Without --gcs and --duration it records until Ctrl-C. The JVM runs on afterwards.",
          .examples = {"heapreel attach 4242 -o server.reel --duration 5m"},
          .run = run_attach};
}

}  // namespace heapreel
