// What the report works out for itself. page.test.js looks at the page.
#include "analysis/report/report.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "analysis/output/formats.h"
#include "analysis/report/heap_map.h"
#include "analysis/report/name_table.h"
#include "analysis/report/retained_tree.h"
#include "analysis/report/selection.h"
#include "tests/support/fake_run.h"
#include "tests/support/heap_builder.h"
#include "tests/support/jvms.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

using Lines = std::vector<std::string>;

/// `parent's type > field: type xN bytes`.
Lines tree_lines(const Snapshot& heap, std::size_t most_nodes) {
  const HeapGraph graph(heap);
  const Structures structures(heap.catalog());
  const OwnerTree owners(graph, structures);
  const std::vector<RetainedNode> tree =
      retained_tree(heap, Dominators(graph), HolderNames(Holders(owners)), most_nodes);
  Lines lines;
  for (const RetainedNode& node : std::span(tree).subspan(1)) {
    lines.push_back(tree[node.parent].type + " > " + node.field + ": " + node.type + " x" +
                    std::to_string(node.objects) + " " + std::to_string(node.retained_bytes));
  }
  return lines;
}

TEST(RetainedTree, MakesOneNodeOfALongList) {
  HeapBuilder heap;
  ObjectIndex list = no_object;
  for (int count = 0; count < 10'000; ++count)
    list = heap.object("Node", {{"next", list}, {"item", heap.bytes(8)}});
  heap.stack_root(heap.object("Queue", {{"head", list}}), "main");
  heap.bytes(1000);
  EXPECT_EQ(tree_lines(heap.build(), 100),
            (Lines{" > local variable of type Queue: Queue x1 480016", "Queue > head: Node x10000 480000",
                   "Node > item: byte[] x10000 240000"}));
}

TEST(RetainedTree, GivesWhatIsSharedToNeitherOwnerAndLeavesOutTheSmallest) {
  HeapBuilder heap;
  const ObjectIndex shared = heap.bytes(984);
  heap.stack_root(heap.object("Left", {{"shared", shared}, {"own", heap.bytes(200)}}), "main");
  heap.root(heap.object("Right", {{"shared", shared}}));
  const Lines all{" > Right.shared: byte[] x1 1000", " > local variable of type Left: Left x1 240",
                  "Left > own: byte[] x1 216", " > JNI global references: Right x1 16"};
  EXPECT_EQ(tree_lines(heap.build(), 100), all);
  EXPECT_EQ(tree_lines(heap.build(), 3), Lines(all.begin(), all.begin() + 2));
}

TEST(HeapMap, SharesAnObjectAmongItsCellsAndSkipsWhatIsInNoSpace) {
  HeapBuilder builder;
  const ObjectIndex live = builder.root(builder.bytes(6000 - 16));
  const ObjectIndex dead = builder.object("Dead");
  SnapshotData data = builder.data();
  data.addresses[live] = Address{0x10000};
  data.addresses[dead] = Address{0x40000};
  data.spaces = {{SpaceKind::old, Address{0x10000}, Address{0x10000 + 6000}, Address{0x13000}},
                 {SpaceKind::eden, Address{0x40000}, Address{0x40010}, Address{0x41000}}};
  EXPECT_EQ(cell_size_for(data.spaces, 4), 4096U);
  EXPECT_EQ(cell_size_for(data.spaces, 3), 8192U);

  const Snapshot heap(std::move(data));
  Lines cells;
  for (const MapCell& cell : heap_map(heap, reachability(HeapGraph(heap)), 4096)) {
    cells.push_back(std::to_string(cell.number) + " " + std::string(name_of(cell.kind)) + " " +
                    std::to_string(cell.reachable_bytes) + "+" + std::to_string(cell.other_bytes) + " " +
                    (cell.commonest == ClassId::none ? "-" : heap.catalog()[cell.commonest].name));
  }
  EXPECT_EQ(cells,
            (Lines{"16 old 4096+0 byte[]", "17 old 1904+0 byte[]", "18 old 0+0 -", "64 eden 0+16 Dead"}));
}

std::vector<GcIndex> indexes(std::initializer_list<std::uint32_t> numbers) {
  std::vector<GcIndex> all(numbers.size());
  std::ranges::transform(numbers, all.begin(), [](std::uint32_t number) { return GcIndex{number}; });
  return all;
}

/// For 101 collections of 100 objects each. Collection 7 has the longest pause, and 20 leaves the most.
class Selection : public testing::Test {
 protected:
  Selection() {
    collections_[7].pause_ns = 9;
    collections_[70].pause_ns = 5;
    ++used_bytes_[after(GcIndex{20}).ordinal()];
  }

  /// Each as `7` for the state after a collection, or `<7` for the one before it.
  std::string examined(const std::vector<GcIndex>& asked, std::size_t most_collections,
                       std::uint64_t objects) const {
    ExaminationPlan plan(collections_, used_bytes_, asked, most_collections, objects);
    std::string states;
    for (std::size_t ordinal = 0; ordinal < used_bytes_.size(); ++ordinal) {
      const State state = State::at_ordinal(ordinal);
      if (plan.includes(state, state.side == Side::after ? 100 : 0))
        states += (state.side == Side::before ? " <" : " ") + std::to_string(raw(state.collection));
    }
    return states + (plan.has_skipped() ? " ..." : "");
  }

  std::vector<CollectionInfo> collections_{101};
  std::vector<std::uint64_t> used_bytes_ = std::vector<std::uint64_t>(202, 3200);
};

TEST_F(Selection, KeepsTheNotableCollectionsAndSpreadsTheRest) {
  EXPECT_EQ(examined(indexes({8}), 6, 1'000'000), " <0 0 <7 7 <8 8 <20 20 <60 60 <100 100");
  EXPECT_EQ(choose_to_list(collections_, indexes({0, 100}), 2), indexes({0, 7, 70, 100}));
}

TEST_F(Selection, KeepsWithinItsBudgetExceptForWhatIsAskedFor) {
  EXPECT_EQ(examined({}, 24, 550), " 0 7 20 <100 100 ...");
  EXPECT_EQ(examined({}, 24, 1), " 100 ...");
  EXPECT_EQ(examined(indexes({8}), 24, 1), " <8 8 100 ...");
}

TEST(Names, AreNotCutWithinALetter) {
  EXPECT_EQ(shortened("aé", 3), "aé");
  EXPECT_EQ(shortened("aéb", 2), "a…");
}

std::vector<GcIndex> examined_in(const Record& data) {
  std::vector<GcIndex> examined;
  for (const Value& each : std::get<List>(std::ranges::find(data, "examined", &Member::key)->value))
    examined.push_back(static_cast<GcIndex>(std::get<std::uint64_t>(std::get<Record>(each).at(0).value)));
  return examined;
}

TEST(Report, LeavesCollectionsOutUntilItFitsButNotOneThatWasAskedFor) {
  const ScratchFolder folder;
  const RunResult java =
      run(jvms_with("Serial").at(0).command({agent_flag("output=" + folder / "run.reel"), "-Xmn4m", "-cp",
                                             CLASSES_FOLDER, "Hoarder", "worker", "40"}));
  ASSERT_EQ(java.status, 0) << java.err;
  Input input(folder / "run.reel");
  const Record whole = make_report(input, {.quick = true}).data;
  ASSERT_EQ(examined_in(whole).size(), input.recording().collections().size());

  const std::size_t limit = to_json(whole).size() * 2 / 3;
  const Record cut =
      make_report(input, {.collections = indexes({1}), .quick = true, .most_bytes = limit}).data;
  EXPECT_LE(to_json(cut).size(), limit);
  EXPECT_EQ(examined_in(cut).at(1), GcIndex{1});
  EXPECT_EQ(examined_in(cut).back(), examined_in(whole).back());
}

TEST(Report, ComesFromOneReplayAndSaysWhatALargeHeapLeavesOut) {
  FakeRun run(3);
  run.collect(30);
  run.finish();
  std::size_t steps = 0;
  Input input(run.path(), {.progress = [&](const std::string& /*work*/) -> Progress {
                return [&](std::size_t /*done*/, std::size_t /*total*/) { ++steps; };
              }});
  const Report small = make_report(input, {.objects_to_examine = 1});
  EXPECT_EQ(steps, 2 * input.recording().collections().size());
  EXPECT_LT(examined_in(small.data).size(), 24U);
  EXPECT_EQ(examined_in(small.data).back(), input.last_state().collection);
  EXPECT_EQ(std::ranges::count(small.caveats, CaveatKind::left_out, &Caveat::kind), 1);

  const Report whole = make_report(input);
  EXPECT_EQ(examined_in(whole.data).size(), 24U);
  EXPECT_EQ(std::ranges::count(whole.caveats, CaveatKind::left_out, &Caveat::kind), 0);
}

TEST(Report, IsTheSameWhereTheVerdictHasAReplayOfItsOwn) {
  FakeRun run(5);
  run.collect(20);
  run.finish();
  Input shared(run.path());
  Input apart(run.path());
  EXPECT_EQ(to_json(make_report(apart, {.largest_heap_for_one_replay = 0}).data),
            to_json(make_report(shared).data));
}

}  // namespace
}  // namespace heapreel::test
