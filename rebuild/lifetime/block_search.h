// A search through the blocks of a replay, on the TBB threads that the caller allows.
#pragma once

#include <tbb/task_group.h>

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "rebuild/lifetime/block_graph.h"

namespace heapreel {

/// Sets `mark` from `expected` to `value`. True for the one thread that does so.
template <typename Mark>
bool claim_mark(Mark& mark, Mark expected, Mark value) {
  const std::atomic_ref shared(mark);
  return shared.load(std::memory_order_relaxed) == expected &&
         shared.compare_exchange_strong(expected, value, std::memory_order_relaxed);
}

/// `claim(block_index, entry, depth)` is called for each object that the search meets, and says whether to go
/// on from it. `follow(edge)` says whether to take an edge. Both are called from several threads at once. The
/// depth is 1 for a start, and otherwise one more than that of the object that led there.
template <typename Claim, typename Follow>
class BlockSearch {
 public:
  BlockSearch(const BlockList& heap, const BlockGraph& graph, Claim claim, Follow follow)
      : heap_(heap), graph_(graph), claim_(claim), follow_(follow) {}

  template <typename Positions>
  void run_from(const Positions& starts) {
    Worker worker;
    for (const Position start : starts) meet(worker, start, 1);
    tasks_.run_and_wait([&] { drain(worker); });
  }

 private:
  static constexpr std::size_t batch = 32;
  static constexpr std::size_t shared_objects = 1024;

  struct Found {
    std::uint32_t block;
    Entry entry;
    std::uint32_t depth;
  };
  struct Target {
    Position position;
    std::uint32_t block;
    std::uint32_t depth;
  };
  /// Targets are looked up a batch at a time, so that their cache misses overlap.
  struct Worker {
    std::vector<Found> stack;
    std::array<Target, 2 * batch> targets{};
    std::size_t waiting = 0;
  };

  void meet(Worker& worker, Position position, std::uint32_t depth) {
    const std::size_t index = heap_.index_from(position);
    if (index == heap_.size()) return;
    heap_[index].prefetch_cell(position);
    worker.targets[worker.waiting++] = {position, static_cast<std::uint32_t>(index), depth};
    if (worker.waiting == worker.targets.size()) look_up(worker);
  }

  void look_up(Worker& worker) {
    for (const Target& target : std::span(worker.targets.data(), std::exchange(worker.waiting, 0))) {
      const Entry entry = heap_[target.block].find_object(target.position);
      if (entry == no_entry || !claim_(target.block, entry, target.depth)) continue;
      heap_[target.block].prefetch_row(entry);
      worker.stack.push_back({target.block, entry, target.depth});
    }
  }

  void drain(Worker& worker) {
    std::vector<Found>& stack = worker.stack;
    std::array<Found, batch> popped{};
    for (look_up(worker); !stack.empty(); look_up(worker)) {
      while (stack.size() >= 2 * shared_objects) {
        tasks_.run([this, shared = std::vector(stack.end() - shared_objects, stack.end())] {
          Worker other{shared};
          drain(other);
        });
        stack.resize(stack.size() - shared_objects);
      }
      std::size_t count = 0;
      for (; count < batch && !stack.empty(); stack.pop_back()) {
        const Found& found = popped[count++] = stack.back();
        heap_[found.block].slots.prefetch(heap_[found.block].first_slot(found.entry));
      }
      for (const Found& found : std::span(popped.data(), count)) {
        graph_.for_each_edge({&heap_[found.block], found.entry}, [&](const BlockEdge& edge) {
          if (follow_(edge)) meet(worker, edge.target, found.depth + 1);
        });
      }
    }
  }

  const BlockList& heap_;
  const BlockGraph& graph_;
  Claim claim_;
  Follow follow_;
  tbb::task_group tasks_;
};

}  // namespace heapreel
