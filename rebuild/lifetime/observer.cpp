#include "rebuild/lifetime/observer.h"

#include <algorithm>

namespace heapreel {

void observe_trace(Replay& replay, std::span<Observer* const> observers,
                   const std::function<void(std::size_t, std::size_t)>& progress) {
  const std::size_t states = 2 * replay.recording().collections().size();
  for (std::size_t ordinal = 0; ordinal < states; ++ordinal) {
    if (std::ranges::all_of(observers, &Observer::is_done)) break;
    ordinal == 0 ? replay.start_keeping_changes() : replay.seek(State::at_ordinal(ordinal));
    for (Observer* observer : observers) {
      if (!observer->is_done()) observer->observe(replay);
    }
    if (progress) progress(ordinal + 1, states);
  }
  for (Observer* observer : observers) observer->finish();
}

std::function<void(std::size_t, std::size_t)> by_collection(
    const std::function<void(std::size_t, std::size_t)>& progress) {
  return [progress](std::size_t done, std::size_t states) {
    if (progress && done % 2 == 0) progress(done / 2, states / 2);
  };
}

}  // namespace heapreel
