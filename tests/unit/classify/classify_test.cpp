#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "analysis/classify/census.h"
#include "analysis/classify/class_pattern.h"
#include "analysis/classify/estimate.h"
#include "analysis/diff/diff.h"
#include "tests/support/heap_builder.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

using Counts = std::map<Labels, std::uint64_t>;

Counts counts(const Snapshot& heap, const std::vector<std::string>& keys, Scope scope = Scope::everything) {
  Counts found;
  for (const Group& group : take_census(heap, chain_of(keys), scope).groups)
    found[group.key] = group.amount.objects;
  return found;
}

SnapshotData recorded(const HeapBuilder& heap) {
  SnapshotData data = heap.data();
  data.has_identity = true;
  data.state = after(GcIndex{5});
  return data;
}

TEST(Census, ChainsClassifiers) {
  HeapBuilder heap;
  heap.root(heap.array({heap.object("app.Node"), heap.bytes(3), heap.bytes(3)}));
  heap.object("Loose");
  EXPECT_EQ(counts(heap.build(), {"Package", "kind", "length"}),
            (Counts{{{"app", "instance", "(not an array)"}, 1},
                    {{"(default)", "instance", "(not an array)"}, 1},
                    {{"(primitive)", "array", "3"}, 2},
                    {{"java.lang", "array", "3"}, 1}}));
  EXPECT_FALSE(counts(heap.build(), {"class"}, Scope::reachable).contains({"Loose"}));
  EXPECT_THROW(chain_of({"colour"}), UsageError);
  EXPECT_THROW(chain_of({"class", "CLASS"}), UsageError);
  SnapshotData dump = heap.data();
  dump.has_identity = false;
  EXPECT_THROW(counts(Snapshot(std::move(dump)), {"age"}), UsageError);
}

TEST(Census, KeepsReachableUnreachableAndFillersApart) {
  HeapBuilder heap;
  heap.root(heap.reference(Strength::weak, heap.bytes(16)));
  heap.stack_root(heap.bytes(32), "main", false);
  heap.bytes(48);
  SnapshotData data = heap.data();
  data.fillers = {{Address{8}, Address{48}}};
  const Census census = take_census(Snapshot(std::move(data)), chain_of({"class"}));
  EXPECT_EQ(census.reachable.objects, 2);
  EXPECT_EQ(census.possibly_reachable, (Amount{1, 48}));
  EXPECT_EQ(census.unreachable, (Amount{2, 96}));
  EXPECT_EQ(census.weakly_reachable, (Amount{1, 32}));
  EXPECT_EQ(census.filler_bytes, 40);
  EXPECT_EQ(census.total, census.reachable + census.unreachable);
}

TEST(Census, GivesNoAgeToWhatWasNotSeenToBeBorn) {
  HeapBuilder heap;
  for (int count = 0; count < 4; ++count) heap.object("A");
  SnapshotData data = recorded(heap);
  data.origins.begin(ObjectId{2}, {GcIndex{1}, Arrival::allocated});
  data.origins.begin(ObjectId{3}, {GcIndex{3}, Arrival::unidentified});
  data.origins.begin(ObjectId{4}, {GcIndex{5}, Arrival::allocated});
  EXPECT_EQ(counts(Snapshot(std::move(data)), {"age"}),
            (Counts{{{"(before recording)"}, 1}, {{"5"}, 1}, {{"(unidentified)"}, 1}, {{"1"}, 1}}));
}

TEST(Census, SharesAClassOutAmongItsSamplesAndNoFurther) {
  HeapBuilder heap;
  for (int count = 0; count < 110; ++count) heap.object(count < 100 ? "Sampled" : "Missed");
  SnapshotData data = recorded(heap);
  Catalog catalog = *data.catalog;
  catalog.threads = {{"one"}, {"two"}};
  data.catalog = std::make_shared<Catalog>(catalog);
  data.origins.begin(ObjectId{1}, {GcIndex{0}, Arrival::allocated});
  data.samples = {
      {0, {}, ThreadId{0}, 25}, {1, {}, ThreadId{1}, 25}, {2, {}, ThreadId{1}, 25}, {3, {}, ThreadId{1}, 25}};
  EXPECT_EQ(counts(Snapshot(std::move(data)), {"thread", "class"}),
            (Counts{{{"one", "Sampled"}, 25}, {{"two", "Sampled"}, 75}, {{"(not sampled)", "Missed"}, 10}}));
}

TEST(Estimate, AlwaysAddsUpToTheExactAmount) {
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    std::vector<SampleTotals> sources(random() % 5);
    const std::uint64_t others = random() % 1000;
    Amount exact{others, others * (16 + random() % 48)};
    for (SampleTotals& entry : sources) {
      entry.add(16 + random() % 48, 1 + static_cast<double>(random() % 300));
      exact += entry.sampled;
    }
    const std::vector<Amount> shares = split_by_samples(exact, sources);
    EXPECT_EQ(std::accumulate(shares.begin(), shares.end(), Amount{}), exact);
    for (const Amount& share : shares) EXPECT_LE(share.bytes, exact.bytes);
  }
}

TEST(ClassPattern, TakesEverySpelling) {
  for (const char* text : {"java.util.HashMap$Node", "java/util/HashMap$Node", "java.util.HashMap.Node",
                           "Ljava/util/HashMap$Node;", " *Map$N* "}) {
    EXPECT_TRUE(ClassPattern(text).matches("java.util.HashMap$Node")) << text;
    EXPECT_FALSE(ClassPattern(text).matches("java.util.HashMap")) << text;
  }
  EXPECT_TRUE(ClassPattern("[[B").matches("byte[][]"));
  EXPECT_TRUE(ClassPattern("[Ljava.lang.String;").matches("java.lang.String[]"));
  EXPECT_FALSE(ClassPattern("B").matches("byte"));
}

TEST(ClassPattern, TriesShortNamesOnlyIfNoFullNameFits) {
  const Catalog catalog{.classes = {{"Node"}, {"app.Node"}, {"app.Tree$Leaf"}}};
  EXPECT_EQ(ClassPattern("Node").select(catalog), (std::vector<std::uint8_t>{1, 0, 0}));
  EXPECT_EQ(ClassPattern("Leaf").select(catalog), (std::vector<std::uint8_t>{0, 0, 1}));
}

TEST(Diff, GoesByIdAndCountsLosingTheRootsAsDeathWhenAskedTo) {
  HeapBuilder heap;
  const ObjectIndex replaced = heap.object("Item"), dropped = heap.object("Item");
  const ObjectIndex list = heap.root(heap.array({replaced, dropped}));
  const Snapshot earlier(recorded(heap));
  heap.set_id(replaced, 99);
  heap.set_element(list, 1, no_object);
  const Snapshot later(recorded(heap));

  const Fates all = diff_snapshots(earlier, later, chain_of({"class"})).total;
  EXPECT_EQ(std::tuple(all.born.objects, all.died.objects, all.survived.objects), std::tuple(1, 1, 2));
  const Fates held = diff_snapshots(earlier, later, chain_of({"class"}), Scope::reachable).total;
  EXPECT_EQ(std::tuple(held.born.objects, held.died.objects, held.survived.objects), std::tuple(1, 2, 1));
}

}  // namespace
}  // namespace heapreel::test
