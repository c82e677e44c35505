#include "analysis/report/examination.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>

#include "analysis/classify/by_owner.h"
#include "analysis/stats/succession.h"

namespace heapreel {
namespace {

constexpr std::uint64_t most_cells = 2048;
constexpr std::size_t most_nodes = 1000;

std::vector<Group> classes_where(const Snapshot& heap, const ObjectFilter& filter) {
  std::vector<Group> groups;
  const BoundChain by_class({classifier_named("class")}, {heap.catalog(), &heap});
  for (const auto& [key, amount] : group_objects(by_class, filter)) groups.push_back({key, amount});
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.amount.bytes; });
  return groups;
}

/// One size for both sides, so that their maps can be compared.
std::uint64_t cell_size_at(const Recording& recording, GcIndex collection) {
  std::vector<Space> spaces = spaces_at(recording, before(collection));
  std::ranges::copy(spaces_at(recording, after(collection)), std::back_inserter(spaces));
  return cell_size_for(std::move(spaces), most_cells);
}

}  // namespace

void Examiner::observe(Replay& replay) {
  const State state = replay.state();
  if (state.side == Side::before && recording_.collections()[raw(state.collection)].lacks_before) return;
  const bool is_last = state.ordinal() + 1 == 2 * recording_.collections().size();
  if (is_last || !plan_.includes(state, state.side == Side::after ? replay.totals().after.objects : 0))
    return;
  LoadedState loaded(std::make_shared<const Snapshot>(replay.snapshot()));
  examine(loaded);
}

std::vector<Examination> Examiner::finish_with(LoadedState& last) {
  examine(last);
  return std::move(examined_);
}

void Examiner::examine(LoadedState& state) {
  const Snapshot& heap = state.snapshot();
  const auto [collection, side] = heap.data().state.value_or(State{});
  if (collections_.empty() || collections_.back() != collection) {
    collections_.push_back(collection);
    examined_.push_back({collection, cell_size_at(recording_, collection)});
  }
  Examination& result = examined_.back();
  const bool is_after = side == Side::after;
  ExaminedState& found = is_after ? result.after : result.before.emplace();
  const std::span<const Reach> reach = state.reach();

  // The best paths are freed before the dominators are computed, since each takes much memory.
  HolderNames holder_names;
  {
    const OwnerTree tree(state.graph(), structures_);
    Holders holders(tree);
    if (is_after) result.holders = count_cohorts(heap, reach, collections_, holder_groups(holders));
    holder_names = HolderNames(holders);
  }
  const auto is_garbage = [&](ObjectIndex object) { return reach[object] == Reach::none; };
  const auto is_weakly_held = [&](ObjectIndex object) {
    return !is_strong(reach[object]) && !is_garbage(object);
  };
  tbb::parallel_invoke(
      [&] { found.tree = retained_tree(heap, state.dominators(), holder_names, most_nodes); },
      [&] {
        found.map = heap_map(heap, reach, result.cell_bytes);
        found.garbage = classes_where(heap, is_garbage);
        found.weakly_held = classes_where(heap, is_weakly_held);
        if (!is_after) return;
        const Classifier by_class = classifier_named("class").make({heap.catalog(), &heap});
        result.classes = count_cohorts(heap, reach, collections_, by_class);
      });
}

}  // namespace heapreel
