// Objects by allocating stack and class, for flame graphs. Each class's total is exact; unless every
// allocation was recorded, its split by stack is estimated from the samples.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "analysis/classify/tally.h"
#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

struct StackGroup {
  std::optional<SiteId> site;
  std::string why_no_site;  ///< `(not sampled)`, `(before recording)` or the like.
  std::string class_name;
  Amount amount;
};

using Stacks = std::vector<StackGroup>;

/// Counts allocations as a replay passes them.
class AllocationStacks {
 public:
  /// `catalog` must outlive it.
  explicit AllocationStacks(const Catalog& catalog);

  /// At `before:N`: adds what was allocated since the previous collection.
  void add(Replay& replay);
  Stacks result() const;

 private:
  BoundChain chain_;
  Tally tally_;
};

/// All that was allocated up to `until`. Costs a replay, and the classes of all allocations.
Stacks allocation_stacks(Replay& replay, State until, const Progress& progress = {});

/// What the roots hold strongly. A heap without identity gives classes alone.
Stacks live_stacks(const Snapshot& heap);
/// The same for the objects that pass `filter`.
Stacks live_stacks(const Snapshot& heap, const ObjectFilter& filter);

/// Outermost first, as `Class.method`, and then the class of the objects.
std::vector<std::string> frame_names(const StackGroup& group, const Catalog& catalog);

/// One line a stack: its frames, joined by semicolons, then a space and its bytes or objects.
void write_folded(const Stacks& stacks, const Catalog& catalog, std::uint64_t Amount::*measure,
                  std::ostream& out);

}  // namespace heapreel
