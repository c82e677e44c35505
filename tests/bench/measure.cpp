#include "tests/bench/measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "tests/support/scratch_folder.h"

namespace heapreel::test {

namespace {

Timed run_timed(const Words& command, const std::string& folder, bool (*has_failed)(const RunResult&)) {
  // Linux starts a child's peak memory at its parent's, so the parent must be a small program.
  const ScratchFolder scratch;
  const Words measured =
      Words{"time", "--quiet", "--format=%M %U %S", "--output", scratch / "peak"} + command;
  const auto start = std::chrono::steady_clock::now();
  Timed result{run(measured, {.folder = folder})};
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (has_failed(result)) {
    throw std::runtime_error(fmt::format("{} failed: {}{}", fmt::join(command, " "), result.out, result.err));
  }
  double system_seconds = 0;
  std::istringstream(read_file(scratch / "peak")) >> result.peak_bytes >> result.processor_seconds >>
      system_seconds;
  result.peak_bytes <<= 10;
  result.processor_seconds += system_seconds;
  return result;
}

}  // namespace

Timed timed(const Words& command, const std::string& folder) {
  return run_timed(command, folder, [](const RunResult& result) {
    return result.status != 0 || result.err.find("recording") != std::string::npos;
  });
}

Timed heapreel(const Words& arguments, const std::string& cache) {
  const ScratchFolder empty;
  const std::string setting = "XDG_CACHE_HOME=" + (cache.empty() ? std::string(empty.path()) : cache);
  return run_timed(Words{"env", setting, HEAPREEL_PROGRAM} + arguments, "",
                   [](const RunResult& result) { return result.status != 0; });
}

double objects_at_end(const std::string& trace) {
  const std::string json = heapreel({"heap", trace, "--format", "json", "--no-cache"}).out;
  return std::stod(json.substr(json.find("\"objects\":") + 10));
}

int rounds() {
  const char* chosen = std::getenv("HEAPREEL_BENCH_ROUNDS");
  return chosen == nullptr ? 5 : std::stoi(chosen);
}

double Series::median() const {
  std::vector<double> sorted = values_;
  std::ranges::sort(sorted);
  return (sorted.at((sorted.size() - 1) / 2) + sorted.at(sorted.size() / 2)) / 2;
}

double Series::geometric_mean() const {
  double logarithms = 0;
  for (const double value : values_) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values_.size()));
}

std::string Series::as_overhead() const {
  const auto [low, high] = std::ranges::minmax(values_);
  return fmt::format("{:+.0f}% ({:+.0f} to {:+.0f})", 100 * median() - 100, 100 * low - 100,
                     100 * high - 100);
}

std::string Series::as_mean_overhead() const {
  const double mean = geometric_mean();
  const auto count = static_cast<double>(values_.size());
  double squares = 0;
  for (const double value : values_) squares += std::pow(std::log(value / mean), 2);
  const double margin = std::exp(2 * std::sqrt(squares / (count - 1) / count));
  return fmt::format("{:+.1f}% ({:+.1f} to {:+.1f})", 100 * mean - 100, 100 * mean / margin - 100,
                     100 * mean * margin - 100);
}

std::string Series::with_extremes(int decimals) const {
  const auto [low, high] = std::ranges::minmax(values_);
  return fmt::format("{1:.{0}f} ({2:.{0}f} to {3:.{0}f})", decimals, median(), low, high);
}

Table::Table(const std::string& title, const Words& columns) : text_("\n### " + title + "\n\n") {
  add(columns);
  add(Words(columns.size(), "---"));
}

void Table::add(const Words& cells) { text_ += fmt::format("| {} |\n", fmt::join(cells, " | ")); }

void Table::print() const {
  fmt::print("{}", text_);
  std::fflush(stdout);
}

}  // namespace heapreel::test
