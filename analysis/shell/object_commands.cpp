// The commands that show objects and the references to them.
#include "analysis/cli/parameters.h"
#include "analysis/query/listing_query.h"
#include "analysis/query/object_query.h"
#include "analysis/shell/shell_commands.h"

namespace heapreel::shell {
namespace {

constexpr const char* detail_key = "simple|verbose|stats";

void dump_heap(Session& session, Context& context) {
  const std::string detail = parse_choice("dumpHeap", context.arguments().text(detail_key, "simple"),
                                          {"simple", "verbose", "stats"});
  InventoryQuery query{.at = session.chosen, .since = session.keeping_since};
  if (detail != "simple") query.rows = detail == "stats" ? InventoryRows::classes : InventoryRows::objects;
  list_all(session, context, query);
}

void dump_object(Session& session, Context& context) {
  list_all(session, context,
           ObjectQuery{object_named(context.arguments().text("X")), session.chosen, session.keeping_since});
}

void dump_object_references(Session& session, Context& context) {
  list_all(
      session, context,
      ReferrersQuery{object_named(context.arguments().text("X")), session.chosen, session.keeping_since});
}

void dump_class_references(Session& session, Context& context) {
  list_all(session, context, ReferrersQuery{context.arguments().text("NAME"), session.chosen});
}

}  // namespace

std::vector<Command> object_commands(Session& session) {
  const auto command = [&](const char* name, const char* summary, auto run, const Parameter& parameter) {
    return Command{.name = name,
                   .summary = summary,
                   .reads = Reads::trace_or_dump,
                   .parameters = {parameter},
                   .run = with(session, run)};
  };
  const Parameter object = positional("X", "An object's id or address");
  return {command("dumpHeap", "The number of objects, each object, or the bytes and instances of each class",
                  dump_heap, {detail_key, "", "How much to show; simple by default"}),
          command("dumpObject", "An object's class, size and references", dump_object, object),
          command("dumpObjectReferences", "Every reference to an object, roots included",
                  dump_object_references, object),
          command("dumpClassReferences", "Every reference to any instance of a class, roots included",
                  dump_class_references, positional("NAME", "A class; * stands for anything"))};
}

}  // namespace heapreel::shell
