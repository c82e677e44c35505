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

  /// For a light recording without `observe-every`: a state every 30 seconds. A run that is shorter than
  /// that needs states too, so a collection also gives one where that costs next to nothing.
  static ObservationSchedule for_light() {
    ObservationSchedule schedule(std::chrono::seconds(30));
    schedule.takes_cheap_states_ = true;
    return schedule;
  }

  /// For a concurrent collector, whose own pauses give no states. A short run would get too few, so the
  /// first two seconds that they cost are spent at a higher pace.
  void hurry_at_first() { credit_ = std::chrono::seconds(2); }

  /// While a light recording skips collections, one of them will give the state, and more cheaply.
  Time next() const {
    return retry_.value_or(std::max(next_, last_skipped_ ? *last_skipped_ + spacing_ : next_));
  }
  /// Whether a light recording should take a state at a collection that begins now.
  bool wants_state(Time now) const {
    return retry_ || now >= next_ ||
           (takes_cheap_states_ && now >= next_cheap_ && skipped_ >= skipped_per_cheap_state);
  }

  void note_skipped(Time now) {
    last_skipped_ = now;
    ++skipped_;
  }

  /// Call when a concurrent collector was in the way of an observation.
  void note_refused(Time now) { retry_ = now + retry_spacing; }

  /// Call when a collection or an observation has given a state. `cost` is what the state alone added to
  /// the pause. `hashes_all` says that this grows with the heap, since write tracking is off.
  void note_state(Time now, Time cost = {}, bool hashes_all = false) {
    const Time automatic = std::max(shortest_spacing, now / states_per_run);
    // The first state describes the whole heap, so its cost says little about the later ones.
    const Time rest = cost * (!has_state_ ? 1 : cost < credit_ ? rest_per_early_cost : rest_per_cost);
    spacing_ = interval_.value_or(std::max(automatic, rest));
    next_ = std::max(next_, now + spacing_);
    next_cheap_ =
        hashes_all ? next_ : now + std::max(automatic, has_state_ ? cost * rest_per_cheap_cost : cost);
    credit_ -= std::min(cost, credit_);
    skipped_ = 0;
    retry_.reset();
    has_state_ = true;
  }

 private:
  /// Gives a dozen states to a program that lasts half a second.
  static constexpr Time shortest_spacing = std::chrono::milliseconds(40);
  static constexpr Time retry_spacing = std::chrono::milliseconds(20);
  static constexpr int states_per_run = 16;
  static constexpr int rest_per_cost = 9;
  static constexpr int rest_per_early_cost = 3;
  static constexpr int rest_per_cheap_cost = 100;
  /// So that most pauses are as short as they can be.
  static constexpr unsigned skipped_per_cheap_state = 2;

  std::optional<Time> interval_;
  bool takes_cheap_states_ = false;
  Time credit_{};
  Time spacing_{};
  Time next_{};
  Time next_cheap_{};
  std::optional<Time> last_skipped_;
  std::optional<Time> retry_;
  unsigned skipped_ = 0;  ///< Since the last state.
  bool has_state_ = false;
};

}  // namespace heapreel::agent
