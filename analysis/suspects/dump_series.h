// The verdict on several heap dumps of one program. Dumps have no identity, so it rests on how large each
// holder is in each of them, and cannot tell whether an entry stayed or was replaced.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analysis/suspects/holder_tree.h"
#include "analysis/suspects/suspects.h"

namespace heapreel {

/// What is kept of a dump, so that only one is in memory at a time.
struct HolderSizes {
  double seconds = 0;  ///< When it was written, on any clock.
  Amount live;
  /// By holder and context, under names that are the same in every run.
  std::map<std::pair<std::string, std::string>, HolderSize> by_name;
};

HolderSizes measure_holders(const Snapshot& heap, const Structures& structures, double seconds);

/// A holder that is larger in the last dump than in the first.
struct GrowingHolder {
  Suspect suspect;             ///< As it is in the last dump.
  std::vector<Amount> series;  ///< What is charged to its holders, in each dump.
  double growth_bytes_per_s = 0;
};

struct OtherGrowth {
  std::string holder;
  NotALeak reason{};
  std::vector<Amount> series;
  std::string detail;  ///< For `bounded`, the bound.
};

struct SeriesReport {
  Verdict verdict = Verdict::inconclusive;
  std::string doubt;
  std::vector<Amount> live;  ///< In each dump.
  /// Those that grew in every step, the one that grew most first. With two dumps they are suspects, and with
  /// more they are findings.
  std::vector<GrowingHolder> growing;
  std::vector<OtherGrowth> ruled_out;  ///< The one that grew most first.
};

/// `earlier` is in order of time, and not empty. `values` are those of the last dump, written at `seconds`.
SeriesReport judge_series(std::vector<HolderSizes> earlier, double seconds, const Structures& structures,
                          const Values& values, const ValueSource& stacks);

}  // namespace heapreel
