// When the next observation is due. Times count from the start of recording.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

namespace heapreel::agent {

class ObservationSchedule {
 public:
  using Time = std::chrono::nanoseconds;

  /// Without an interval, the spacing is automatic: it widens with the run, so that every sixteenth of the
  /// run so far has a state, unless observing that often would take more than a tenth of the time.
  explicit ObservationSchedule(std::optional<Time> interval = {}) : interval_(interval) {}

  Time next() const { return next_; }

  /// Call when a collection or an observation has given a state. `cost` is the pause of an observation.
  void note_state(Time now, Time cost = {}) {
    const Time automatic = std::max(shortest_spacing, now / states_per_run);
    // The first state describes the whole heap, so its cost says little about the later ones.
    const Time rest = cost * (has_state_ ? rest_per_cost : 1);
    next_ = std::max(next_, now + interval_.value_or(std::max(automatic, rest)));
    has_state_ = true;
  }

 private:
  /// Gives a dozen states to a program that lasts half a second.
  static constexpr Time shortest_spacing = std::chrono::milliseconds(40);
  static constexpr int states_per_run = 16;
  static constexpr int rest_per_cost = 9;

  std::optional<Time> interval_;
  Time next_{};
  bool has_state_ = false;
};

}  // namespace heapreel::agent
