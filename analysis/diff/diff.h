// What happened to the heap between two states, object by object. Runs on the TBB threads that the caller
// allows.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/classify/census.h"
#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// With Scope::reachable, a state holds only its reachable objects: to become unreachable is to die.
struct Fates {
  Amount born;       ///< In the later state alone. Classified as they are there.
  Amount died;       ///< In the earlier state alone. Classified as they were there.
  Amount survived;   ///< In both. Classified as they are in the later one.
  Amount temporary;  ///< Allocated in between, and in neither. Classified as they were allocated.
};

/// `later - earlier`, which may be negative.
constexpr std::int64_t change(std::uint64_t earlier, std::uint64_t later) {
  return static_cast<std::int64_t>(later - earlier);
}

struct DiffGroup {
  Labels key;
  Fates fates;
};

struct Diff {
  Fates total;
  /// The greatest growth or shrinkage in bytes first; then the greatest turnover.
  std::vector<DiffGroup> groups;
  /// The part of `total.born` that may be earlier objects, which then count as died or temporary too.
  Amount unidentified;
  /// Those between the two states. What came and went during a gap is not counted.
  std::vector<Gap> gaps;
};

/// Costs one replay up to `later`, and two snapshots. If the earlier state has more than
/// `most_objects_to_hold`, only its ids are held meanwhile, and a second replay brings it back. The
/// replay needs a `seek` afterwards. Throws UsageError if `later` comes before `earlier`.
Diff diff_states(Replay& replay, State earlier, State later, const Chain& chain,
                 Scope scope = Scope::everything, const Progress& progress = {},
                 ObjectIndex most_objects_to_hold = 4'000'000);

/// The same for two snapshots of one replay, but with no temporaries and no gaps: only the trace has those.
Diff diff_snapshots(const Snapshot& earlier, const Snapshot& later, const Chain& chain,
                    Scope scope = Scope::everything);

/// The objects of `heap` that `other` lacks, in order of address. Both are snapshots of one replay.
std::vector<ObjectIndex> objects_only_in(const Snapshot& heap, const Snapshot& other);

struct GroupChange {
  Labels key;
  Amount before;
  Amount after;
};

/// All that can be said of two heaps without identity, such as dumps: how each group's size differs. The
/// greatest change in bytes comes first.
std::vector<GroupChange> compare_groups(const Census& before, const Census& after);

}  // namespace heapreel
