#include "analysis/cli/overview.h"

#include <fmt/core.h>

#include <algorithm>

namespace heapreel {
namespace {

struct Job {
  std::string_view heading;
  std::vector<std::string_view> commands;
};

const std::vector<Job> jobs{
    {"Start here", {"leaks", "open", "report"}},
    {"Record", {"record", "attach"}},
    {"See what is in the heap", {"heap", "top", "objects", "show", "threads", "waste", "sql", "shell"}},
    {"See why it is there, and what changed", {"why", "whatif", "diff", "history", "compare"}},
    {"Study the collector", {"gcs", "audit", "simulate", "stats"}}};
/// For every command that no job names.
constexpr std::string_view other_heading = "Check and export a trace";

}  // namespace

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      R"(Finds leaks in a JVM's heap, and rebuilds that heap as it stood at any garbage collection.

usage: heapreel COMMAND [OPTIONS]

  heapreel leaks --pid 4711              Does this running JVM leak, and where?
  heapreel leaks -- java -jar app.jar    The same for a program that it starts
  heapreel leaks app.hprof               What filled this heap dump?
)";
  std::vector<Command> left = commands;
  const auto line = [](const Command& command) {
    return fmt::format("  {:<10}{}\n", command.name, command.summary);
  };
  for (const Job& job : jobs) {
    text += fmt::format("\n{}:\n", job.heading);
    for (const std::string_view name : job.commands) {
      const auto command = std::ranges::find(left, name, &Command::name);
      if (command == left.end()) continue;
      text += line(*command);
      left.erase(command);
    }
  }
  text += fmt::format("\n{}:\n", other_heading);
  for (const Command& command : left) text += line(command);
  return text +
         "\n'heapreel COMMAND --help' has a command's options, and 'heapreel --version' the version.\n";
}

}  // namespace heapreel
