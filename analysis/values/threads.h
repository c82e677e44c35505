// The threads of one state: their stacks, and what each alone keeps alive.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/graph/heap_graph.h"
#include "analysis/values/values.h"

namespace heapreel {

/// Null if the source has no stack for this thread.
const ThreadStack* stack_of(const ValueSource& source, ThreadId thread);

/// The outermost frame that has this object as a local: the one that must return to let it go.
std::optional<std::size_t> frame_holding(const ThreadStack& stack, ObjectIndex object);

/// `com.example.Job.run(Job.java:17)`, as in a stack trace.
std::string to_string(const CodeLocation& location);

struct ThreadSummary {
  ThreadId thread = ThreadId::none;
  ObjectIndex object = no_object;  ///< Its `Thread`.
  std::string state;               ///< As `Thread.State` names it; empty if unknown.
  std::optional<bool> is_daemon;
  const ThreadStack* stack = nullptr;     ///< Null if the input has none.
  std::vector<ObjectIndex> other_locals;  ///< Its roots that belong to no known frame.
  std::set<ObjectIndex> possible_locals;  ///< Those that are only in stack words, which may be stale.
  /// Its `Thread`, and all that is strongly held only through that and its locals.
  Amount retained;
  /// By frame: the part of `retained` that neither the `Thread` nor a frame further out holds.
  std::vector<Amount> retained_by_frame;

  std::span<const StackFrame> frames() const {
    return stack == nullptr ? std::span<const StackFrame>() : stack->frames;
  }
};

/// Those that retain most first. Linear in the heap, however many threads there are.
std::vector<ThreadSummary> summarize_threads(const HeapGraph& graph, const Values& values);

}  // namespace heapreel
