#include "analysis/graph/dominators.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <boost/graph/dominator_tree.hpp>
#include <boost/graph/strong_components.hpp>
#include <random>

#include "analysis/graph/boost_graph.h"
#include "analysis/graph/owners.h"
#include "analysis/graph/retained.h"
#include "tests/support/heap_builder.h"

namespace heapreel::test {
namespace {

Snapshot random_heap(std::mt19937& random) {
  HeapBuilder heap;
  const ObjectIndex count = 2 + random() % 40;
  const std::uint32_t slots = 2 + random() % 3;
  for (ObjectIndex object = 0; object < count; ++object) {
    std::vector<ObjectIndex> targets(random() % (slots + 1));
    for (ObjectIndex& each : targets) each = random() % 3 == 0 ? (object + 1) % count : random() % count;
    if (random() % 10 == 0) {
      heap.reference(Strength::weak, random() % count);
    } else {
      heap.array(targets);
    }
  }
  for (std::uint32_t roots = 1 + random() % 2; roots > 0; --roots) heap.root(random() % count);
  return heap.build();
}

std::vector<bool> held_without(const HeapGraph& graph, const std::vector<ObjectIndex>& removed) {
  std::vector<bool> held(graph.size());
  const std::function<void(ObjectIndex)> visit = [&](ObjectIndex object) {
    if (held[object] || std::ranges::count(removed, object) > 0) return;
    held[object] = true;
    graph.for_each_strong_target(object, visit);
  };
  for (const Root& root : graph.roots()) visit(root.object);
  return held;
}

Amount lost_without(const HeapGraph& graph, const std::vector<ObjectIndex>& removed) {
  const std::vector<bool> before = held_without(graph, {});
  const std::vector<bool> after = held_without(graph, removed);
  Amount lost;
  for (ObjectIndex object = 0; object < graph.size(); ++object) {
    if (before[object] && !after[object]) lost += {1, graph.snapshot().bytes(object)};
  }
  return lost;
}

std::vector<std::size_t> boosts_dominators(const HeapGraph& graph) {
  const LivenessGraph live = liveness_graph(graph);
  const std::size_t none = boost::graph_traits<LivenessGraph>::null_vertex();
  std::vector<std::size_t> numbers(num_vertices(live), std::numeric_limits<std::size_t>::max());
  std::vector<std::size_t> parents(numbers.size(), none);
  std::vector<std::size_t> by_number = parents;
  std::vector<std::size_t> dominators = parents;
  const auto index = get(boost::vertex_index, live);
  const auto map = [&](auto& values) { return boost::make_iterator_property_map(values.begin(), index); };
  boost::lengauer_tarjan_dominator_tree(live, graph.size(), index, map(numbers), map(parents), by_number,
                                        map(dominators));
  return dominators;
}

std::vector<std::string> lines_of(const Ownership& ownership) {
  std::vector<std::string> lines;
  for (const Owner& owner : ownership.owners) {
    std::string line =
        fmt::format("{} {} {} {}", owner.holder, owner.by_way_of, owner.objects, to_string(owner.path));
    for (const Step& step : owner.path.steps) line += fmt::format(" {}", raw(step.id));
    lines.push_back(line);
  }
  return lines;
}

TEST(Owners, AreTheSameWithAnIndexAsWithout) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    HeapBuilder builder;
    const ObjectIndex count = 2 + random() % 30;
    for (ObjectIndex object = 0; object < count; ++object)
      builder.object(fmt::format("Type{}", random() % 4));
    for (ObjectIndex edge = 0; edge < 2 * count; ++edge) {
      const ObjectIndex target = random() % count;
      builder.set(random() % count, fmt::format("field{}", random() % 3),
                  random() % 8 == 0 ? builder.reference(Strength::weak, target) : target);
    }
    const ObjectIndex key = builder.object("java.lang.ThreadLocal");
    builder.set(random() % count, "local", key);
    const ObjectIndex entry =
        builder.reference(Strength::weak, key, "java.lang.ThreadLocal$ThreadLocalMap$Entry");
    builder.set(entry, "value", random() % count);
    builder.set(random() % count, "entry", entry);
    builder.set_static("App", "first", random() % count);
    builder.stack_root(random() % count, "main");
    const Snapshot heap = builder.build();
    const HeapGraph graph(heap);
    const Structures structures(heap.catalog());
    const OwnerTree whole(graph, structures);
    const OwnerIndex index(whole);

    for (ObjectIndex object = 0; object < count; ++object) {
      const std::vector asked{object};
      const Ownership plain = owners_of(graph, structures, asked);
      const Ownership quick = owners_of(graph, structures, asked, reachability(graph), &index);
      ASSERT_EQ(lines_of(quick), lines_of(plain)) << "round " << round << ", object " << object;
      EXPECT_EQ(quick.unreachable, plain.unreachable);
      EXPECT_EQ(quick.nested, plain.nested);
    }
  }
}

TEST(Dominators, EqualBruteForceAndBoostOnRandomGraphs) {
  std::mt19937 random(5);
  for (int round = 0; round < 1000; ++round) {
    const Snapshot heap = random_heap(random);
    const HeapGraph graph(heap);
    const Dominators dominators(graph);
    const std::vector<std::size_t> expected = boosts_dominators(graph);
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      ASSERT_EQ(dominators.retained(object), lost_without(graph, {object})) << round;
      ASSERT_EQ(dominators.immediate(object), expected[object] < heap.size() ? expected[object] : no_object)
          << round;
    }
  }
}

