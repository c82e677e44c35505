// Survival and lifetimes for each group of a chain of classifiers.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/classify/tally.h"
#include "analysis/stats/stats.h"

namespace heapreel {

/// With a classifier that needs a sample, every amount is an estimate from the samples' weights.
struct GroupLives {
  Labels key;
  Amount allocated;
  Amount survived;            ///< Live at its first collection.
  Amount promoted;            ///< Whether live or dead by then.
  Amount live_at_end;         ///< Not seen to die.
  std::uint64_t samples = 0;  ///< That the estimates rest on.
  std::vector<SurvivalStep> survival;
};

struct GroupedLives {
  std::vector<GroupLives> groups;  ///< Most bytes first.
  Amount allocated;                ///< Exact.
  Amount unidentified;
};

/// An object is classified as it was allocated, with two exceptions. Its `age` is the one that it reached.
/// A classifier that needs a snapshot sees it after its first collection, which costs a search of the heap
/// each time; if it is gone by then, it is `(temporary)`. `classes` is as in StatsOptions.
GroupedLives lives_by(Replay& replay, const Chain& chain, const std::vector<std::uint8_t>& classes = {},
                      const Progress& progress = {});

}  // namespace heapreel
