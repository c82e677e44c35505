// Turns the ages at which objects died, or were last seen, into a survival curve.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/stats/lives.h"
#include "analysis/stats/stats.h"

namespace heapreel {

/// The end of the collection before this one, or 0.
std::uint64_t interval_start_ns(std::span<const CollectionInfo> collections, GcIndex collection);

/// Counts ages in collections. A trace's observations have a GcIndex too, but age nothing.
class Ages {
 public:
  explicit Ages(std::span<const CollectionInfo> collections);

  std::span<const CollectionInfo> collections() const { return collections_; }
  /// The collections from `first` up to, but not including, `end`.
  std::uint32_t between(GcIndex first, GcIndex end) const { return before_[raw(end)] - before_[raw(first)]; }
  /// The first at or after `index` that is no observation; the end of the trace if there is none.
  GcIndex collection_from(GcIndex index) const;

 private:
  std::span<const CollectionInfo> collections_;
  std::vector<std::uint32_t> before_;  ///< By GcIndex, with one more at the end.
};

/// The collections at which the object was seen live.
std::uint32_t age_reached(const Life& life, const Ages& ages);

class LifeTable {
 public:
  /// Counts objects as dead at their first collection, until `correct` says otherwise.
  void add_allocated(Amount amount, GcIndex birth, const Ages& ages);
  void remove_allocated(Amount amount, GcIndex birth, const Ages& ages);
  /// For an object that was added, and outlasted its first collection. `amount` is what it stands for.
  void correct(const Life& life, const Ages& ages, Amount amount);
  void merge(const LifeTable& other);

  std::vector<SurvivalStep> curve() const;
  Amount survived() const;
  Amount unfinished() const;

 private:
  struct Age {
    Amount died;
    Amount unfinished;  ///< Live when they were last seen.
    // Summed over `died`.
    long double shortest_ns = 0;
    long double longest_ns = 0;
  };

  std::map<std::uint32_t, Age> ages_;
};

}  // namespace heapreel
