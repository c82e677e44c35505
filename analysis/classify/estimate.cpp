#include "analysis/classify/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// Whole numbers in proportion to `weights` that add up to `total`. Rounding the running sum loses nothing.
std::vector<std::uint64_t> apportion(std::uint64_t total, const std::vector<double>& weights) {
  const double all = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::uint64_t> shares(weights.size());
  double so_far = 0;
  std::uint64_t given = 0;
  for (std::size_t index = 0; index < weights.size() && all > 0; ++index) {
    so_far += weights[index];
    shares[index] = std::llround(static_cast<double>(total) * (so_far / all)) - given;
    given += shares[index];
  }
  shares.back() += total - given;
  return shares;
}

double mean_size(Amount amount) {
  return amount.objects == 0 ? 0 : static_cast<double>(amount.bytes) / static_cast<double>(amount.objects);
}

}  // namespace

std::vector<Amount> split_by_samples(Amount exact, const std::vector<SampleTotals>& sources) {
  Amount rest = exact;
  std::vector<double> weights;
  for (const SampleTotals& entry : sources) {
    if (entry.sampled.objects > rest.objects || entry.sampled.bytes > rest.bytes) {
      throw InputError("the trace has more allocation samples than objects");
    }
    rest -= entry.sampled;
    weights.push_back(entry.other_objects * most_extrapolation);
  }
  const double covered = std::accumulate(weights.begin(), weights.end(), 0.0);
  weights.push_back(std::max(static_cast<double>(rest.objects) - covered, 0.0));
  const std::vector<std::uint64_t> objects = apportion(rest.objects, weights);

  for (std::size_t index = 0; index < weights.size(); ++index) {
    weights[index] = static_cast<double>(objects[index]) *
                     mean_size(index < sources.size() ? sources[index].sampled : rest);
  }
  const std::vector<std::uint64_t> bytes = apportion(rest.bytes, weights);

  std::vector<Amount> shares(weights.size());
  for (std::size_t index = 0; index < shares.size(); ++index) {
    shares[index] = {objects[index], bytes[index]};
    if (index < sources.size()) shares[index] += sources[index].sampled;
  }
  return shares;
}

}  // namespace heapreel
