// One replay that feeds any number of analyses.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "rebuild/replay/replay.h"

namespace heapreel {

/// An analysis that follows a trace from its first state on. It is called on one thread, and must not seek.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The replay has just reached a state. Every state comes once, in order.
  virtual void observe(Replay& replay) = 0;
  /// Every observer has seen the last state that it needs, and the replay is still there.
  virtual void finish() {}
  /// True once it needs no more states.
  virtual bool is_done() const { return false; }
};

/// Replays the trace from its start until every observer is done. The replay must have identity. `progress`
/// is told the steps done and the steps in all.
void observe_trace(Replay& replay, std::span<Observer* const> observers,
                   const std::function<void(std::size_t, std::size_t)>& progress = {});

/// For a caller whose progress counts collections, not states.
std::function<void(std::size_t, std::size_t)> by_collection(
    const std::function<void(std::size_t, std::size_t)>& progress);

}  // namespace heapreel