TEST(Dominators, ListTheLargestFirst) {
  HeapBuilder heap;
  const ObjectIndex small = heap.bytes(10);
  const ObjectIndex large = heap.bytes(1000);
  const ObjectIndex both = heap.root(heap.array({small, large}));
  heap.bytes(5000);
  const Snapshot snapshot = heap.build();
  const Dominators dominators{HeapGraph(snapshot)};

  EXPECT_EQ(dominators.largest(2), (std::vector{both, large}));
  EXPECT_EQ(dominators.largest(9, both), (std::vector{large, small}));
  EXPECT_EQ(dominators.largest(9, no_object), std::vector{both});
  EXPECT_EQ(dominators.total(), (Amount{3, 32 + 1016 + 24}));
}

TEST(RetainedByGroups, EqualsBruteForceOnRandomGraphs) {
  std::mt19937 random(6);
  for (int round = 0; round < 500; ++round) {
    const Snapshot heap = random_heap(random);
    const HeapGraph graph(heap);
    std::vector<std::vector<ObjectIndex>> groups(8);
    for (int i = 0; i < 20; ++i) groups[random() % groups.size()].push_back(random() % heap.size());
    const std::vector<Amount> retained = retained_by_groups(graph, groups);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      ASSERT_EQ(retained[group], lost_without(graph, groups[group])) << round;
    }
  }
}

TEST(BoostGraph, FindsASnapshotsCycles) {
  BOOST_CONCEPT_ASSERT((boost::IncidenceGraphConcept<Snapshot>));
  BOOST_CONCEPT_ASSERT((boost::VertexListGraphConcept<Snapshot>));
  HeapBuilder heap;
  heap.array({no_object, 1});
  heap.array({0, no_object, 2});
  heap.array({});
  const Snapshot snapshot = heap.build();
  std::vector<int> components(snapshot.size());

  EXPECT_EQ(boost::strong_components(snapshot, components.data()), 2);
  EXPECT_EQ(components[0], components[1]);
  EXPECT_EQ(out_degree(1, snapshot), 2);
}

/// A list of nodes, doubly linked, whose head holds both ends and whose items are all one object.
Snapshot linked_list(ObjectIndex nodes) {
  HeapBuilder heap;
  heap.declare("java.util.AbstractSequentialList");
  heap.declare("java.util.LinkedList", {"first", "last"}, "java.util.AbstractSequentialList");
  const ClassId node = heap.declare("java.util.LinkedList$Node", {"item", "next", "prev"});
  const ObjectIndex item = heap.object("Item");
  const ObjectIndex first = 2;
  heap.root(heap.object("java.util.LinkedList", {{"first", first}, {"last", first + nodes - 1}}));
  SnapshotData data = heap.data();
  const std::size_t slots = data.slots.size();
  data.addresses.resize(first + nodes);
  data.ids.resize(first + nodes);
  data.classes.resize(first + nodes, node);
  data.lengths.resize(first + nodes, 0);
  data.first_slot.resize(first + nodes + 1);
  data.slots.resize(slots + std::size_t{3} * nodes);
  ObjectIndex* slot = &data.slots[slots];
  for (ObjectIndex object = first; object < first + nodes; ++object) {
    data.addresses[object] = Address{0x100000 + std::uint64_t{24} * object};
    data.ids[object] = ObjectId{object + 1};
    *slot++ = item;
    *slot++ = object + 1 < first + nodes ? object + 1 : no_object;
    *slot++ = object > first ? object - 1 : no_object;
    data.first_slot[object + 1] = slots + 3 * (object - first + 1);
  }
  return Snapshot(std::move(data));
}

#ifdef __SANITIZE_ADDRESS__
constexpr ObjectIndex longest_list = 100'000;  // A sanitized build looks for faults, not for scale.
#else
constexpr ObjectIndex longest_list = 10'000'000;
#endif

// Quadratic work or recursion would not get through these.
TEST(AtScale, AListOfTenMillionNodes) {
  constexpr ObjectIndex nodes = longest_list;
  const Snapshot heap = linked_list(nodes);
  const HeapGraph graph(heap);
  const Dominators dominators(graph);

  EXPECT_EQ(dominators.retained(1).objects, nodes + 2);
  EXPECT_EQ(dominators.immediate(nodes / 2), 1);
  EXPECT_EQ(dominators.immediate(0), 1);
  const std::vector<std::vector<ObjectIndex>> ends{{2, nodes + 1}};
  EXPECT_EQ(retained_by_groups(graph, ends)[0].objects, nodes + 1);
}

TEST(AtScale, ASearchReportsItsProgressAndStopsIfThatThrows) {
  const Snapshot heap = linked_list(1'000'000);
  const HeapGraph graph(heap);
  const Structures structures(heap.catalog());
  const std::vector<std::function<void(const Progress&)>> searches{
      [&](const Progress& progress) { const Dominators dominators(graph, progress); },
      [&](const Progress& progress) { const OwnerTree tree(graph, structures, {.progress = progress}); }};

  for (const auto& search : searches) {
    std::vector<double> shares;
    search([&](double done, double total) { shares.push_back(done / total); });
    ASSERT_GE(shares.size(), 3);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_LE(shares.back(), 1);
    EXPECT_THROW(search([](std::size_t, std::size_t) { throw std::range_error("stop"); }), std::range_error);
  }
}

TEST(AtScale, AnObjectWithAMillionReferrers) {
  const Snapshot heap = linked_list(1'000'000);
  const HeapGraph graph(heap);
  const Structures structures(heap.catalog());

  for (const ObjectIndex object : {0, 500'000}) {
    const Ownership ownership = owners_of(graph, structures, std::vector{object});
    ASSERT_EQ(ownership.owners.size(), 1);
    EXPECT_EQ(to_string(ownership.owners[0].path),
              "JNI global reference (LinkedList) > " + heap.class_of(object).name);
  }
}

}  // namespace
}  // namespace heapreel::test
