// The commands that show classes.
#include "analysis/cli/parameters.h"
#include "analysis/query/class_query.h"
#include "analysis/shell/shell_commands.h"

namespace heapreel::shell {
namespace {

void dump_class_blocks(Session& session, Context& context) {
  list_all(session, context, ClassesQuery{context.arguments().text("NAME"), session.chosen});
}

void dump_class_block(Session& session, Context& context) {
  const std::string typed = context.arguments().text("X");
  ClassQuery query{typed, session.chosen};
  if (const std::optional<ObjectRef> object = parse_object(typed)) query.type = *object;
  list_all(session, context, query);
}

}  // namespace

std::vector<Command> class_commands(Session& session) {
  return {{.name = "dumpClassBlocks",
           .summary = "The classes of a name, one for each loader",
           .reads = Reads::trace_or_dump,
           .parameters = {positional("NAME", "A class; * stands for anything")},
           .run = with(session, dump_class_blocks)},
          {.name = "dumpClassBlock",
           .summary = "One class's layout, superclass and loader",
           .reads = Reads::trace_or_dump,
           .parameters = {positional(
               "X", "The class's name, or the id or address of the class or of an instance")},
           .run = with(session, dump_class_block)}};
}

}  // namespace heapreel::shell
