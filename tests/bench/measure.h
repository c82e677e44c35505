// Timing programs, and printing what was measured as Markdown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/jvms.h"
#include "tests/support/process.h"

namespace heapreel::test {

inline constexpr double mebibyte = 1 << 20;

struct Timed : RunResult {
  double seconds = 0;
  double processor_seconds = 0;
  std::uint64_t peak_bytes = 0;  ///< Resident.
};

/// From its start to its exit. Throws if it fails.
Timed timed(const Words& command, const std::string& folder = "");
/// The same for the program under test. Its disk cache is empty, unless `cache` names a folder.
Timed heapreel(const Words& arguments, const std::string& cache = "");
/// In a trace's last state.
double objects_at_end(const std::string& trace);

/// How often each measurement is repeated: HEAPREEL_BENCH_ROUNDS, or 5.
int rounds();

class Series {
 public:
  void add(double value) { values_.push_back(value); }
  double median() const;
  double geometric_mean() const;
  /// For ratios: `+8% (+5 to +12)`, the median and the extremes.
  std::string as_overhead() const;
  /// For ratios: their geometric mean, and two standard errors to each side of it.
  std::string as_mean_overhead() const;
  /// `4.2 (3.9 to 5.0)`.
  std::string with_extremes(int decimals) const;

 private:
  std::vector<double> values_;
};

class Table {
 public:
  Table(const std::string& title, const Words& columns);
  void add(const Words& cells);
  void print() const;

 private:
  std::string text_;
};

void measure_workloads();
void measure_pauses();
void measure_service();
void measure_concurrent();
void measure_virtual_threads();
void measure_scale();
void measure_dump();
void measure_first_use();
void measure_second_use();
void measure_idle();
void measure_huge();

}  // namespace heapreel::test
