// Which of a long trace's collections a report lists, and which states it examines in full.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rebuild/heap/state.h"
#include "tracing/format/description.h"

namespace heapreel {

/// Examining a state costs as much as it has objects, so a report has a budget of objects. How many a state
/// has is known only once the replay gets there. The plan therefore estimates the later states from the bytes
/// that they use, and is made again at each state.
class ExaminationPlan {
 public:
  /// `used_bytes` is by the state's ordinal. The budget is `least_objects`, or more for a larger heap.
  ///
  /// The last state and both sides of the collections in `asked` are examined whatever they cost. Then come
  /// the first collection, the longest pause, the one that left the most in the heap, and always the middle
  /// of the widest gap, up to `most_collections`. What does not fit is skipped.
  ExaminationPlan(std::span<const CollectionInfo> collections, std::vector<std::uint64_t> used_bytes,
                  std::span<const GcIndex> asked, std::size_t most_collections, std::uint64_t least_objects);

  /// Call it once for each state, in order. Returns whether to examine it. If so for the state before a
  /// collection, then also for the state after it. `objects` is 0 where it is not known.
  bool includes(State state, std::uint64_t objects);
  /// Whether a state was skipped for its cost.
  bool has_skipped() const { return has_skipped_; }

 private:
  double objects_at(State state) const;
  bool fits(State state) const;

  std::vector<std::uint64_t> used_bytes_;
  std::uint64_t least_objects_;
  std::vector<State> wanted_;  ///< The most wanted first.
  std::size_t required_ = 0;   ///< The first so many of those.
  double objects_per_byte_ = 1.0 / 32;
  double spent_ = 0;
  bool took_previous_ = false;
  bool has_skipped_ = false;
};

/// Ascending: those examined, and the longest pause in each of `count` equal runs of collections.
std::vector<GcIndex> choose_to_list(std::span<const CollectionInfo> collections,
                                    std::span<const GcIndex> examined, std::size_t count);

}  // namespace heapreel
