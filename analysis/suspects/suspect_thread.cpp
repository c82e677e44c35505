#include "analysis/suspects/suspect_thread.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "analysis/values/threads.h"

namespace heapreel {
namespace {

SuspectThread describe(const Snapshot& snapshot, ThreadId thread, const ValueSource& stacks,
                       const std::unordered_set<ObjectIndex>& locals) {
  SuspectThread described{snapshot.catalog()[thread].name};
  const ThreadStack* stack = stack_of(stacks, thread);
  if (stack == nullptr) return described;
  for (const StackFrame& frame : stack->frames) {
    // The outermost such frame is the one that must return to let it go.
    if (std::ranges::any_of(frame.locals, [&](ObjectIndex local) { return locals.contains(local); }))
      described.frame = described.frames.size();
    described.frames.push_back(to_string(*frame.location));
  }
  return described;
}

/// Each object is visited once, however many heads lie below it.
std::size_t threads_above(const OwnerTree& tree, std::span<const ObjectIndex> heads) {
  std::vector<bool> visited(tree.graph().size());
  std::set<ThreadId> threads;
  for (ObjectIndex object : heads) {
    for (; object != no_object && !visited[object]; object = tree.parent(object)) {
      visited[object] = true;
      if (tree.parent(object) == no_object) threads.insert(tree.root_at(object).thread);
    }
  }
  threads.erase(ThreadId::none);
  return threads.size();
}

}  // namespace

std::optional<SuspectThread> thread_behind(const OwnerTree& tree, ObjectIndex example,
                                           std::span<const ObjectIndex> heads, const ValueSource& stacks) {
  ObjectIndex top = example;
  while (tree.parent(top) != no_object) top = tree.parent(top);
  if (const Root& root = tree.root_at(top); root.thread != ThreadId::none) {
    // `Thread.run` has the thread as a local, which says nothing.
    std::unordered_set<ObjectIndex> locals;
    if (root.kind != RootKind::thread) locals.insert(top);
    SuspectThread thread = describe(tree.snapshot(), root.thread, stacks, locals);
    thread.threads = std::max<std::size_t>(threads_above(tree, heads), 1);
    return thread;
  }
  if (heads.size() != 1) return std::nullopt;
  for (const ThreadStack& stack : stacks.stacks()) {
    if (!frame_holding(stack, heads[0])) continue;
    SuspectThread thread = describe(tree.snapshot(), stack.thread, stacks, {heads[0]});
    thread.holds = false;
    return thread;
  }
  return std::nullopt;
}

}  // namespace heapreel
