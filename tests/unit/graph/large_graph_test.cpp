// Searches of a heap that is large enough to be shared between threads.
#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <random>

#include "analysis/graph/owners.h"
#include "analysis/graph/what_if.h"
#include "tests/support/heap_builder.h"

namespace heapreel::test {
namespace {

/// Three layers of objects under one array, with many ways to each.
Snapshot tangled_heap() {
  constexpr int width = 9000;
  std::mt19937 random(1);
  HeapBuilder heap;
  std::vector<ObjectIndex> below{heap.bytes(8)};
  for (const char* type : {"Leaf", "Twig", "Branch"}) {
    const auto any = [&] { return below[random() % below.size()]; };
    std::vector<ObjectIndex> layer;
    for (int count = 0; count < width; ++count) {
      const ObjectIndex held = count % 9 == 0 ? heap.reference(Strength::soft, any()) : any();
      layer.push_back(heap.object(type, {{"left", any()}, {"right", held}}));
    }
    below = layer;
  }
  heap.set_static("App", "all", heap.array(below));
  return heap.build();
}

class LargeGraph : public testing::Test {
 protected:
  template <typename Work>
  static auto on_threads(int threads, const Work& work) {
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute(work);
  }

  const Snapshot snapshot = tangled_heap();
  const HeapGraph graph{snapshot};
  const Structures structures{snapshot.catalog()};
};

TEST_F(LargeGraph, TheOwnerTreeAndItsHoldersAreTheSameOnAnyNumberOfThreads) {
  const auto describe = [&] {
    const OwnerTree tree(graph, structures);
    const Holders holders(tree);
    std::vector<std::tuple<ObjectIndex, ObjectIndex, Strength, HolderId>> rows;
    for (const ObjectIndex object : tree.order())
      rows.emplace_back(object, tree.parent(object), tree.strength(object), holders.of(object));
    return rows;
  };
  EXPECT_TRUE(on_threads(1, describe) == on_threads(8, describe));
}

TEST_F(LargeGraph, AnObjectsParentIsTheFirstThatRefersToItStrongly) {
  const OwnerTree tree = on_threads(8, [&] { return OwnerTree(graph, structures); });
  Holders holders(tree);
  const std::vector<Reach> reach = reachability(graph);
  std::vector<bool> seen(graph.size());
  for (const ObjectIndex object : tree.order()) {
    ASSERT_EQ(reach_through(tree.strength(object)), reach[object]);
    if (!tree.holds_strongly(object)) continue;
    graph.for_each_edge(object, [&](const Edge& edge) {
      if (edge.strength != Strength::strong || seen[edge.target]) return;
      seen[edge.target] = true;
      EXPECT_TRUE(tree.contains(edge));
      EXPECT_EQ(holders.of(edge.target), holders.through(edge));
    });
  }
  EXPECT_EQ(tree.order().size(), graph.size() - std::ranges::count(reach, Reach::none));
}

TEST_F(LargeGraph, WhatIfEqualsAPlainSearch) {
  const auto is_cut = [&](const Edge& edge) {
    return snapshot.class_of(edge.source).name == "Twig" &&
           snapshot.field(edge.source, edge.slot)->name == "left";
  };
  const std::vector<std::uint8_t> held = strongly_reachable(snapshot);
  const std::vector<std::uint8_t> left = strongly_reachable(graph, is_cut);
  const std::vector<std::uint8_t> left_softly = strongly_reachable(graph, is_cut, Strength::soft);
  Amount freed;
  Amount still_soft;
  for (ObjectIndex object = 0; object < graph.size(); ++object) {
    if (held[object] <= left[object]) continue;
    freed += {1, snapshot.bytes(object)};
    if (left_softly[object] != 0) still_soft += {1, snapshot.bytes(object)};
  }
  const WhatIf found = on_threads(8, [&] { return what_if(graph, structures, {"Twig.left"}); });
  EXPECT_GT(still_soft.objects, 0);
  EXPECT_EQ(found.freed, freed);
  EXPECT_EQ(found.still_soft, still_soft);
}

TEST_F(LargeGraph, WhatIfGivesTheSameWithWhatItKnowsFromEarlierQuestions) {
  const std::vector<Reach> reach = reachability(graph);
  FreedByField known;
  what_if(graph, structures, {"Twig.left"}, reach, known);
  ASSERT_EQ(known.size(), 1);
  const WhatIf second = what_if(graph, structures, {"Twig.right", "Twig.left"}, reach, known);
  const WhatIf fresh = what_if(graph, structures, {"Twig.right", "Twig.left"});
  EXPECT_EQ(second.freed, fresh.freed);
  EXPECT_NE(fresh.cuts[0].freed_alone, fresh.cuts[1].freed_alone);
  for (const std::size_t cut : {0, 1}) EXPECT_EQ(second.cuts[cut].freed_alone, fresh.cuts[cut].freed_alone);
}

TEST_F(LargeGraph, FindsEveryObjectByItsId) {
  for (ObjectIndex object = 0; object < snapshot.size(); ++object)
    ASSERT_EQ(snapshot.find(snapshot.id(object)), object);
  EXPECT_EQ(snapshot.find(ObjectId{snapshot.size() + 1}), no_object);
}

}  // namespace
}  // namespace heapreel::test
