// Estimates how fast a level keeps rising, with an interval.
//
// The method is that of batch means. The stretch is cut into equal periods, and the lowest level in each is
// taken, since what comes and goes is not growth. The steps from one low to the next are readings of the
// rate, and their spread gives the interval. Lows of 0, 10, 21, 30, 39 give 9.75 ± 2.8: growth. Lows of 0, 0,
// 0, 39, 39 give 9.75 ± 57: a single jump proves nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "analysis/leaks/parameters.h"

namespace heapreel {

struct Reading {
  double time = 0;  ///< On any clock.
  double level = 0;
};

/// In ascending order of how much it looks like a leak.
enum class Course : std::uint8_t {
  unproven,  ///< The interval includes zero.
  stopped,
  slowing,
  steady,
};

struct Trend {
  Course course = Course::unproven;
  double rate = 0;    ///< Level per unit of time.
  double margin = 0;  ///< Half the width of the interval.
  std::size_t periods = 0;
  double fall = 0;        ///< How much the rate fell from start to end, as a share of the rate.
  double fall_error = 0;  ///< Its standard error.

  /// The largest fall that is likely.
  double most_fall() const { return fall + leak_parameters::likely_errors * fall_error; }
};

/// The readings are in order of time.
Trend trend_of(std::span<const Reading> readings);

enum class StepTime : std::uint8_t {
  at_reading,        ///< A step may be the sum of many small ones, up to the reading that shows it.
  between_readings,  ///< It is one event, such as an array's replacement or one new entry, at an unknown time
                     ///< before that.
};

/// For a level that never falls and rises in a few steps, as an array does that doubles. The steps are the
/// periods. They are taken from before `readings[first]` too, if there are too few after it.
Trend trend_of_steps(std::span<const Reading> readings, std::size_t first,
                     StepTime known = StepTime::at_reading);

}  // namespace heapreel
