// The points in time at which the verdict reads each holder's size.
//
// Some points are states, where the size is exact. Others lie between two states: ids are handed out as
// memory is allocated, so an id tells at which point its object was born. That order is only roughly the
// order in time, since G1 uses its regions in any order and each thread fills a buffer of its own. Where a
// light trace has skipped a collection, it is lost.
#pragma once

#include <cstdint>
#include <vector>

#include "tracing/format/ids.h"

namespace heapreel {

/// An index into RunClock::points.
using PointIndex = std::uint16_t;

struct ClockPoint {
  double seconds = 0;
  double allocated_bytes = 0;
  ObjectId id_limit{};   ///< The objects that were born by then have lower ids.
  GcIndex collection{};  ///< Of the state that this point is, or comes before.
  bool is_state = false;
};

/// The stretch of a run in which growth is measured. It ends at the clock's last point.
struct Window {
  PointIndex start = 0;
  bool is_sparse = false;               ///< It has too few states.
  bool is_read_between_states = false;  ///< It is sparse, and its ids are in the order of allocation.
};

class RunClock {
 public:
  /// `seconds` is about how long the run will be. Point 0 stands for all that came before.
  RunClock(double start_seconds, double seconds, ObjectId first_id);

  /// The ids from `first_id` up to `id_limit` were allocated since the previous state, and in that order if
  /// `is_ordered`.
  void add_state(GcIndex collection, double seconds, double allocated_bytes, ObjectId first_id,
                 ObjectId id_limit, bool is_ordered = true);

  const std::vector<ClockPoint>& points() const { return points_; }
  const ClockPoint& operator[](PointIndex point) const { return points_[point]; }
  PointIndex last() const { return static_cast<PointIndex>(points_.size() - 1); }
  const std::vector<PointIndex>& states() const { return states_; }

  /// The first point at which the object existed; past the last one if it is younger than that.
  PointIndex birth_of(ObjectId id) const;
  /// The last state at or before a collection; 0 if there is none.
  PointIndex state_until(GcIndex collection) const;
  /// The first state after a point; past the last one if there is none.
  PointIndex state_after(PointIndex point) const;

  /// Needs a state. It starts after the start-up too, if that leaves enough of the run.
  Window window(PointIndex end_of_start_up) const;

 private:
  bool is_sparse_from(PointIndex start) const;

  double seconds_per_point_;
  std::vector<ClockPoint> points_;
  std::vector<PointIndex> states_;
  PointIndex ordered_from_ = 0;
};

}  // namespace heapreel
