#include "analysis/simulate/g1_policy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace heapreel {
namespace {

// Shares of the heap.
constexpr double least_young = 0.05;  // G1NewSizePercent
constexpr double most_young = 0.6;    // G1MaxNewSizePercent
constexpr double reserve = 0.1;       // G1ReservePercent
/// G1's first guess at the nanoseconds that a byte takes to copy, by the number of its threads. It is far too
/// slow, so eden grows only as the guess is forgotten. See g1Analytics.cpp in HotSpot.
constexpr std::array first_ns_per_byte{60.0, 30.0, 30.0, 15.0, 15.0, 10.0, 10.0, 9.0};

/// Predicts as G1 does: a decaying mean plus half a deviation, which is taken to be large while there are few
/// samples. See g1Predictions.hpp in HotSpot.
class CautiousMean {
 public:
  bool is_empty() const { return samples_ == 0; }

  void add(double sample) {
    constexpr double weight = 0.3;
    const double surprise = sample - mean_;
    variance_ = is_empty() ? 0 : (1 - weight) * (variance_ + weight * surprise * surprise);
    mean_ += is_empty() ? surprise : weight * surprise;
    ++samples_;
  }

  double predict() const { return mean_ + std::max(std::sqrt(variance_), mean_ * (5 - samples_) / 2) / 2; }

 private:
  double mean_ = 0;
  double variance_ = 0;
  int samples_ = 0;
};

class G1Policy final : public Policy {
 public:
  unsigned next_threshold(const Scavenge& last) override { return half_full_threshold(last); }

  /// The largest eden whose survivors, with those of the survivor regions, can be copied within the goal.
  std::uint64_t next_young_bytes(const Scavenge& last) override {
    if (!last.goal) return last.young_bytes;
    if (ns_per_byte_.is_empty() && last.goal->threads_at_start) {
      ns_per_byte_.add(first_ns_per_byte[std::clamp<std::size_t>(*last.goal->threads_at_start, 1,
                                                                 first_ns_per_byte.size()) -
                                         1]);
    }
    ns_per_byte_.add(last.goal->ns_per_byte);
    survival_.add(static_cast<double>(last.eden_survivor_bytes) / static_cast<double>(last.eden_bytes + 1));
    const double survival = std::clamp(survival_.predict(), 1e-9, 1.0);
    const double can_copy = last.goal->copying_ns / std::max(ns_per_byte_.predict(), 1e-6);

    const auto heap = static_cast<double>(last.heap_bytes);
    const double survivors = std::accumulate(last.survivor_bytes.begin(), last.survivor_bytes.end(), 0.0);
    const double within_goal = (can_copy - survivors) / survival;
    // The copies need free regions too.
    const double free = (1 - reserve) * heap - static_cast<double>(last.old_bytes) - survivors;
    const double young = survivors + std::min(within_goal, free / (1 + survival));
    return static_cast<std::uint64_t>(std::clamp(young, least_young * heap, most_young * heap));
  }

  bool has_regions() const override { return true; }

 private:
  CautiousMean ns_per_byte_;
  CautiousMean survival_;  ///< The share of eden that is copied.
};

}  // namespace

PolicyType g1_policy() { return {"g1", std::make_unique<G1Policy>}; }

std::uint64_t smallest_g1_young_bytes(std::uint64_t heap_bytes) {
  return static_cast<std::uint64_t>(least_young * static_cast<double>(heap_bytes));
}

}  // namespace heapreel
