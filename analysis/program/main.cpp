#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/live_leaks.h"
#include "analysis/cli/manual.h"
#include "analysis/cli/open_command.h"
#include "analysis/cli/overview.h"
#include "analysis/cli/parser.h"
#include "analysis/shell/shell.h"
#include "tracing/format/chunk.h"

namespace heapreel {
namespace {

int run(std::vector<std::string> words, Console& console) {
  std::vector<Command> commands = all_commands();
  Command& leaks = *std::ranges::find(commands, "leaks", &Command::name);
  leaks = with_live_forms(leaks);
  commands.push_back(open_command());
  commands.push_back(shell_command());
  if (words.empty()) {
    std::cerr << overview(commands);
    return exit_wrong_usage;
  }
  if (words[0] == "--version" || words[0] == "-V" || words[0] == "version") {
    console.out() << fmt::format("heapreel {} (trace format {})\n", HEAPREEL_VERSION, format_version);
    return exit_done;
  }
  if (words[0] == "--man-page" || words[0] == "--bash-completion") {
    console.out() << (words[0] == "--man-page" ? man_page(commands, HEAPREEL_VERSION)
                                               : bash_completion(commands));
    return exit_done;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    console.out() << (words.size() == 1 ? overview(commands)
                                        : help_text(command_named(commands, words[1], Face::command_line),
                                                    Face::command_line));
    return exit_done;
  }
  const Command& command = command_named(commands, words[0], Face::command_line);
  words.erase(words.begin());
  const Arguments arguments = parse_arguments(command, std::move(words), Face::command_line);
  if (!arguments.has("--help")) return Context::run(command, arguments, console);
  console.out() << help_text(command, Face::command_line);
  return exit_done;
}

}  // namespace
}  // namespace heapreel

int main(int count, char** words) {
  using heapreel::Terminal;
  // A write past `ulimit -f` is to fail as on a full disk. A child would inherit SIG_IGN, but not a handler.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  std::ios::sync_with_stdio(false);
  heapreel::Console console(std::cout, std::cerr, Terminal::behind(STDOUT_FILENO),
                            Terminal::behind(STDERR_FILENO));
  return console.attempt([&] { return heapreel::run({words + 1, words + count}, console); });
}
