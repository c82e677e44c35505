// A close look at a few collections: the heap on each side, and enough to compare any two.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/cohorts.h"
#include "analysis/query/loaded_state.h"
#include "analysis/report/heap_map.h"
#include "analysis/report/retained_tree.h"
#include "analysis/report/selection.h"
#include "rebuild/lifetime/observer.h"

namespace heapreel {

struct ExaminedState {
  std::vector<MapCell> map;
  std::vector<RetainedNode> tree;
  std::vector<Group> weakly_held;  ///< By class, most bytes first; as is the garbage.
  std::vector<Group> garbage;
};

struct Examination {
  GcIndex collection{};
  std::uint64_t cell_bytes = 0;
  std::optional<ExaminedState> before;
  ExaminedState after;
  CohortCensus classes;
  CohortCensus holders;
};

/// Examines the states of a plan as a replay passes them. Each costs a snapshot, its best paths and its
/// dominators. The last state is left to `finish_with`, when the replay and its observers have been freed.
class Examiner : public Observer {
 public:
  /// All three must outlive it.
  Examiner(const Recording& recording, const Structures& structures, ExaminationPlan& plan)
      : recording_(recording), structures_(structures), plan_(plan) {}

  void observe(Replay& replay) override;
  /// In order of time.
  std::vector<Examination> finish_with(LoadedState& last);

 private:
  void examine(LoadedState& state);

  const Recording& recording_;
  const Structures& structures_;
  ExaminationPlan& plan_;
  std::vector<GcIndex> collections_;
  std::vector<Examination> examined_;
};

}  // namespace heapreel
