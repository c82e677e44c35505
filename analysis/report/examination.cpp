#include "analysis/report/examination.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>

#include "analysis/classify/by_owner.h"
#include "analysis/classify/ranking.h"
#include "analysis/stats/succession.h"

namespace heapreel {
namespace {

constexpr std::uint64_t most_cells = 2048;
constexpr std::size_t most_nodes = 1000;

}  // namespace

std::uint64_t cell_size_at(const Recording& recording, GcIndex collection) {
  std::vector<Space> spaces = spaces_at(recording, before(collection));
  std::ranges::copy(spaces_at(recording, after(collection)), std::back_inserter(spaces));
  return cell_size_for(std::move(spaces), most_cells);
}

ExaminedState examine_state(LoadedState& state, const HolderNames& holders, std::uint64_t cell_bytes) {
  const Snapshot& heap = state.snapshot();
  const std::span<const Reach> reach = state.reach();
  const auto is_garbage = [&](ObjectIndex object) { return reach[object] == Reach::none; };
  const auto is_weakly_held = [&](ObjectIndex object) {
    return !is_strong(reach[object]) && !is_garbage(object);
  };
  ExaminedState found{cell_bytes};
  tbb::parallel_invoke([&] { found.tree = retained_tree(heap, state.dominators(), holders, most_nodes); },
                       [&] {
                         if (cell_bytes != 0) found.map = heap_map(heap, reach, cell_bytes);
                         found.garbage = largest_groups(heap, chain_of({"class"}), is_garbage);
                         found.weakly_held = largest_groups(heap, chain_of({"class"}), is_weakly_held);
                       });
  return found;
}

void Examiner::observe(Replay& replay) {
  const State state = replay.state();
  if (state.side == Side::before && recording_.collections()[raw(state.collection)].lacks_before) return;
  const bool is_last = state.ordinal() + 1 == 2 * recording_.collections().size();
  if (is_last || !plan_.includes(state, state.side == Side::after ? replay.totals().after.objects : 0))
    return;
  LoadedState loaded(std::make_shared<const Snapshot>(replay.snapshot()));
  examine(loaded);
}

std::vector<Examination> Examiner::finish_with(LoadedState& last, std::vector<LinkTable>* links) {
  examine(last, links);
  return std::move(examined_);
}

void Examiner::examine(LoadedState& state, std::vector<LinkTable>* links) {
  const Snapshot& heap = state.snapshot();
  const auto [collection, side] = heap.data().state.value_or(State{});
  if (collections_.empty() || collections_.back() != collection) {
    collections_.push_back(collection);
    examined_.push_back({collection});
  }
  Examination& result = examined_.back();

  // The best paths are freed before the dominators are computed, since each takes much memory.
  HolderNames holder_names;
  {
    const OwnerTree tree(state.graph(), structures_);
    Holders holders(tree);
    if (side == Side::after) {
      const Classifier by_holder = holder_groups(holders);
      const Classifier by_class = classifier_named("class").make({heap.catalog(), &heap});
      result.holders = count_cohorts(heap, state.reach(), collections_, by_holder);
      result.classes = count_cohorts(heap, state.reach(), collections_, by_class);
      if (links != nullptr) *links = link_tables(state, by_holder);
    }
    holder_names = HolderNames(holders);
  }
  (side == Side::after ? result.after : result.before.emplace()) =
      examine_state(state, holder_names, cell_size_at(recording_, collection));
}

}  // namespace heapreel
