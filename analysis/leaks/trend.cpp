#include "analysis/leaks/trend.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "analysis/leaks/parameters.h"

namespace heapreel {
namespace {

using namespace leak_parameters;

std::vector<Reading> lows_of(std::span<const Reading> readings) {
  const double length = (readings.back().time - readings.front().time) / (periods + 1);
  std::vector<Reading> lows;
  std::size_t last = 0;
  for (const Reading& reading : readings) {
    const auto part = std::min(periods, static_cast<std::size_t>((reading.time - readings[0].time) / length));
    if (lows.empty() || part != last) lows.push_back(reading);
    if (reading.level < lows.back().level) lows.back() = reading;
    last = part;
  }
  return lows;
}

/// Fits a line to the rates of the periods, each weighted by its length.
void fit_fall(std::span<const Reading> lows, Trend& trend) {
  const double whole = lows.back().time - lows.front().time;
  const double middle = lows.front().time + whole / 2;
  double spread = 0;
  double covariance = 0;
  double variance = 0;
  for (std::size_t index = 1; index < lows.size(); ++index) {
    const double length = lows[index].time - lows[index - 1].time;
    if (length <= 0) continue;
    const double offset = lows[index].time - length / 2 - middle;
    const double deviation = (lows[index].level - lows[index - 1].level) / length - trend.rate;
    spread += length * offset * offset;
    covariance += length * offset * deviation;
    variance += length * deviation * deviation;
  }
  if (spread == 0) return;
  const double slope = covariance / spread;
  const double noise = std::max(variance - slope * covariance, 0.0) / static_cast<double>(lows.size() - 3);
  trend.fall = -slope * whole / trend.rate;
  trend.fall_error = std::sqrt(noise / spread) * whole / trend.rate;
}

/// The error of the fall by the scatter of all readings. A line can fit a few periods well by chance, even if
/// the growth came in a few lumps, which say little about a change in its rate.
double fall_error_by_readings(std::span<const Reading> readings, double from, double to, const Trend& trend) {
  const double whole = to - from;
  double squares = 0;
  double count = 0;
  std::optional<Reading> later;
  double lasting = readings.back().level;  // The least that is held from a reading on.
  for (std::size_t index = readings.size(); index-- > 0 && readings[index].time >= from;) {
    lasting = std::min(lasting, readings[index].level);
    const double time = readings[index].time;
    if (time > to) continue;
    if (later) {
      const double rate = trend.rate * (1 - trend.fall * (time + later->time - from - to) / (2 * whole));
      squares += std::pow(later->level - lasting - rate * (later->time - time), 2);
      ++count;
    }
    later = {time, lasting};
  }
  // The variance of a time that is spread evenly over the stretch is a twelfth of the stretch's square.
  return std::sqrt(12 * squares * count / std::max(count - 2, 1.0)) / (trend.rate * whole);
}

/// True if the level came close to its highest so long ago that the next rise is overdue.
bool has_stopped(std::span<const Reading> readings, double rate) {
  const double period = (readings.back().time - readings.front().time) / periods;
  const double near_top = std::ranges::max(readings, {}, &Reading::level).level - rate * period / 8;
  Reading record = readings.front();
  double longest_break = 0;
  for (const Reading& reading : readings) {
    if (reading.level <= record.level) continue;
    longest_break = std::max(longest_break, reading.time - record.time);
    record = reading;
    if (record.level >= near_top) break;
  }
  return readings.back().time - record.time > std::max(overdue_factor * longest_break, period / 2);
}

/// Each step came at some time in the gap before it. Moves it to where in that gap a steady rate would put
/// it, so that chance alone does not count against that rate. Returns how far the steps' span may be off.
double place_on_line(std::span<Reading> steps, std::span<const double> gaps) {
  const Reading first{steps.front().time - gaps.front() / 2, steps.front().level};
  const Reading last{steps.back().time - gaps.back() / 2, steps.back().level};
  for (std::size_t index = 0; index < steps.size() && last.level > first.level; ++index) {
    Reading& step = steps[index];
    const double due =
        std::lerp(first.time, last.time, (step.level - first.level) / (last.level - first.level));
    step.time = std::clamp(due, step.time - gaps[index], step.time);
  }
  return (gaps.front() + gaps.back()) / 2;
}

/// The time from the first low to the last may be off by `doubt`.
Trend fit(std::span<const Reading> lows, std::span<const Reading> readings, double doubt = 0) {
  const double whole = lows.back().time - lows.front().time;
  Trend trend{.periods = lows.size() - 1};
  if (whole <= 0) return trend;
  trend.rate = (lows.back().level - lows.front().level) / whole;
  if (trend.periods < fewest_steps) return trend;
  bool always_rose = true;
  double squares = 0;
  for (std::size_t index = 1; index < lows.size(); ++index) {
    const double expected = trend.rate * (lows[index].time - lows[index - 1].time);
    always_rose &= lows[index].level > lows[index - 1].level;
    squares += std::pow(lows[index].level - lows[index - 1].level - expected, 2);
  }
  const auto count = static_cast<double>(trend.periods);
  trend.margin = interval_factor.at(trend.periods) * std::sqrt(squares * count / (count - 1)) / whole;
  if (trend.rate <= 0) return trend;
  trend.margin = std::max(trend.margin, trend.rate * doubt / whole);
  fit_fall(lows, trend);
  if (trend.fall > slowing_share) {
    trend.fall_error = std::max(trend.fall_error,
                                fall_error_by_readings(readings, lows.front().time, lows.back().time, trend));
  }
  const bool slows = trend.fall > slowing_share && trend.fall > slowing_errors * trend.fall_error;
  // A rate that falls fast widens the interval by itself.
  if (trend.rate <= trend.margin && !(slows && always_rose)) return trend;
  trend.course = has_stopped(readings, trend.rate) ? Course::stopped
                 : slows                           ? Course::slowing
                                                   : Course::steady;
  return trend;
}

}  // namespace

Trend trend_of(std::span<const Reading> readings) {
  if (readings.empty() || readings.back().time <= readings.front().time) return {};
  return fit(lows_of(readings), readings);
}

Trend trend_of_steps(std::span<const Reading> readings, std::size_t first, StepTime known) {
  const bool is_replaced = known == StepTime::between_readings;
  // A pause often catches an array as it is copied, and then sees both the old one and the new one.
  const auto level = [&](std::size_t index) {
    const std::size_t next = is_replaced ? std::min(index + 1, readings.size() - 1) : index;
    return std::min(readings[index].level, readings[next].level);
  };
  std::vector<Reading> steps;  // The latest first.
  std::vector<double> gaps;    // From the reading before each step.
  std::size_t earliest = 0;
  for (std::size_t index = readings.size(); index-- > 0;) {
    if (index <= first && (steps.empty() || steps.size() > fewest_steps)) break;
    const double before = index == 0 ? 0 : level(index - 1);
    if (level(index) < before || steps.size() > periods) return {};
    if (level(index) == before) continue;
    steps.push_back({readings[index].time, level(index)});
    gaps.push_back(index == 0 ? 0 : readings[index].time - readings[index - 1].time);
    earliest = index;
  }
  if (steps.empty()) return {};
  std::ranges::reverse(steps);
  std::ranges::reverse(gaps);
  if (!is_replaced) return fit(steps, readings.subspan(earliest));
  const double doubt = place_on_line(steps, gaps);
  Trend trend = fit(steps, readings.subspan(earliest), doubt);
  if (trend.course == Course::unproven) return trend;
  // By the readings' own times, the last period can look longer than it was.
  const double last_period = steps.back().time - steps[steps.size() - 2].time;
  if (readings.back().time - steps.back().time > overdue_factor * last_period) trend.course = Course::stopped;
  return trend;
}

}  // namespace heapreel
