// The shell's `threads`, which joins what a state's threads hold with their stacks in the running JVM.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/output/readable.h"
#include "analysis/query/input_values.h"
#include "analysis/query/naming.h"
#include "analysis/query/threads_query.h"
#include "analysis/shell/shell_commands.h"

namespace heapreel::shell {
namespace {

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

}  // namespace

std::vector<Command> thread_commands(Session& session) {
  return {{.name = "threads",
           .summary = "Each thread with the objects that it holds; live or on a dump, its stack too",
           .reads = Reads::trace_or_dump,
           .run = with(session, threads)}};
}

}  // namespace heapreel::shell
