// The commands that only the shell has, in groups. They keep a reference to the session.
#pragma once

#include <string>
#include <vector>

#include "analysis/output/readable.h"
#include "analysis/shell/session.h"

namespace heapreel::shell {

std::vector<Command> view_commands(Session& session);
std::vector<Command> object_commands(Session& session);
std::vector<Command> class_commands(Session& session);
std::vector<Command> capture_commands(Session& session);
std::vector<Command> thread_commands(Session& session);
std::vector<Command> live_commands(Session& session);

/// Makes a command's `run` of a function that takes the session too.
inline auto with(Session& session, void (*run)(Session&, Context&)) {
  return [&session, run](Context& context) {
    run(session, context);
    return exit_done;
  };
}

/// Shows an answer with as many rows as the shell's long listings have.
template <typename Query>
void list_all(Session& session, Context& context, const Query& query) {
  Answer answer = ask(session.input(), query);
  answer.table.default_limit = session.row_limit;
  context.show(std::move(answer));
}

/// Writes one line of a command that has no table.
inline void tell(Context& context, const std::string& line) {
  context.console().out() << printable(line) << '\n';
}

}  // namespace heapreel::shell
