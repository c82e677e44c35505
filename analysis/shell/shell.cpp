#include "analysis/shell/shell.h"

#include <fmt/core.h>

#include <chrono>

#include "analysis/cli/commands.h"
#include "analysis/cli/parameters.h"
#include "analysis/cli/parser.h"
#include "analysis/cli/recording_options.h"
#include "analysis/output/readable.h"
#include "analysis/shell/completion.h"
#include "analysis/shell/interruption.h"
#include "analysis/shell/line_reader.h"
#include "analysis/shell/shell_commands.h"
#include "analysis/shell/words.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace shell {
namespace {

constexpr std::size_t rows_at_a_terminal = 200;

/// Takes in what the trace has gained. If it has dropped segments, the session's states shift with it.
void follow_trace(Session& session, Console& console) {
  Input& input = session.input();
  if (input.is_dump()) return;
  const std::uint64_t dropped_before = input.recording().dropped_collections();
  input.refresh();
  if (input.recording().dropped_collections() <= dropped_before) return;
  const std::uint64_t shift = input.recording().dropped_collections() - dropped_before;
  const auto is_lost = [shift](std::optional<State>& state) {
    if (!state) return false;
    if (raw(state->collection) >= shift) {
      state->collection = static_cast<GcIndex>(raw(state->collection) - shift);
      return false;
    }
    state.reset();
    return true;
  };
  if (is_lost(session.chosen))
    console.warn("the trace has dropped the state in view, so the last one is in view");
  if (is_lost(session.keeping_since)) session.keeping_since = State{};
  for (auto entry = session.captured.begin(); entry != session.captured.end();) {
    if (is_lost(entry->second.bookmark.state)) {
      console.warn(fmt::format("the trace has dropped {}, so heap state {} is released", entry->second.name,
                               entry->first));
      entry = session.captured.erase(entry);
    } else {
      ++entry;
    }
  }
}

class Interpreter {
 public:
  Interpreter(Session& session, Console& console) : session_(session), console_(console) {
    for (const auto group :
         {view_commands, object_commands, class_commands, capture_commands, thread_commands, live_commands}) {
      std::ranges::move(group(session), std::back_inserter(commands_));
    }
    std::ranges::copy_if(all_commands(), std::back_inserter(commands_), [this](const Command& command) {
      // The shell has its own `threads`, which also asks a running JVM.
      return command.reads != Reads::nothing &&
             std::ranges::count(commands_, command.name, &Command::name) == 0;
    });
    add_own("time", "Run a command, and say how long it took", "COMMAND...", &Interpreter::time);
    add_own("help", "List the commands, or explain one", "[COMMAND]", &Interpreter::help);
    add_own("quit", "Leave the shell, as does Ctrl-D", "", &Interpreter::quit);
    add_own("exit", "The same as quit", "", &Interpreter::quit);
  }

  /// Returns the status of a script's last command.
  int read_and_run() {
    LineReader reader(
        [this](const std::string& line) { return completions(line, commands_, session_.input().catalog()); });
    if (reader.is_interactive()) {
      session_.row_limit = rows_at_a_terminal;
      console_.say("'help' lists the commands, Tab completes, and Ctrl-D leaves");
    }
    int status = exit_done;
    while (!has_quit_ && ending_signal() == 0) {
      const std::optional<std::string> line = reader.next(prompt());
      if (!line) break;
      const std::vector<std::string> words = split_words(*line);
      if (words.empty()) continue;
      status = console_.attempt([&] { return run(words); });
      if (reader.is_interactive()) {
        take_interruption();
        status = exit_done;
      } else if (take_interruption()) {
        return exit_unusable_input;
      }
    }
    return status;
  }

 private:
  void add_own(const char* name, const char* summary, const char* rest,
               int (Interpreter::*method)(Context&)) {
    commands_.push_back({.name = name,
                         .summary = summary,
                         .reads = Reads::nothing,
                         .writes = Writes::other,
                         .rest = rest,
                         .run = [this, method](Context& context) { return (this->*method)(context); }});
  }

