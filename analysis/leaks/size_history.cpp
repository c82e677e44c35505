#include "analysis/leaks/size_history.h"

#include <algorithm>

#include "analysis/leaks/parameters.h"

namespace heapreel {

Schedule::Schedule(const RunClock& run_clock, PointIndex end_of_start_up)
    : clock(run_clock), window(run_clock.window(end_of_start_up)) {
  const std::vector<ClockPoint>& points = clock.points();
  for (const ClockPoint& birth : points) {
    const double due = birth.seconds + leak_parameters::long_lived_share * seconds();
    long_lived_from.push_back(std::ranges::lower_bound(points, due, {}, &ClockPoint::seconds) -
                              points.begin());
  }
  long_lived_from[0] = 0;
}

void SizeHistory::add(const Schedule& schedule, Weight weight, bool in_structure, PointIndex birth,
                      PointIndex last_state) {
  const bool is_live = last_state == schedule.clock.last();
  if (!in_structure) weight.entries = weight.elements = 0;
  const auto whole = static_cast<double>(weight.amount.bytes);
  const double own = whole - static_cast<double>(in_structure ? weight.array_bytes : 0);
  const auto count = static_cast<double>(weight.entries);
  std::array<double, series_count> added{own, count, 0, 0, static_cast<double>(weight.amount.objects), whole};
  if (birth == 0 && is_live) {
    added[long_lived_bytes] = own;
    added[long_lived_entries] = weight.array_bytes > 0 ? 0 : count;
    for (std::size_t series = 0; series < series_count; ++series) start_[series] += added[series];
    return;
  }

  changes_.resize(schedule.clock.points().size());
  for (std::size_t series = 0; series < series_count; ++series) changes_[birth].born[series] += added[series];
  if (const PointIndex aged = schedule.long_lived_from[birth]; aged <= last_state) {
    changes_[aged].born[long_lived_bytes] += added[long_lived_bytes] = own;
    // An array's age says nothing about that of its elements.
    changes_[aged].born[long_lived_entries] += added[long_lived_entries] = weight.array_bytes > 0 ? 0 : count;
  }
  if (schedule.is_new(birth)) arrived += weight;
  if (is_live) {
    changes_[birth].surviving_bytes += own;
    return;
  }
  for (std::size_t series = 0; series < series_count; ++series)
    changes_[last_state].died[series] += added[series];
  if (last_state >= schedule.window.start) left += weight;
}

// `add` counted the array's last elements as there from its birth.
void SizeHistory::add_array_change(const Schedule& schedule, PointIndex birth, PointIndex state,
                                   std::int64_t gained) {
  changes_.resize(schedule.clock.points().size());
  changes_[birth].born[entries] -= static_cast<double>(gained);
  changes_[state].born[entries] += static_cast<double>(gained);
}

SizeHistory& SizeHistory::operator+=(const SizeHistory& other) {
  arrived += other.arrived;
  left += other.left;
  changes_.resize(std::max(changes_.size(), other.changes_.size()));
  for (std::size_t series = 0; series < series_count; ++series) start_[series] += other.start_[series];
  for (std::size_t point = 0; point < other.changes_.size(); ++point) {
    changes_[point].surviving_bytes += other.changes_[point].surviving_bytes;
    for (std::size_t series = 0; series < series_count; ++series) {
      changes_[point].born[series] += other.changes_[point].born[series];
      changes_[point].died[series] += other.changes_[point].died[series];
    }
  }
  return *this;
}

double SizeHistory::objects_gained() const {
  return static_cast<double>(arrived.amount.objects) - static_cast<double>(left.amount.objects);
}

bool SizeHistory::is_buffer() const { return objects_gained() <= leak_parameters::periods; }

Levels SizeHistory::levels(const Schedule& schedule, Series series) const {
  Levels levels(schedule.clock.points().size(), start_[series]);
  double level = start_[series];
  PointIndex state = 0;
  for (PointIndex point = 0; !is_constant() && point <= schedule.clock.last(); ++point) {
    level += changes_[point].born[series];
    const double share = static_cast<double>(point - state) / (schedule.clock.state_after(state) - state);
    levels[point] = level - share * changes_[state].died[series];
    if (!schedule.clock[point].is_state) continue;
    level = levels[point];
    state = point;
  }
  return levels;
}

Levels SizeHistory::births(const Schedule& schedule) const {
  Levels levels(schedule.clock.points().size());
  for (std::size_t point = 0; point < changes_.size(); ++point) levels[point] = changes_[point].born[bytes];
  return levels;
}

Levels SizeHistory::survivors(const Schedule& schedule) const {
  Levels levels(schedule.clock.points().size());
  for (std::size_t point = 0; point < changes_.size(); ++point)
    levels[point] = changes_[point].surviving_bytes;
  return levels;
}

}  // namespace heapreel
