// The verdict on states that come one by one from anywhere. What died is found the plain way, by searching
// each state whole and comparing it with the one before.
#include <algorithm>
#include <memory>
#include <unordered_map>

#include "analysis/leaks/verdict.h"

namespace heapreel {
namespace {

struct SearchedState {
  SearchedState(Snapshot heap, const Structures& structures)
      : snapshot(std::move(heap)), graph(snapshot), tree(graph, structures, leak_tree_options()) {
    for (const ObjectIndex object : tree.order()) {
      if (takes_room(tree.strength(object))) live.emplace(snapshot.id(object), object);
    }
    for (const Root& root : tree.roots()) {
      if (root.kind == RootKind::thread) running.emplace(snapshot.id(root.object), root.object);
    }
  }

  std::uint32_t references(ObjectIndex object) const {
    return snapshot.slots(object).size() - std::ranges::count(snapshot.slots(object), no_object);
  }

  Snapshot snapshot;
  HeapGraph graph;
  OwnerTree tree;
  std::unordered_map<ObjectId, ObjectIndex> live;
  std::unordered_map<ObjectId, ObjectIndex> running;  ///< The threads.
};

void report_changes(const SearchedState& was, GcIndex then, const SearchedState& is, GcIndex now,
                    Departures& departures) {
  const Snapshot& heap = was.snapshot;
  for (const auto& [id, thread] : was.running) {
    if (!is.running.contains(id))
      departures.thread_ended(
          {id, heap.class_id(thread), heap.bytes(thread), 0, then, {.root = RootKind::thread}});
  }
  for (const ObjectIndex object : was.tree.order()) {
    if (!takes_room(was.tree.strength(object))) continue;
    if (const auto later = is.live.find(heap.id(object)); later != is.live.end()) {
      const std::int64_t gained = std::int64_t{is.references(later->second)} - was.references(object);
      if (heap.class_of(object).is_array() && gained != 0)
        departures.array_changed(heap.id(object), now, gained);
      continue;
    }
    const ObjectIndex parent = was.tree.parent(object);
    const Referrer referrer =
        parent == no_object ? Referrer{.root = was.tree.root_at(object).kind}
                            : Referrer{heap.id(parent), heap.class_id(parent), was.tree.edge_to(object).slot};
    departures.died({heap.id(object), heap.class_id(object), heap.bytes(object), was.references(object), then,
                     referrer, 0, true});
  }
}

}  // namespace

LeakReport find_leaks(const Timeline& timeline, const Structures& structures, const Progress& progress,
                      const LeakOptions& options) {
  const auto seconds = [](const Moment& moment) { return static_cast<double>(moment.time_ns) / 1e9; };
  if (timeline.moments.empty()) return {.doubt = "there are no states"};
  std::span<const Moment> moments = timeline.moments;
  const auto gap =
      std::find_if(moments.rbegin(), moments.rend(), [](const Moment& each) { return each.follows_gap; });
  if (gap != moments.rend()) moments = moments.last(gap - moments.rbegin() + 1);
  RunFacts facts{.capacity = {.heap_bytes = static_cast<double>(timeline.max_heap_bytes)},
                 .follows_gap = moments.size() < timeline.moments.size(),
                 .sites_by_class = timeline.sites_by_class};

  if (timeline.ends_short_of_memory) facts.out_of_memory = {Resource::heap, moments.back().time_ns, "", true};

  std::unique_ptr<SearchedState> state;
  std::optional<RunClock> clock;
  std::optional<Departures> departures;
  std::optional<Judgement> before_exit;
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const Moment& moment = moments[index];
    auto next = std::make_unique<SearchedState>(timeline.load(moment.collection), structures);
    ObjectId limit = clock ? clock->points().back().id_limit : ObjectId{1};
    for (const ObjectId id : next->snapshot.data().ids) limit = std::max(limit, ObjectId{raw(id) + 1});
    if (state) {
      report_changes(*state, moments[index - 1].collection, *next, moment.collection, *departures);
    } else {
      clock.emplace(seconds(moment), seconds(moments.back()) - seconds(moment), limit);
      departures.emplace(*clock, structures, next->snapshot.catalog());
    }
    state = std::move(next);
    departures->use_catalog(state->snapshot.catalog());
    clock->add_state(moment.collection, seconds(moment),
                     static_cast<double>(moment.allocated_bytes - moments[0].allocated_bytes),
                     clock->points().back().id_limit, limit);
    if (timeline.ends_with_program && index + 2 == moments.size())
      before_exit = judge(state->tree, *clock, *departures, facts, options);
    if (progress) progress(index + 1, moments.size());
  }
  return judge(state->tree, *clock, std::move(*departures), facts, options, before_exit).report;
}

}  // namespace heapreel
