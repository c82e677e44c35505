// What a thread retains is what the dominator tree would give it if its locals were fields of its `Thread`.
// That takes no tree: each object is labelled with the one thread that reaches it, or else as shared. The
// roots of no thread are followed first, so what they reach is shared from the start. A label changes at most
// twice, and no search enters another thread's `Thread`.
#include "analysis/values/threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "rebuild/heap/fields.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

/// From the bits of `Thread.threadStatus`, which are those of JVMTI's GetThreadState.
std::string state_of(std::int64_t status) {
  constexpr std::array<std::pair<std::int64_t, const char*>, 5> bits{{{0x4, "RUNNABLE"},
                                                                      {0x400, "BLOCKED"},
                                                                      {0x10, "WAITING"},
                                                                      {0x20, "TIMED_WAITING"},
                                                                      {0x2, "TERMINATED"}}};
  for (const auto& [bit, name] : bits) {
    if ((status & bit) != 0) return name;
  }
  return (status & 1) != 0 ? "RUNNABLE" : "NEW";
}

void read_status(const Values& values, ThreadSummary& thread) {
  if (thread.object == no_object) return;
  // From JDK 19 on these fields are in an object of their own. A virtual thread has none.
  const ObjectIndex holder = target_of(values.heap(), thread.object, "java.lang.Thread", "holder");
  const ObjectIndex owner = holder == no_object ? thread.object : holder;
  if (const auto status = integer_of(values.source().primitive_field(owner, "threadStatus")))
    thread.state = state_of(*status);
  const std::optional<Scalar> daemon = values.source().primitive_field(owner, "daemon");
  if (daemon && std::holds_alternative<bool>(*daemon)) thread.is_daemon = std::get<bool>(*daemon);
}

std::vector<ThreadSummary> list_threads(const HeapGraph& graph, const Values& values) {
  std::map<ThreadId, std::vector<Root>> roots;
  for (const Root& root : graph.roots()) {
    if (root.thread != ThreadId::none) roots[root.thread].push_back(root);
  }
  std::vector<ThreadSummary> threads;
  for (auto& [id, own_roots] : roots) {
    std::stable_partition(own_roots.begin(), own_roots.end(), [](const Root& root) { return root.certain; });
    ThreadSummary& thread =
        threads.emplace_back(ThreadSummary{.thread = id, .stack = stack_of(values.source(), id)});
    std::set<ObjectIndex> listed;
    for (const StackFrame& frame : thread.frames()) listed.insert(frame.locals.begin(), frame.locals.end());
    for (const Root& root : own_roots) {
      if (root.kind == RootKind::thread && thread.object == no_object) {
        thread.object = root.object;
      } else if (listed.insert(root.object).second) {
        thread.other_locals.push_back(root.object);
        if (!root.certain) thread.possible_locals.insert(root.object);
      }
    }
    read_status(values, thread);
  }
  return threads;
}

class ThreadLabels {
 public:
  ThreadLabels(const HeapGraph& graph, const std::vector<ThreadSummary>& threads)
      : graph_(graph), labels_(filled_column(graph.size(), unreached)), is_thread_(graph.size()) {
    for (std::uint32_t label = 0; label < threads.size(); ++label) {
      if (threads[label].object == no_object) continue;
      is_thread_[threads[label].object] = true;
      labels_[threads[label].object] = label;
    }
    for (const Root& root : graph.roots()) {
      if (root.thread == ThreadId::none) reach(root.object, shared);
    }
    spread();
    for (std::uint32_t label = 0; label < threads.size(); ++label) {
      if (threads[label].object != no_object) pending_.push_back(threads[label].object);
      for (const ObjectIndex local : threads[label].other_locals) reach(local, label);
      for (const StackFrame& frame : threads[label].frames()) {
        for (const ObjectIndex local : frame.locals) reach(local, label);
      }
      spread();
    }
  }

  /// What these objects lead to that has this label, and that no earlier call has taken.
  Amount take(std::span<const ObjectIndex> objects, std::uint32_t label) {
    Amount taken;
    const auto take_one = [&](ObjectIndex object) {
      if (object == no_object || labels_[object] != label) return;
      labels_[object] = shared;
      taken += {1, graph_.snapshot().bytes(object)};
      pending_.push_back(object);
    };
    std::ranges::for_each(objects, take_one);
    while (!pending_.empty()) graph_.for_each_strong_target(pop(), take_one);
    return taken;
  }

 private:
  static constexpr std::uint32_t unreached = no_object;
  static constexpr std::uint32_t shared = no_object - 1;

  ObjectIndex pop() {
    const ObjectIndex object = pending_.back();
    pending_.pop_back();
    return object;
  }
  void reach(ObjectIndex object, std::uint32_t label) {
    std::uint32_t& current = labels_[object];
    if (current == label || current == shared || is_thread_[object]) return;
    current = current == unreached ? label : shared;
    pending_.push_back(object);
  }
  void spread() {
    while (!pending_.empty()) {
      const ObjectIndex source = pop();
      graph_.for_each_strong_target(source, [&](ObjectIndex target) { reach(target, labels_[source]); });
    }
  }

  const HeapGraph& graph_;
  Column<std::uint32_t> labels_;
  std::vector<bool> is_thread_;
  std::vector<ObjectIndex> pending_;
};

}  // namespace

const ThreadStack* stack_of(const ValueSource& source, ThreadId thread) {
  const std::span<const ThreadStack> stacks = source.stacks();
  const auto found = std::ranges::lower_bound(stacks, thread, {}, &ThreadStack::thread);
  return found != stacks.end() && found->thread == thread ? &*found : nullptr;
}

std::optional<std::size_t> frame_holding(const ThreadStack& stack, ObjectIndex object) {
  for (std::size_t depth = stack.frames.size(); depth-- > 0;) {
    if (std::ranges::count(stack.frames[depth].locals, object) != 0) return depth;
  }
  return std::nullopt;
}

std::string to_string(const CodeLocation& location) {
  const std::string place = location.is_native             ? "Native Method"
                            : location.source_file.empty() ? "Unknown Source"
                            : location.line == 0           ? location.source_file
                                                 : fmt::format("{}:{}", location.source_file, location.line);
  return fmt::format("{}.{}({})", location.class_name, location.method, place);
}

std::vector<ThreadSummary> summarize_threads(const HeapGraph& graph, const Values& values) {
  std::vector<ThreadSummary> threads = list_threads(graph, values);
  ThreadLabels labels(graph, threads);
  for (std::uint32_t label = 0; label < threads.size(); ++label) {
    ThreadSummary& thread = threads[label];
    thread.retained = labels.take({&thread.object, 1}, label);
    thread.retained_by_frame.resize(thread.frames().size());
    for (std::size_t depth = thread.frames().size(); depth-- > 0;)
      thread.retained += thread.retained_by_frame[depth] = labels.take(thread.frames()[depth].locals, label);
    thread.retained += labels.take(thread.other_locals, label);
  }
  std::ranges::stable_sort(threads, std::greater(),
                           [](const ThreadSummary& thread) { return thread.retained.bytes; });
  return threads;
}

}  // namespace heapreel
