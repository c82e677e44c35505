// Decides whether one holder's history shows lasting growth, and how much that matters.
#pragma once

#include <optional>
#include <string>

#include "analysis/leaks/leaks.h"
#include "analysis/leaks/size_history.h"
#include "analysis/leaks/trend.h"

namespace heapreel {

struct Growth {
  Course course = Course::unproven;
  bool is_of_entries = false;  ///< The count of entries shows it, and not only the bytes.
  bool needs_longer = false;  ///< Unproven, but it rose late or in a few steps, so a longer run may prove it.
  bool is_disputed = false;   ///< It slows by one clock, and may well keep its rate by the other.
  bool is_backlog = false;    ///< What was there early in the window has left.
  bool follows_load = false;  ///< A backlog that grew no faster than the rate of arrivals did.
  double bytes = 0;           ///< Gained in the window, by the estimate.
  double uncertainty = 0;     ///< Half the interval's width, as a share of the estimate.
  double net_bytes = 0;       ///< The plain difference between the window's end and its start.
  std::size_t periods = 0;

  double least_bytes() const { return bytes * (1 - uncertainty); }
};

/// Reads the entries and the bytes, of all objects and of the long-lived ones, by the time of day and by the
/// bytes allocated. The reading that looks most like a leak counts.
Growth growth_of(const SizeHistory& history, const Schedule& schedule);

/// Why a holder whose growth is unproven is no leak, and from which point that has been so.
std::pair<NotALeak, PointIndex> shape_of(const SizeHistory& history, const Schedule& schedule);

GrowthSeries series_of(const SizeHistory& history, const Schedule& schedule);

/// What a JVM may use, and what it uses at the end of the window. 0 is unknown.
struct Capacity {
  double heap_bytes = 0;
  double live_bytes = 0;
  double metaspace_bytes = 0;
  double used_metaspace_bytes = 0;
  double classes = 0;
  double max_threads = 0;
  double threads = 0;
  double direct_bytes = 0;
  double used_direct_bytes = 0;
  double direct_bytes_gained = 0;  ///< In the window, by the whole JVM.
};

/// Sets the leak's `seconds_to_full` and its limit, from its rate and its evidence.
void set_time_to_full(Leak& leak, const Capacity& capacity);

}  // namespace heapreel
