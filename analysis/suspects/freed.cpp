#include <tbb/combinable.h>

#include "analysis/graph/marker.h"
#include "analysis/graph/retained.h"
#include "analysis/suspects/piles.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

/// A suspect is often most of the heap. Searching what is left without it is then far quicker than trial
/// deletion, which pays only for many small groups.
constexpr std::size_t most_searches = 10;

enum class Mark : std::uint8_t { unseen, released, held };

Amount freed_by(const OwnerTree& tree, const std::vector<ObjectIndex>& released) {
  const HeapGraph& graph = tree.graph();
  std::vector<Mark> marks(graph.size());
  for (const ObjectIndex object : released) marks[object] = Mark::released;
  std::vector<ObjectIndex> roots;
  for (const Root& root : graph.roots()) roots.push_back(root.object);
  // The tree also counts what waits in the finalizer's queue as strongly held.
  Marker(graph, marks, Mark::unseen, Mark::held, [&](const Edge& edge) {
    return edge.strength == Strength::strong || (tree.holds_strongly(edge.target) && tree.contains(edge));
  }).mark_from(roots);

  tbb::combinable<Amount> freed;
  for_ranges_in_parallel(graph.size(), [&](std::size_t first, std::size_t last) {
    Amount sum;
    for (auto object = static_cast<ObjectIndex>(first); object < last; ++object) {
      if (marks[object] != Mark::held && tree.holds_strongly(object))
        sum += {1, graph.snapshot().bytes(object)};
    }
    freed.local() += sum;
  });
  return freed.combine(std::plus());
}

}  // namespace

std::vector<Amount> freed_by_groups(const OwnerTree& tree, std::span<const std::vector<ObjectIndex>> groups) {
  if (groups.size() > most_searches) return retained_by_groups(tree.graph(), groups);
  std::vector<Amount> freed;
  for (const std::vector<ObjectIndex>& group : groups) freed.push_back(freed_by(tree, group));
  return freed;
}

}  // namespace heapreel
