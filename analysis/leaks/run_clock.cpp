#include "analysis/leaks/run_clock.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/leaks/parameters.h"

namespace heapreel {
namespace {

using namespace leak_parameters;

constexpr double points_in_a_run = 64;

}  // namespace

RunClock::RunClock(double start_seconds, double seconds, ObjectId first_id)
    : seconds_per_point_(std::max(seconds, 1e-6) / points_in_a_run),
      points_{{.seconds = start_seconds, .id_limit = first_id}} {}

void RunClock::add_state(GcIndex collection, double seconds, double allocated_bytes, ObjectId first_id,
                         ObjectId id_limit, bool is_ordered) {
  const ClockPoint from = points_.back();
  seconds = std::max(seconds, from.seconds);
  const double count = std::min(std::ceil((seconds - from.seconds) / seconds_per_point_), points_in_a_run);
  for (int point = 1; point < count && allocated_bytes > from.allocated_bytes; ++point) {
    const double share = point / count;
    const double ids = share * static_cast<double>(raw(id_limit) - raw(first_id));
    points_.push_back({std::lerp(from.seconds, seconds, share),
                       std::lerp(from.allocated_bytes, allocated_bytes, share),
                       ObjectId{raw(first_id) + static_cast<std::uint64_t>(ids)}, collection});
  }
  points_.push_back({seconds, allocated_bytes, id_limit, collection, true});
  states_.push_back(last());
  if (!is_ordered) ordered_from_ = last();
}

PointIndex RunClock::birth_of(ObjectId id) const {
  return std::ranges::upper_bound(points_, id, {}, &ClockPoint::id_limit) - points_.begin();
}

PointIndex RunClock::state_until(GcIndex collection) const {
  const auto next = std::ranges::upper_bound(states_, collection, {},
                                             [&](PointIndex state) { return points_[state].collection; });
  return next == states_.begin() ? 0 : *std::prev(next);
}

PointIndex RunClock::state_after(PointIndex point) const {
  const auto next = std::ranges::upper_bound(states_, point);
  return next == states_.end() ? points_.size() : *next;
}

Window RunClock::window(PointIndex end_of_start_up) const {
  const ClockPoint& end = points_.back();
  const auto last_point_until = [&](double ClockPoint::*clock, double share) {
    const double limit = std::lerp(points_[0].*clock, end.*clock, share);
    const auto next = std::ranges::upper_bound(points_.begin(), points_.end() - 1, limit, {}, clock);
    return static_cast<PointIndex>(next - points_.begin() - 1);
  };
  // Warm-up must be over by both clocks: a server allocates most while it starts, and a test may wait long
  // before it does anything.
  const PointIndex by_work = last_point_until(&ClockPoint::allocated_bytes, warm_up_share);
  const PointIndex by_time = last_point_until(&ClockPoint::seconds, warm_up_share);
  const bool ends_idle = points_[by_time].allocated_bytes > (1 - idle_share) * end.allocated_bytes;
  Window window{ends_idle ? by_work : std::max(by_work, by_time)};

  // It starts at a state if there is one to be had, since a holder's size is only known there.
  const auto next = std::ranges::upper_bound(states_, window.start);
  if (next != states_.begin()) {
    window.start = *std::prev(next);
  } else if (*next <= last_point_until(&ClockPoint::seconds, 1 - warm_up_share)) {
    window.start = *next;
  }

  const PointIndex latest =
      std::min(end_of_start_up, last_point_until(&ClockPoint::seconds, 1 - shortest_window_share));
  for (const PointIndex state : states_) {
    if (state > window.start && state <= latest && !is_sparse_from(state)) window.start = state;
  }
  window.is_sparse = is_sparse_from(window.start);
  window.is_read_between_states = window.is_sparse && window.start >= ordered_from_;
  return window;
}

bool RunClock::is_sparse_from(PointIndex start) const {
  const double begin = points_[start].seconds;
  const double length = points_.back().seconds - begin;
  std::set<std::size_t> parts_with_a_state;
  for (const PointIndex state : states_) {
    if (state < start || length <= 0) continue;
    const double share = (points_[state].seconds - begin) / length;
    parts_with_a_state.insert(std::min(periods, static_cast<std::size_t>(share * (periods + 1))));
  }
  return parts_with_a_state.size() <= fewest_periods;
}

}  // namespace heapreel
