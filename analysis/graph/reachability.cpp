#include "analysis/graph/reachability.h"

#include <tbb/concurrent_vector.h>

#include <array>

#include "analysis/graph/marker.h"

namespace heapreel {
namespace {

template <typename Follow>
std::vector<std::uint8_t> mark_from_roots(const HeapGraph& graph, Follow follow) {
  std::vector<ObjectIndex> seeds;
  for (const Root& root : graph.roots()) seeds.push_back(root.object);
  std::vector<std::uint8_t> marks(graph.size());
  Marker<std::uint8_t, Follow>(graph, marks, 0, 1, follow).mark_from(seeds);
  return marks;
}

}  // namespace

std::string_view name_of(Reach reach) {
  static constexpr std::array names{"strong", "possibly strong", "soft",       "weak",
                                    "final",  "phantom",         "unreachable"};
  return names.at(raw(reach));
}

std::vector<Reach> reachability(const HeapGraph& graph) {
  std::array<tbb::concurrent_vector<ObjectIndex>, raw(Reach::none)> seeds;
  for (const Root& root : graph.roots()) {
    seeds[raw(root.certain ? Reach::strong : Reach::possible)].push_back(root.object);
  }
  for (const Root& root : graph.snapshot().roots()) {
    // The VM clears its weak roots when it clears phantom references.
    if (is_weak(root.kind) && root.object != no_object) seeds[raw(Reach::phantom)].push_back(root.object);
  }
  std::vector<Reach> reach(graph.size(), Reach::none);
  for (std::uint8_t level = 0; level < raw(Reach::none); ++level) {
    const auto follow = [&](const Edge& edge) {
      const std::uint8_t needed = raw(reach_through(edge.strength));
      if (needed > level) seeds[needed].push_back(edge.target);
      return needed <= level;
    };
    Marker(graph, reach, Reach::none, Reach{level}, follow).mark_from(seeds[level]);
  }
  return reach;
}

std::vector<std::uint8_t> strongly_reachable(const Snapshot& snapshot) {
  return mark_from_roots(HeapGraph(snapshot),
                         [](const Edge& edge) { return edge.strength == Strength::strong; });
}

std::vector<std::uint8_t> strongly_reachable(const HeapGraph& graph,
                                             const std::function<bool(const Edge&)>& is_cut,
                                             Strength weakest) {
  return mark_from_roots(graph, [&](const Edge& edge) { return edge.strength <= weakest && !is_cut(edge); });
}

}  // namespace heapreel
