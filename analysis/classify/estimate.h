// Splits an exact amount among sites or threads, in proportion to their samples.
#pragma once

#include <vector>

#include "tracing/format/ids.h"

namespace heapreel {

/// The samples of one site or thread.
struct SampleTotals {
  Amount sampled;            ///< The sampled objects themselves.
  double other_objects = 0;  ///< How many more they stand for.

  void add(std::uint64_t bytes, double weight) {
    sampled += {1, bytes};
    other_objects += weight > 1 ? weight - 1 : 0;
  }
};

/// A sample accounts for at most this many times the objects that it stands for. The rest are "not sampled".
inline constexpr double most_extrapolation = 4;

/// `exact` is a set of objects of one class and similar size, the sampled ones included. Each sample counts
/// for itself, and the other objects go in proportion to the samples' weights. Returns an amount for each
/// entry of `sources`, then what no sample accounts for. They add up to `exact`.
std::vector<Amount> split_by_samples(Amount exact, const std::vector<SampleTotals>& sources);

}  // namespace heapreel
