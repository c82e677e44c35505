// The commands that ask the running JVM, where there is one.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/cli/parameters.h"
#include "analysis/cli/value_commands.h"
#include "analysis/output/readable.h"
#include "analysis/query/collected.h"
#include "analysis/shell/shell_commands.h"
#include "analysis/shell/strong_path.h"
#include "tracing/format/errors.h"

namespace heapreel::shell {
namespace {

LivePath path_to(LoadedState& state, ObjectId id) {
  const ObjectIndex object = state.snapshot().find(id);
  if (object == no_object)
    throw UsageError(fmt::format("object {} has been collected, so the JVM cannot show it", raw(id)));
  const std::vector<Reach>& reach = state.reach();
  if (!is_strong(reach[object])) {
    throw UsageError(
        fmt::format("object {} is {}, so it will not be touched", raw(id),
                    reach[object] == Reach::none
                        ? "unreachable"
                        : fmt::format("unreachable but for a {} reference", name_of(reach[object]))));
  }
  std::optional<LivePath> path = strong_path(state.graph(), reach, object);
  if (!path)
    throw InputError(fmt::format("object {} is held only inside the JVM, where JNI cannot reach", raw(id)));
  return *path;
}

/// Has the JVM follow a path from the newest state. The program may have changed that path since, so the
/// object at its end counts only if its address is the one that the trace gives for this id. Empty otherwise.
std::optional<LiveObject> try_to_show(Session& session, ObjectId id) {
  const State newest = session.input().last_state();
  const LivePath path = path_to(*session.input().load(newest, Identity::needed), id);
  const LiveClient jvm = session.connect();
  const LiveCandidates found = jvm.find(path);
  const State then = session.await(found.collections);
  Replay& replay = session.input().replay();
  replay.seek(then);
  const std::optional<ObjectRecord> object = replay.find(id);
  const auto match = std::ranges::find(found.addresses, object ? object->address : Address::null);
  if (match == found.addresses.end()) return std::nullopt;
  return jvm.show(match - found.addresses.begin());
}

LiveObject show(Session& session, Context& context, ObjectId id) {
  if (const std::optional<LiveObject> object = try_to_show(session, id)) return *object;
  context.console().say(
      "the path to the object has changed since the last collection, so the JVM collects again");
  session.collect();
  if (const std::optional<LiveObject> object = try_to_show(session, id)) return *object;
  throw InputError(
      fmt::format("JNI found no way to object {}: what holds it keeps changing, or is a stale stack word or "
                  "a part of the JVM",
                  raw(id)));
}

void print_recorded(Session& session, Context& context, ShowQuery query) {
  query.at = session.chosen;
  Answer answer = ask(session.input(), query);
  answer.table.summary.push_back({"collected", false});
  context.show(std::move(answer));
}

void print(Session& session, Context& context) {
  const ShowQuery query = path_named(context.arguments().text("X"));
  if (!session.is_live() && (!query.object || !query.path.empty()))
    return print_recorded(session, context, query);
  const Located found = locate(session.input(), object_named(context.arguments().text("X")), session.chosen,
                               session.keeping_since);
  if (!session.is_live() && !found.is_collected) return print_recorded(session, context, query);
  const Snapshot& heap = found.state->snapshot();
  const ObjectId id = heap.id(found.object);
  Table table{.summary = {{"id", raw(id)},
                          {"class", heap.class_of(found.object).name},
                          {"collected", found.is_collected}},
              .rows_key = "fields",
              .lead = {fmt::format("{} #{}{}", type_text(heap, found.object), raw(id),
                                   found.is_collected ? ", collected" : "")},
              .default_limit = 0};
  if (!found.is_collected) {
    const LiveObject object = show(session, context, id);
    table.summary.push_back({"text", object.text});
    table.lead[0] += ": " + object.text;
    table.columns = {{"field"}, {"value"}};
    std::vector<Row> rows;
    rows.reserve(object.fields.size());
    for (const auto& [name, value] : object.fields) rows.push_back({name, value});
    table.set_rows(std::move(rows));
  }
  context.print(table);
}

void run_main(Session& session, Context& context, bool wait) {
  const std::vector<std::string>& words = context.arguments().program;
  if (words.empty()) throw UsageError("name the class whose main is to run");
  context.console().out().flush();
  session.connect().run_main(words, wait);
  if (!wait) tell(context, fmt::format("Started {}.main on a new thread.", words[0]));
}

}  // namespace

std::vector<Command> live_commands(Session& session) {
  const auto runner = [&](const char* name, const char* summary, bool wait) {
    return Command{.name = name,
                   .summary = summary,
                   .reads = Reads::nothing,
                   .writes = Writes::other,
                   .rest = "CLASS [ARGUMENT...]",
                   .run = [&session, wait](Context& context) {
                     run_main(session, context, wait);
                     return exit_done;
                   }};
  };
  return {{.name = "print",
           .summary = "An object's toString() and field values; on a trace or a dump, what show gives",
           .reads = Reads::trace_or_dump,
           .parameters = {positional("X", "An object's id or address; on a trace or a dump, also a path")},
           .run = with(session, print)},
          runner("run", "Run a class's main in the JVM, and wait for it", true),
          runner("bg", "Run a class's main in the JVM, on a new thread", false)};
}

}  // namespace heapreel::shell
