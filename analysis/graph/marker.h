// Marks what some objects reach, on the TBB threads that the caller allows.
#pragma once

#include <tbb/task_group.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "analysis/graph/heap_graph.h"

namespace heapreel {

/// Sets `marks[object]` from `unmarked` to `marked` for all that some objects reach by the edges that
/// `follow` accepts. Two threads may both visit an object, which is cheaper than an atomic exchange and does
/// no harm.
template <typename Mark, typename Follow>
class Marker {
 public:
  Marker(const HeapGraph& graph, std::vector<Mark>& marks, Mark unmarked, Mark marked, Follow follow)
      : graph_(graph), marks_(marks), unmarked_(unmarked), marked_(marked), follow_(follow) {}

  template <typename Seeds>
  void mark_from(const Seeds& seeds) {
    tasks_.run_and_wait([&] {
      Objects stack;
      for (const ObjectIndex seed : seeds) push(stack, seed);
      drain(std::move(stack));
    });
  }

 private:
  using Objects = std::vector<ObjectIndex>;
  static constexpr std::size_t batch = 1024;

  void push(Objects& stack, ObjectIndex object) {
    const std::atomic_ref mark(marks_[object]);
    if (mark.load(std::memory_order_relaxed) != unmarked_) return;
    mark.store(marked_, std::memory_order_relaxed);
    __builtin_prefetch(&graph_.snapshot().data().first_slot[object]);
    __builtin_prefetch(&graph_.snapshot().data().classes[object]);
    stack.push_back(object);
    if (stack.size() >= 2 * batch) share(stack);
  }

  [[gnu::noinline]] void share(Objects& stack) {
    tasks_.run([this, shared = Objects(stack.begin(), stack.begin() + batch)] { drain(shared); });
    stack.erase(stack.begin(), stack.begin() + batch);
  }

  /// Takes a few objects at a time, so that their cache misses overlap.
  void drain(Objects stack) {
    std::array<ObjectIndex, 64> taken{};
    while (!stack.empty()) {
      const std::size_t count = std::min(stack.size(), taken.size());
      std::copy_n(stack.data() + stack.size() - count, count, taken.data());
      stack.resize(stack.size() - count);
      for (const ObjectIndex object : std::span(taken.data(), count)) {
        graph_.for_each_edge(object, [&](const Edge& edge) {
          if (follow_(edge)) push(stack, edge.target);
        });
      }
    }
  }

  const HeapGraph& graph_;
  std::vector<Mark>& marks_;
  Mark unmarked_;
  Mark marked_;
  Follow follow_;
  tbb::task_group tasks_;
};

}  // namespace heapreel
