// Predicts how long pauses take, from how long the recorded ones took for what they copied.
//
// A pause is a fixed time plus a time for each byte. The recorded pauses may fit several such lines, above
// all if each copied about the same. The expected value weighs the lines by how well they fit, and the range
// spans all that fit. For example, ten pauses of 10 ms that copied 5 MiB each say only that copying 10 MiB
// takes between 10 and 20 ms.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tracing/format/ids.h"

namespace heapreel {

struct Pause {
  GcIndex at{};  ///< For a simulated pause, the nearest recorded collection.
  bool is_full = false;
  std::uint64_t bytes = 0;  ///< Copied by a young collection, or left by a full one.
  std::uint64_t ns = 0;     ///< 0 for a simulated pause.
};

struct TimeEstimate {
  std::uint64_t expected_ns = 0;
  std::uint64_t low_ns = 0;
  std::uint64_t high_ns = 0;
};

class PauseModel {
 public:
  /// Without a recorded pause, every estimate is 0. Without a full one, those are timed as young ones.
  explicit PauseModel(std::span<const Pause> recorded);

  TimeEstimate total(std::span<const Pause> pauses) const;
  /// Allows for the scatter of the recorded pauses: the more pauses, the likelier an unlucky one.
  TimeEstimate worst(std::span<const Pause> pauses) const;
  // Of a young collection.
  double fixed_ns() const { return young_.expected.fixed_ns; }
  double ns_per_byte() const { return young_.expected.ns_per_byte; }

 private:
  struct Line {
    double fixed_ns = 0;
    double ns_per_byte = 0;

    double at(std::uint64_t bytes) const { return fixed_ns + ns_per_byte * static_cast<double>(bytes); }
  };

  /// Of the recorded time, `share` was in pauses that took at most `ratio` times what the line gives.
  struct Scatter {
    double ratio = 1;
    double share = 1;
  };

  struct Fit {
    Line expected;
    Line flattest;
    Line steepest;
    std::vector<Scatter> scatter;  ///< By ascending ratio.
  };

  static Fit fit(const std::vector<Pause>& pauses);
  const Fit& fit_for(const Pause& pause) const { return pause.is_full ? full_ : young_; }
  /// The time that the longest pause stays within, with this probability.
  double worst_quantile(std::span<const Pause> pauses, Line Fit::*line, double probability) const;

  Fit young_;
  Fit full_;
};

}  // namespace heapreel
