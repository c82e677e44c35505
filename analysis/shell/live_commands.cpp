// The commands that ask the running JVM, where there is one.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/cli/parameters.h"
#include "analysis/cli/value_commands.h"
#include "analysis/output/readable.h"
#include "analysis/query/collected.h"
#include "analysis/query/input_values.h"
#include "analysis/query/threads_query.h"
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

struct ThreadView {
  LiveThread thread;  ///< Without a JVM, only its id and name, and a dump's frames.
  std::vector<Root> roots;
};

std::vector<ThreadView> thread_views(const Values& values, const std::vector<LiveThread>& running) {
  const Snapshot& heap = values.heap();
  std::map<ThreadId, ThreadView> recorded;
  std::set<std::tuple<ThreadId, ObjectIndex, RootKind>> listed;
  std::vector<Root> roots(heap.roots().begin(), heap.roots().end());
  std::stable_partition(roots.begin(), roots.end(), [](const Root& root) { return root.certain; });
  for (const Root& root : roots) {
    if (root.thread == ThreadId::none || !listed.emplace(root.thread, root.object, root.kind).second)
      continue;
    const ThreadInfo& info = heap.catalog()[root.thread];
    recorded.try_emplace(root.thread, ThreadView{{info.runtime_id, info.name}})
        .first->second.roots.push_back(root);
  }
  for (const ThreadStack& stack : values.source().stacks()) {
    for (const StackFrame& frame : stack.frames) {
      const CodeLocation& at = *frame.location;
      recorded[stack.thread].thread.frames.push_back({.method = at.class_name + "." + at.method,
                                                      .file = at.source_file,
                                                      .bytecode_index = -1,
                                                      .line = at.line});
    }
  }
  std::vector<ThreadView> views;
  views.reserve(recorded.size());
  for (auto& [id, view] : recorded) views.push_back(std::move(view));
  for (const LiveThread& thread : running) {
    const auto known =
        std::ranges::find(views, thread.id, [](const ThreadView& view) { return view.thread.id; });
    (known != views.end() ? *known : views.emplace_back()).thread = thread;
  }
  std::ranges::stable_sort(views, {}, [](const ThreadView& view) { return view.thread.id; });
  return views;
}

std::string frame_text(const LiveFrame& frame) {
  if (frame.bytecode_index < 0) return frame.method + " (native)";
  const std::string place = frame.line == 0 ? frame.file : fmt::format("{}:{}", frame.file, frame.line);
  return fmt::format("{} ({}{}bytecode {})", frame.method, place, place.empty() ? "" : ", ",
                     frame.bytecode_index);
}

void add_lines(const Snapshot& heap, const ThreadView& view, std::vector<std::string>& lines) {
  const LiveThread& thread = view.thread;
  lines.push_back(fmt::format("thread {} \"{}\"{}{}", thread.id, thread.name,
                              thread.state.empty() ? "" : ", ", thread.state));
  for (const LiveFrame& frame : thread.frames) lines.push_back("  at " + frame_text(frame));
  for (const Root& root : view.roots) {
    lines.push_back(fmt::format("  holds {} ({}{})", object_text(heap, root.object), name_of(root.kind),
                                root.certain ? "" : ", may be stale"));
  }
}

Row thread_row(const Snapshot& heap, const ThreadView& view) {
  List stack, roots;
  for (const LiveFrame& frame : view.thread.frames) {
    stack.emplace_back(
        Record{{"method", frame.method},
               {"file", frame.file},
               {"bytecode_index",
                frame.bytecode_index < 0 ? Value() : Value(static_cast<std::uint64_t>(frame.bytecode_index))},
               {"line", frame.line == 0 ? Value() : Value(std::uint64_t{frame.line})}});
  }
  for (const Root& root : view.roots) {
    roots.emplace_back(Record{{"id", raw(heap.id(root.object))},
                              {"class", heap.class_of(root.object).name},
                              {"kind", std::string(name_of(root.kind))},
                              {"certain", root.certain}});
  }
  return {view.thread.id, view.thread.name, unless_empty(view.thread.state), stack, roots};
}

void threads(Session& session, Context& context) {
  if (session.input().is_dump() && context.rendering().format == Format::text) {
    context.answer(ThreadsQuery{});
    return;
  }
  const Heap heap = session.heap();
  const bool is_live = session.is_live();
  const std::vector<ThreadView> views = thread_views(
      *values_of(session.input(), heap), is_live ? session.connect().threads() : std::vector<LiveThread>());
  if (context.rendering().format != Format::text) {
    return context.print({.columns = {{"id"}, {"name"}, {"state"}, {"stack"}, {"roots"}},
                          .row_count = views.size(),
                          .row = [&](std::size_t index) { return thread_row(*heap, views[index]); }});
  }
  Table table{.lead = {fmt::format("{}; what they hold is as of {}{}", counted(views.size(), "thread"),
                                   state_name(session.input(), *heap),
                                   is_live ? ", and their stacks are as of now" : "")}};
  for (const ThreadView& view : views) add_lines(*heap, view, table.lead);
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
          {.name = "threads",
           .summary = "Each thread with the objects that it holds; live or on a dump, its stack too",
           .reads = Reads::trace_or_dump,
           .run = with(session, threads)},
          runner("run", "Run a class's main in the JVM, and wait for it", true),
          runner("bg", "Run a class's main in the JVM, on a new thread", false)};
}

}  // namespace heapreel::shell
