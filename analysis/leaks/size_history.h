// What one holder had at each point of the run's clock, put together from births and deaths.
#pragma once

#include <array>
#include <vector>

#include "analysis/leaks/departures.h"

namespace heapreel {

/// One level for each point.
using Levels = std::vector<double>;

/// The clock and the window, with what follows from them.
struct Schedule {
  Schedule(const RunClock& run_clock, PointIndex end_of_start_up);

  const RunClock& clock;
  Window window;
  std::vector<PointIndex> long_lived_from;  ///< By birth: the point from which an object is long-lived.

  bool is_new(PointIndex birth) const { return birth > window.start; }
  double seconds() const { return clock[clock.last()].seconds - clock[window.start].seconds; }
};

class SizeHistory {
 public:
  enum Series : std::uint8_t {
    bytes,  ///< Without the structure's own arrays, which grow in leaps. `entries` stands for those.
    entries,
    long_lived_bytes,
    long_lived_entries,
    objects,
    all_bytes,
    series_count,
  };

  /// For objects that are live in the last state, `last_state` is the clock's last point.
  void add(const Schedule& schedule, Weight weight, bool in_structure, PointIndex birth,
           PointIndex last_state);
  /// An array of the structure, born at `birth`, had gained so many elements by `state`.
  void add_array_change(const Schedule& schedule, PointIndex birth, PointIndex state, std::int64_t gained);
  SizeHistory& operator+=(const SizeHistory& other);

  /// Nothing was born after the clock's start, and nothing died.
  bool is_constant() const { return changes_.empty(); }
  /// What died is taken to have done so evenly between its last state and the next.
  Levels levels(const Schedule& schedule, Series series) const;
  /// By point: the bytes that were born there, and lived to the next state.
  Levels births(const Schedule& schedule) const;
  /// By point: the bytes that were born there, and are still live.
  Levels survivors(const Schedule& schedule) const;

  // In the window.
  double objects_gained() const;
  /// It has hardly more objects than it had, so it can only have grown by having larger ones.
  bool is_buffer() const;
  Weight arrived;
  Weight left;

 private:
  struct Change {
    std::array<double, series_count> born{};
    std::array<double, series_count> died{};  ///< After this point, which is a state.
    double surviving_bytes = 0;
  };

  std::array<double, series_count> start_{};
  std::vector<Change> changes_;  ///< By point.
};

}  // namespace heapreel
