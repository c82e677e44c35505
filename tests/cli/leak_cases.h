// The programs of datasets/cases, their known answers, and the ways in which the tests run them.
#pragma once

#include <string>
#include <vector>

#include "tests/cli/cli_fixture.h"

namespace heapreel::test {

/// A case as it is, one of its variations, or its repair.
struct LeakCase {
  std::string name;    ///< Its folder.
  std::string suffix;  ///< Empty, `_repaired`, or `_` and the variation's name.
  Json answer;         ///< Its expected.json, with what the variation or the repair changes.

  bool is_built() const;
  /// What follows `java`. Without `own_sizes`, the JVM chooses the sizes of the heap and its generations.
  Words arguments(bool own_sizes) const;
};

LeakCase leak_case(const std::string& name);

enum class Way {
  recorded,       ///< `record` with the case's own options, then `leaks`.
  no_final_gc,    ///< Likewise, with `--no-final-gc`.
  default_flags,  ///< `leaks -- java`, with the JVM's default sizes.
};

struct CaseRun {
  LeakCase leak_case;
  Jvm jvm;
  Way way = Way::recorded;

  /// The case's. If it needs cleared references, a concurrent collector is also made to run whole cycles.
  Words arguments() const;
  std::string name() const;
};

/// Each case and variation once and a few repairs, by turns on each collector and JDK, and a few cases with
/// default flags. If `tests_everything`: each of them on each collector that it allows, in each way.
std::vector<CaseRun> case_runs();

}  // namespace heapreel::test
