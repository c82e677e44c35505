#include "analysis/simulate/pause_model.h"

#include <algorithm>
#include <cmath>

namespace heapreel {
namespace {

/// The lines' fixed times rise in equal factors, from this share of the mean pause to all of it.
constexpr double least_fixed_share = 0.005;
constexpr int line_count = 48;
/// A line fits if it is at least this likely, compared with the best one.
constexpr double least_likelihood = 0.05;
/// Pauses that follow one another are alike, so more of them than this add no certainty.
constexpr double most_independent_pauses = 20;
/// No line is trusted to be closer than this to the pauses, as a share of each.
constexpr double least_scatter = 0.05;
/// A range also allows for this error in the simulated bytes. The tests hold the simulator to it.
constexpr double simulation_error = 1.25;

TimeEstimate estimate(double expected, double low, double high) {
  return {static_cast<std::uint64_t>(expected), static_cast<std::uint64_t>(low / simulation_error),
          static_cast<std::uint64_t>(high * simulation_error)};
}

}  // namespace

PauseModel::PauseModel(std::span<const Pause> recorded) {
  std::vector<Pause> young, full;
  for (const Pause& pause : recorded) {
    if (pause.ns != 0) (pause.is_full ? full : young).push_back(pause);
  }
  young_ = fit(young);
  full_ = full.empty() ? young_ : fit(full);
}

PauseModel::Fit PauseModel::fit(const std::vector<Pause>& pauses) {
  if (pauses.empty()) return {.scatter = {{}}};
  const auto count = static_cast<double>(pauses.size());
  double mean_ns = 0, mean_bytes = 0;
  for (const Pause& pause : pauses) {
    mean_ns += static_cast<double>(pause.ns) / count;
    mean_bytes += static_cast<double>(pause.bytes) / count;
  }

  // Every line passes through the means, so each gives the recorded total.
  std::vector<Line> lines;
  std::vector<double> errors;
  for (int index = 0; index < line_count; ++index) {
    const double fixed_ns = mean_ns * std::pow(least_fixed_share, 1 - index / (line_count - 1.0));
    const Line line = mean_bytes < 1 ? Line{mean_ns} : Line{fixed_ns, (mean_ns - fixed_ns) / mean_bytes};
    double error = count * least_scatter * least_scatter;
    for (const Pause& pause : pauses)
      error += std::pow(std::log(static_cast<double>(pause.ns) / line.at(pause.bytes)), 2);
    lines.push_back(line);
    errors.push_back(error);
  }

  Fit result;
  const double least_error = std::ranges::min(errors);
  double weights = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const double likelihood =
        std::pow(least_error / errors[index], std::min(count, most_independent_pauses) / 2);
    if (likelihood < least_likelihood) continue;
    if (weights == 0) result.steepest = lines[index];
    result.flattest = lines[index];
    weights += likelihood;
    result.expected.fixed_ns += likelihood * lines[index].fixed_ns;
    result.expected.ns_per_byte += likelihood * lines[index].ns_per_byte;
  }
  result.expected = {result.expected.fixed_ns / weights, result.expected.ns_per_byte / weights};

  for (const Pause& pause : pauses) {
    const double fitted_ns = result.expected.at(pause.bytes);
    result.scatter.push_back({static_cast<double>(pause.ns) / fitted_ns, fitted_ns / (count * mean_ns)});
  }
  std::ranges::sort(result.scatter, {}, &Scatter::ratio);
  double share = 0;
  for (Scatter& step : result.scatter) step.share = share += step.share;
  return result;
}

TimeEstimate PauseModel::total(std::span<const Pause> pauses) const {
  double expected = 0, flattest = 0, steepest = 0;
  for (const Pause& pause : pauses) {
    expected += fit_for(pause).expected.at(pause.bytes);
    flattest += fit_for(pause).flattest.at(pause.bytes);
    steepest += fit_for(pause).steepest.at(pause.bytes);
  }
  return estimate(expected, std::min({expected, flattest, steepest}),
                  std::max({expected, flattest, steepest}));
}

double PauseModel::worst_quantile(std::span<const Pause> pauses, Line Fit::*line, double probability) const {
  const auto all_stay_within = [&](double ns) {
    double chance = 1;
    for (const Pause& pause : pauses) {
      const Fit& its = fit_for(pause);
      const auto above =
          std::ranges::upper_bound(its.scatter, ns / (its.*line).at(pause.bytes), {}, &Scatter::ratio);
      chance *= above == its.scatter.begin() ? 0 : std::prev(above)->share;
    }
    return chance;
  };
  double low = 0, high = 0;
  for (const Pause& pause : pauses)
    high = std::max(high, (fit_for(pause).*line).at(pause.bytes) * fit_for(pause).scatter.back().ratio);
  while (high - low > std::max(1.0, high / 1e4)) {
    const double middle = (low + high) / 2;
    (all_stay_within(middle) >= probability ? high : low) = middle;
  }
  return high;
}

TimeEstimate PauseModel::worst(std::span<const Pause> pauses) const {
  const auto extremes = [&](double probability) {
    return std::minmax({worst_quantile(pauses, &Fit::flattest, probability),
                        worst_quantile(pauses, &Fit::expected, probability),
                        worst_quantile(pauses, &Fit::steepest, probability)});
  };
  return estimate(worst_quantile(pauses, &Fit::expected, 0.5), extremes(0.05).first, extremes(0.95).second);
}

}  // namespace heapreel