  std::string prompt() {
    const Input& input = session_.input();
    if (session_.is_live() && !session_.chosen) return "heapreel live> ";
    if (input.is_dump() || input.recording().collections().empty()) return "heapreel> ";
    return fmt::format("heapreel {}> ", state_name(input.recording(), session_.state()));
  }

  int run(const std::vector<std::string>& words) {
    const Command& command = command_named(commands_, words[0], Face::shell);
    const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()}, Face::shell);
    if (arguments.has("--help")) {
      console_.out() << help_text(command, Face::shell);
      return exit_done;
    }
    if (command.name != "captureHeapState" && command.name != "time") session_.has_just_collected = false;
    follow_trace(session_, console_);
    return Context::run(command, arguments, console_, {&session_.input(), session_.chosen});
  }

  int time(Context& context) {
    if (context.arguments().program.empty()) throw UsageError("time needs a command, as in: time gc");
    const auto start = std::chrono::steady_clock::now();
    const int status = run(context.arguments().program);
    const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
    tell(context, "Time elapsed: " + readable(static_cast<Nanoseconds>(elapsed.count())));
    return status;
  }

  int help(Context& context) {
    const std::vector<std::string>& topic = context.arguments().program;
    if (!topic.empty()) {
      console_.out() << help_text(command_named(commands_, topic[0], Face::shell), Face::shell);
    } else {
      console_.out() << command_list(commands_)
                     << "\nCommands take any letter case, and work on the state in view. 'help COMMAND' has "
                        "the options.\n";
    }
    return exit_done;
  }

  int quit(Context& /*context*/) {
    has_quit_ = true;
    return exit_done;
  }

  Session& session_;
  Console& console_;
  std::vector<Command> commands_;
  bool has_quit_ = false;
};

int inspect(const Arguments& arguments, Console& console) {
  const int sources =
      int{arguments.has("TRACE")} + int{arguments.has("--pid")} + int{!arguments.program.empty()};
  if (sources != 1) throw UsageError("shell needs one of: a trace or a dump, --pid PID, or -- COMMAND");
  for (const Parameter& parameter : recording_parameters({})) {
    if (arguments.has("TRACE") && arguments.has(parameter.key()))
      throw UsageError(parameter.key() + " is for a live shell, which records");
  }
  note_signals();
  console.check_at_each_step(check_interruption);
  std::optional<LiveJvm> jvm;
  if (!arguments.has("TRACE")) jvm.emplace(arguments, console);
  Session session(arguments, jvm ? &*jvm : nullptr, console);
  const int status = Interpreter(session, console).read_and_run();
  if (jvm) jvm->leave();
  return status;
}

}  // namespace
}  // namespace shell

Command shell_command() {
  std::vector<Parameter> parameters = recording_parameters({{"--pid", "PID", "Attach to this running JVM"}});
  parameters[0].help = "Keep a live shell's trace here; by default it is temporary";
  parameters.insert(parameters.begin(), {"TRACE", "", "A .reel file, a folder of segments or an HPROF dump"});
  std::ranges::copy(dump_parameters(), std::back_inserter(parameters));
  parameters.push_back(jobs_parameter());
  parameters.push_back(no_cache_parameter());
  return {.name = "shell",
          .summary = "Inspect a trace, a dump or a running JVM, command by command",
          .reads = Reads::nothing,
          .writes = Writes::other,
          .parameters = parameters,
          .rest = "[-- COMMAND...]",
          .details = "It reads a script where the standard input is no terminal.",
          .examples = {"heapreel shell run.reel", "heapreel shell --pid 4242",
                       "heapreel shell -- java -jar app.jar"},
          .run = [](Context& context) {
            const int status = shell::inspect(context.arguments(), context.console());
            return pass_on({status, shell::ending_signal()});
          }};
}

}  // namespace heapreel
