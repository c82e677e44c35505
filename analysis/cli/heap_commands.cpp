// The commands that show one state.
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/query/heap_query.h"

namespace heapreel {
namespace {

int run_heap(Context& context) {
  const Arguments& arguments = context.arguments();
  return context.answer(
      HeapQuery{context.state(), chain_from(arguments), scope_from(arguments), arguments.has("--retained")});
}

int run_objects(Context& context) {
  const Arguments& arguments = context.arguments();
  return context.answer(ObjectsQuery{context.state(), arguments.text("--class", "*"), scope_from(arguments)});
}

}  // namespace

Command heap_command() {
  return {.name = "heap",
          .summary = "One state of the heap, grouped",
          .reads = Reads::trace_or_dump,
          .parameters = {at_parameter(), by_parameter(), reachable_parameter(),
                         flag("--retained", "Add what each group alone keeps alive, and sort by that"),
                         structures_parameter()},
          .examples = {"heapreel heap run.reel --at before:7 --by space,class"},
          .run = run_heap};
}

Command objects_command() {
  return {.name = "objects",
          .summary = "Objects and their references",
          .reads = Reads::trace_or_dump,
          .parameters = {at_parameter(),
                         {"--class", "PATTERN", "Only objects of these classes; * stands for anything"},
                         reachable_parameter()},
          .examples = {"heapreel objects run.reel --class 'java.util.HashMap*' --format jsonl"},
          .run = run_objects};
}

}  // namespace heapreel
