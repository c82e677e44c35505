// A close look at a few collections: the heap on each side, and enough to compare any two.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/cohorts.h"
#include "analysis/query/loaded_state.h"
#include "analysis/report/heap_map.h"
#include "analysis/report/links.h"
#include "analysis/report/retained_tree.h"
#include "analysis/report/selection.h"
#include "rebuild/lifetime/observer.h"

namespace heapreel {

struct ExaminedState {
  std::uint64_t cell_bytes = 0;
  std::vector<MapCell> map;
  std::vector<RetainedNode> tree;
  std::vector<Group> weakly_held;  ///< By class, most bytes first; as is the garbage.
  std::vector<Group> garbage;
};

/// One size for both sides of a collection, so that their maps can be compared.
std::uint64_t cell_size_at(const Recording& recording, GcIndex collection);

/// There is no map where `cell_bytes` is 0, as for a dump.
ExaminedState examine_state(LoadedState& state, const HolderNames& holders, std::uint64_t cell_bytes);

struct Examination {
  GcIndex collection{};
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
  /// In order of time. If `links` is set, it gets those of the last state.
  std::vector<Examination> finish_with(LoadedState& last, std::vector<LinkTable>* links);

 private:
  void examine(LoadedState& state, std::vector<LinkTable>* links = nullptr);

  const Recording& recording_;
  const Structures& structures_;
  ExaminationPlan& plan_;
  std::vector<GcIndex> collections_;
  std::vector<Examination> examined_;
};

}  // namespace heapreel
