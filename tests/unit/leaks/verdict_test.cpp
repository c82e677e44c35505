#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "analysis/leaks/leaks.h"

#include "tests/support/heap_builder.h"

namespace heapreel::test {
namespace {

constexpr int steps = 24;
constexpr int most_objects_in_an_item = 1000;

/// A made-up run. In each state, each static field of `App` holds a new array of the items numbered in a
/// range.
class Judging : public testing::Test {
 protected:
  struct Field {
    std::string name;
    std::function<std::pair<int, int>(int step)> items;
    std::uint32_t item_bytes = 100;
    Strength strength = Strength::strong;
    bool has_stale_copy = false;   ///< A stack word points at an array of all but the last item.
    bool is_on_stack = false;      ///< No field holds the array, only a stack word.
    int fixed_slots = 0;           ///< If set, the array has this length and is never replaced.
    bool has_large_items = false;  ///< Every seventh has 50 times the bytes.
    int cleared_items = 0;  ///< Halfway through the run, the collector clears the references to so many.
    int every = 1;          ///< It has only the items whose numbers are multiples of this.
    std::uint32_t more_bytes_an_item = 0;  ///< Each item is so much larger than the one before.
    int more_parts_an_item = 0;  ///< Each item has so many more objects below it than the one before.
    int array_born = 0;          ///< The step that makes an array which is never replaced.
  };

  Snapshot state(int step) const {
    HeapBuilder heap;
    heap.reference(Strength::soft, heap.object("Item", {{"data", heap.bytes(0)}}));
    heap.reference(Strength::weak, no_object);
    heap.array({});
    heap.object("Part", {{"data", no_object}});
    heap.class_object("App");
    std::map<int, ObjectIndex> shared;
    for (std::uint64_t place = 0; place < fields.size(); ++place) {
      const Field& field = fields[place];
      std::vector<ObjectIndex> items;
      for (auto [item, end] = field.items(step); item < end; ++item) {
        if (item % field.every != 0) continue;
        if (shared.contains(item)) {
          items.push_back(shared[item]);
          continue;
        }
        int born = 0;
        while ((shares_items ? never_released(born) : field.items(born)).second + first_items <= item) ++born;
        const ObjectIndex data = heap.bytes(field.has_large_items && item % 7 == 4
                                                ? 50 * field.item_bytes
                                                : field.item_bytes + item * field.more_bytes_an_item);
        items.push_back(heap.object("Item", {{"data", data}}));
        for (int part = 0; item % 10 == 0 && part < parts_of_every_tenth; ++part)
          items.back() = heap.object("Item", {{"data", items.back()}});
        for (int part = 0; part < item * field.more_parts_an_item; ++part)
          items.back() = heap.object(part % 2 == 0 ? "Part" : "Item", {{"data", items.back()}});
        if (field.strength != Strength::strong)
          items.back() = heap.reference(
              field.strength, item < field.cleared_items && step > steps / 2 ? no_object : items.back());
        if (shares_items) shared[item] = items.back();
        for (ObjectIndex object = data; object <= items.back(); ++object) {
          heap.set_id(object, (std::uint64_t{1} + born) << 40 | (shares_items ? 0 : place) << 32 |
                                  (most_objects_in_an_item * item + object - data));
        }
      }
      const std::vector<ObjectIndex> all_but_last(items.begin(), items.end() - (items.empty() ? 0 : 1));
      if (field.fixed_slots > 0) items.resize(field.fixed_slots, no_object);
      const ObjectIndex array = heap.array(items);
      const std::uint64_t array_born =
          field.fixed_slots > 0 || field.is_on_stack ? std::min(step, field.array_born) : step;
      heap.set_id(array, (1 + array_born) << 40 | place << 32 | 0xffffffff);
      heap.set_static("App", field.name, field.is_on_stack ? no_object : array);
      if (field.is_on_stack) heap.stack_root(array, "main", false);
      if (field.has_stale_copy) heap.stack_root(heap.array(all_but_last), "main", false);
    }
    for (int type = 0; type < classes_a_step * step; ++type) {
      const std::uint64_t born = type / classes_a_step + 1;
      heap.set_id(heap.class_object("Plugin" + std::string(type + 1, 'x')),
                  (1 + born) << 40 | 0xff00000000 | type);
    }
    return heap.build();
  }

  LeakReport judge(int last = steps) {
    for (int step = 0; step <= last; ++step) {
      const int time = step + (step == last ? steps_to_exit : 0);
      timeline.moments.push_back({static_cast<GcIndex>(step), time * std::uint64_t{1'000'000'000},
                                  allocated ? allocated(step) : bytes_a_step * time, step == gap});
    }
    // Class ids must mean the same in every state, as they do in a trace.
    timeline.load = [this](GcIndex collection) { return state(static_cast<int>(raw(collection))); };
    return find_leaks(timeline, Structures(state(last).catalog(), descriptions), {}, options);
  }

  static std::pair<int, int> never_released(int step) { return {0, 10 * step + 1}; }

  std::vector<Field> fields;
  Timeline timeline;
  Descriptions descriptions = built_in_descriptions();
  LeakOptions options;
  bool shares_items = false;     ///< An item with the same number is the same object in every field.
  int first_items = 0;           ///< So many more of the shared items are there from the start.
  int parts_of_every_tenth = 0;  ///< Further objects in every tenth item.
  int gap = -1;
  int classes_a_step = 0;
  int steps_to_exit = 0;  ///< The last state comes so much later, and the program adds nothing meanwhile.
  std::uint64_t bytes_a_step = 1 << 30;
  std::function<std::uint64_t(int step)> allocated;  ///< In all, if not that much in every step.
};

TEST_F(Judging, FollowsAGrowingStructureThatChangesHands) {
  const auto in_turn = [](int turn) {
    return [turn](int t) { return t / 3 % 2 == turn ? never_released(t) : std::pair(0, 0); };
  };
  shares_items = true;
  fields = {{"even", in_turn(0), 20'000}, {"odd", in_turn(1), 20'000}};
  EXPECT_EQ(judge().findings.at(0).holders[0].name, "App.even");
}

TEST_F(Judging, LeadsWithTheHolderWhoseCutFreesMost) {
  shares_items = true;
  // The first has the latest items, and is charged for them. The second keeps them all.
  fields = {{"open", [](int t) { return std::pair(6 * t, 10 * t + 1); }, 1000},
            {"all", never_released, 1000}};
  const Leak leak = judge().findings.at(0);
  ASSERT_EQ(leak.holders.size(), 2);
  EXPECT_EQ(leak.holders[0].name, "App.all");
  EXPECT_GT(leak.holders[0].freed_alone.bytes, leak.freed.bytes / 2);
}

TEST_F(Judging, BlamesTheHolderThatKeepsWhatAnotherHasLetGo) {
  // The first has a constant number of large items, and is charged for the new ones. The second keeps those
  // among many small ones.
  shares_items = true;
  first_items = 160;
  parts_of_every_tenth = 200;
  fields = {{.name = "open", .items = [](int t) { return std::pair(10 * t, 10 * t + 161); }, .every = 10},
            {"all", [](int t) { return std::pair(0, 10 * t + 161); }}};
  const LeakReport report = judge();
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].holders[0].name, "App.all");
}

TEST_F(Judging, SeesNoGrowthInEntriesThatReplaceThoseWhichDieElsewhere) {
  // Each item leaves the first field after 16 steps, and the second has it for one more.
  shares_items = true;
  first_items = 160;
  fields = {{"open", [](int t) { return std::pair(10 * t + 10, 10 * t + 161); }, 20'000},
            {"closing", [](int t) { return std::pair(10 * t, 10 * t + 10); }, 20'000}};
  EXPECT_EQ(judge().verdict, Verdict::clean);
}

TEST_F(Judging, FindsAFixedNumberOfEverLargerEntries) {
  fields = {
      {.name = "snapshots", .items = [](int t) { return std::pair(t, t + 8); }, .more_bytes_an_item = 2000}};
  EXPECT_EQ(judge().findings.at(0).holders[0].name, "App.snapshots");
}

TEST_F(Judging, SeesNoGrowthInTwoHoldersWhoseEntriesDieElsewhere) {
  shares_items = true;
  first_items = 160;
  const auto open = [](int t) { return std::pair(10 * t + 10, 10 * t + 161); };
  fields = {{.name = "even", .items = open, .item_bytes = 20'000, .every = 2},
            {"open", open, 20'000},
            {"closing", [](int t) { return std::pair(10 * t, 10 * t + 10); }, 20'000}};
  EXPECT_EQ(judge().verdict, Verdict::clean);
}

TEST_F(Judging, DoesNotOffsetGrowthWithDeathsThatCannotExplainIt) {
  const std::vector<Field> others = {
      {"requests", [](int t) { return std::pair(3 * t, 3 * t + 3); }, 200'000},
      {"slow_turnover", [](int t) { return std::pair(t / 2, t / 2 + 8); }, 200'000},
      {"cleared_once", [](int t) { return std::pair(0, t < 16 ? 3 : 0); }, 2'000'000}};
  for (const Field& other : others) {
    SCOPED_TRACE(other.name);
    timeline = {};
    fields = {
        {.name = "snapshots", .items = [](int t) { return std::pair(t, t + 4); }, .more_bytes_an_item = 2000},
        other};
    const LeakReport report = judge();
    ASSERT_EQ(report.findings.size(), 1);
    EXPECT_EQ(report.findings[0].holders[0].name, "App.snapshots");
  }
}

TEST_F(Judging, DoesNotOffsetGrowthWithACacheThatReplacesItsEntries) {
  // The first field has twenty items, each of which leads to more objects than the one before.
  fields = {
      {.name = "histories", .items = [](int t) { return std::pair(t, t + 20); }, .more_parts_an_item = 10},
      {"cache", [](int t) { return std::pair(250 * t, 250 * t + 4000); }}};
  const LeakReport report = judge();
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].holders[0].name, "App.histories");
}

TEST_F(Judging, RanksByGrowthAndNeverBySize) {
  fields = {{"cache", [](int t) { return std::pair(20 * std::max(t - 5, 0), 20 * t + 1); }, 300'000},
            {"slow", never_released, 40},
            {"fast", [](int t) { return std::pair(6 * t, 10 * t + 1); }, 4000}};
  const LeakReport report = judge();

  ASSERT_EQ(report.findings.size(), 2);
  const Leak& fast = report.findings[0];
  const Leak& slow = report.findings[1];
  EXPECT_EQ(fast.holders[0].name, "App.fast");
  EXPECT_EQ(fast.kind, LeakKind::backlog);
  EXPECT_EQ(slow.kind, LeakKind::never_released);
  EXPECT_FALSE(slow.some_released);
  EXPECT_EQ(slow.class_name, "Item");
  EXPECT_EQ(slow.objects, 241);
  EXPECT_EQ(slow.freed, (Amount{1 + 2 * 241, 984 + 241 * (16 + 56)}));
  EXPECT_NEAR(slow.growth_bytes_per_s, 10 * (4 + 16 + 56), 5);
  ASSERT_EQ(report.ruled_out.size(), 1);
  EXPECT_EQ(report.ruled_out[0].reason, NotALeak::turnover);
  EXPECT_EQ(raw(report.ruled_out[0].since), 5);
}

TEST_F(Judging, CountsTheElementsOfACopiedArrayOnce) {
  // The large items leave only the count of entries steady.
  fields = {{.name = "drivers",
             .items = [](int step) { return std::pair(0, step); },
             .item_bytes = 10'000,
             .has_large_items = true}};
  const LeakReport report = judge();
  ASSERT_EQ(report.findings.size(), 1);
  const double gained = (16 + 2 * 49) * 10'000;
  EXPECT_NEAR(report.findings[0].growth_bytes_per_s * report.findings[0].evidence.seconds, gained,
              gained / 10);
}

TEST_F(Judging, DoesNotBlameAnOutgrownArrayOnAStack) {
  fields = {{"log", [](int t) { return std::pair(0, 400 * t + 1); }, 8, Strength::strong, true}};
  const LeakReport report = judge();

  ASSERT_EQ(report.findings.size(), 1);
  ASSERT_EQ(report.findings[0].holders.size(), 1);
  EXPECT_EQ(report.findings[0].holders[0].name, "App.log");
  EXPECT_GT(report.findings[0].freed.objects, 2 * 400 * steps);
}

TEST_F(Judging, SaysThatAStackWordMayBeStale) {
  fields = {{.name = "local", .items = never_released, .is_on_stack = true, .fixed_slots = 300}};
  EXPECT_TRUE(judge().findings.at(0).only_possibly_held);
}

TEST_F(Judging, DoubtsChainsBelowAStackWordOnlyIfItsObjectIsNew) {
  const auto verdict = [&](int array_born, int chain_length) {
    const auto items = [](int step) { return std::pair(0, 10 * std::max(step - 10, 0)); };
    fields = {
        {.name = "local", .items = items, .is_on_stack = true, .fixed_slots = 300, .array_born = array_born}};
    parts_of_every_tenth = chain_length;
    timeline = {};
    return judge().verdict;
  };
  EXPECT_EQ(verdict(10, 900), Verdict::inconclusive);
  EXPECT_EQ(verdict(0, 900), Verdict::leak);
  EXPECT_EQ(verdict(10, 50), Verdict::leak);
}

TEST_F(Judging, OnlyWatchesGrowthThatFillsTheHeapBeyondTheHorizon) {
  fields = {{"log", never_released}};
  timeline.max_heap_bytes = std::uint64_t{8} << 30;
  const LeakReport slow = judge();
  EXPECT_EQ(slow.verdict, Verdict::clean);
  ASSERT_EQ(slow.watch.size(), 1);
  const double seconds = 8.0 * (1 << 30) / (10 * (16 + 120));
  EXPECT_NEAR(slow.watch[0].seconds_to_full.value_or(0), seconds, seconds / 20);

  timeline.moments.clear();
  options.horizon_seconds = 2 * seconds;
  EXPECT_EQ(judge().verdict, Verdict::leak);
}

TEST_F(Judging, KnowsThatAnArrayHoldsAtMostItsLength) {
  fields = {{.name = "ring", .items = never_released, .fixed_slots = 300}};
  timeline.max_heap_bytes = 1 << 20;
  const LeakReport report = judge();
  EXPECT_EQ(report.verdict, Verdict::clean);
  EXPECT_EQ(report.ruled_out.at(0).reason, NotALeak::bounded);
  EXPECT_EQ(report.ruled_out.at(0).detail, "241 of its 300 slots are taken");

  timeline.moments.clear();
  fields[0].fixed_slots = 30'000;
  EXPECT_EQ(judge().verdict, Verdict::leak) << "the heap has no room for that many";
}

TEST_F(Judging, ListsWhatALineBoundsOrIgnores) {
  fields = {{"cache", never_released}, {"log", never_released, 50}};
  descriptions.push_back({Description::Kind::bounded, "App.cache", {}, "1,000 entries"});
  descriptions.push_back({Description::Kind::ignore, "*.log"});
  const LeakReport report = judge();
  EXPECT_EQ(report.verdict, Verdict::clean);
  ASSERT_EQ(report.ruled_out.size(), 2);
  EXPECT_EQ(report.ruled_out[0].detail, "1,000 entries");
  EXPECT_EQ(report.ruled_out[1].reason, NotALeak::ignored);
}

TEST_F(Judging, LeavesGrowthUndecidedThatSlowsOnlyByTheBytesAllocated) {
  // The requests come unevenly. Each leaves an item, and allocates more than the one before.
  const auto requests = [](int step) { return 40 * step + static_cast<int>(12 * std::sin(step * 1.2)); };
  fields = {{"tables", [=](int step) { return std::pair(0, requests(step)); }, 1000}};
  allocated = [=](int step) { return std::uint64_t{1000} * requests(step) * (500 + requests(step)); };
  const LeakReport report = judge();
  EXPECT_EQ(report.verdict, Verdict::inconclusive);
  ASSERT_FALSE(report.ruled_out.empty());
  EXPECT_EQ(report.ruled_out[0].holder, "App.tables");
  EXPECT_EQ(report.ruled_out[0].reason, NotALeak::undecided);
}

TEST_F(Judging, DoesNotRuleOutALeakByOneClockBecauseTheOtherIsNoisy) {
  // The same, with requests so uneven that the time of day says little about a change in their rate.
  // By that, the rate falls by 0 to 24%, give or take 60%. By the bytes allocated it falls by half.
  for (int phase = 0; phase < 3; ++phase) {
    const auto requests = [=](int step) {
      return 40 * step + 40 + static_cast<int>(30 * std::sin(step * 0.9 + phase / 2.0));
    };
    fields = {{"tables", [=](int step) { return std::pair(0, requests(step)); }, 1000}};
    allocated = [=](int step) { return std::uint64_t{1000} * requests(step) * (500 + requests(step)); };
    timeline = {};
    EXPECT_EQ(judge().verdict, Verdict::inconclusive) << phase;
  }
}

TEST_F(Judging, DoesNotCallACacheALeakWhileARisingLoadFillsIt) {
  // The load rises so fast that the cache gains more in every second, and less for every request.
  const auto requests = [](int step) { return std::pow(step + 1, 4); };
  fields = {{"cache", [=](int step) { return std::pair(0, static_cast<int>(2 * std::sqrt(requests(step)))); },
             1000}};
  allocated = [=](int step) { return static_cast<std::uint64_t>(1e6 * requests(step)); };
  EXPECT_NE(judge().verdict, Verdict::leak);
}

TEST_F(Judging, DoubtsGrowthThatOnlyTheLastFewStatesShow) {
  fields = {
      {"log", [](int t) { return std::pair(0, 1 + (t == steps       ? 400
                                                   : t == steps - 1 ? 40
                                                                    : 0)); }, 1000}};
  steps_to_exit = 8;
  EXPECT_EQ(judge().verdict, Verdict::inconclusive);
}

TEST_F(Judging, DoubtsAFewEntriesWhoseTimesAreKnownOnlyRoughly) {
  // The entries may have come at a steady rate, at 2.3, 4, 6 and 7.7, though the states show them unevenly.
  const auto entries = [](int t) {
    return (t >= 3 ? 1 : 0) + (t >= 4 ? 1 : 0) + (t >= 7 ? 1 : 0) + (t >= 8 ? 1 : 0);
  };
  fields = {{"drivers", [=](int t) { return std::pair(0, entries(t)); }, 300'000}};
  const LeakReport report = judge(9);
  EXPECT_EQ(report.verdict, Verdict::inconclusive);
  EXPECT_EQ(report.ruled_out.at(0).holder, "App.drivers");
}

TEST_F(Judging, TellsARisingLoadFromABacklog) {
  // Step t brings 2t items, and each stays for three steps.
  const auto arrived = [](int t) { return std::max(t, 0) * (std::max(t, 0) + 1); };
  fields = {{"requests", [&](int t) { return std::pair(arrived(t - 3), arrived(t) + 1); }, 1000}};
  const LeakReport report = judge();
  EXPECT_EQ(report.verdict, Verdict::clean);
  EXPECT_EQ(report.ruled_out.at(0).reason, NotALeak::rising_load);
}

TEST_F(Judging, LeavesGrowthUndecidedWhileClassesAreLoaded) {
  fields = {{"registry", never_released}};
  classes_a_step = 10;
  bytes_a_step = 1 << 20;
  const LeakReport report = judge();
  EXPECT_EQ(report.verdict, Verdict::inconclusive);
  EXPECT_TRUE(report.doubt.starts_with("the program was still loading classes")) << report.doubt;

  timeline = {};
  fields = {{"registry", never_released, 100'000}};
  bytes_a_step = 8 << 20;
  EXPECT_EQ(judge().verdict, Verdict::leak);
}

TEST_F(Judging, RulesOutASoftCacheAndASawtooth) {
  fields = {{"soft", never_released, 100'000, Strength::soft},
            {"batch", [](int t) { return std::pair(t / 7 * 70, 10 * t + 1); }, 10'000}};
  const LeakReport report = judge();

  EXPECT_EQ(report.verdict, Verdict::clean);
  ASSERT_EQ(report.ruled_out.size(), 2);
  EXPECT_EQ(report.ruled_out[0].reason, NotALeak::weak_cache);
  EXPECT_EQ(report.ruled_out[1].reason, NotALeak::sawtooth);
}

TEST_F(Judging, TellsAWeakCacheFromAListThatKeepsClearedReferences) {
  fields = {{"listeners", [](int t) { return std::pair(0, 50 * t + 1); }, 100, Strength::weak}};
  const LeakReport uncleared = judge();
  EXPECT_EQ(uncleared.verdict, Verdict::clean);
  ASSERT_FALSE(uncleared.ruled_out.empty());
  EXPECT_EQ(uncleared.ruled_out[0].reason, NotALeak::weak_cache);

  // Most of the window's entries are still to be cleared.
  timeline.moments.clear();
  fields[0].cleared_items = 500;
  EXPECT_EQ(judge().verdict, Verdict::leak);
}

TEST_F(Judging, ToleratesAFewClearedReferencesOnlyIfOthersWereRemoved) {
  fields = {{"listeners", [](int t) { return std::pair(0, 50 * t + 1); }, 100, Strength::weak}};
  fields[0].cleared_items = 50;
  EXPECT_EQ(judge().verdict, Verdict::leak);

  timeline.moments.clear();
  fields[0].items = [](int t) { return std::pair(t > steps / 2 + 1 ? 50 : 0, 50 * t + 1); };
  fields[0].cleared_items = 70;
  const LeakReport purged = judge();
  EXPECT_EQ(purged.verdict, Verdict::clean);
  ASSERT_FALSE(purged.ruled_out.empty());
  EXPECT_EQ(purged.ruled_out[0].reason, NotALeak::weak_cache);
}

TEST_F(Judging, SeesThroughTearDownOnlyAtTheProgramsEnd) {
  fields = {{"log", [](int t) { return std::pair(t == steps ? 10 * t : 0, 10 * t + 1); }}};
  EXPECT_EQ(judge().verdict, Verdict::clean);

  timeline = {.ends_with_program = true};
  const LeakReport report = judge();
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_TRUE(report.findings[0].torn_down);
  EXPECT_EQ(report.findings[0].objects, 231);
}

TEST_F(Judging, CountsALeakInTheLastStateThoughItNoLongerLooksSteadyThere) {
  fields = {{"log", never_released, 1000}};
  steps_to_exit = 12;
  timeline = {.ends_with_program = true};
  const Leak leak = judge().findings.at(0);
  EXPECT_EQ(leak.objects, 241);
  EXPECT_NEAR(leak.growth_bytes_per_s, 10 * leak.freed.bytes / 241.0, 200);
  EXPECT_FALSE(leak.torn_down);
}

TEST_F(Judging, KeepsBothHoldersOfALeakThroughASlowExit) {
  shares_items = true;
  fields = {{"byId", never_released, 1000}, {"byName", never_released, 1000}};
  steps_to_exit = 12;
  timeline = {.ends_with_program = true};
  const Leak leak = judge().findings.at(0);
  EXPECT_EQ(leak.holders.size(), 2);
  EXPECT_EQ(leak.objects, 241);
}

TEST_F(Judging, StaysUndecidedOnGrowthThatIsTornDown) {
  const auto requests = [](int step) { return 40 * step + static_cast<int>(12 * std::sin(step * 1.2)); };
  fields = {{"tables", [=](int step) { return std::pair(0, step > steps ? 0 : requests(step)); }, 1000}};
  allocated = [=](int step) { return std::uint64_t{1000} * requests(step) * (500 + requests(step)); };
  timeline = {.ends_with_program = true};
  const LeakReport report = judge(steps + 1);
  EXPECT_EQ(report.verdict, Verdict::inconclusive);
  EXPECT_EQ(report.ruled_out.at(0).holder, "App.tables");
}

TEST_F(Judging, StillWatchesSlowGrowthThatIsTornDown) {
  fields = {{"log", [](int t) { return std::pair(t == steps ? 10 * t : 0, 10 * t + 1); }}};
  timeline = {.ends_with_program = true};
  timeline.max_heap_bytes = std::uint64_t{8} << 30;
  const LeakReport report = judge();
  EXPECT_EQ(report.verdict, Verdict::clean);
  ASSERT_EQ(report.watch.size(), 1);
  EXPECT_TRUE(report.watch[0].torn_down);
}

TEST_F(Judging, SaysWhenAGapHidesReleases) {
  fields = {{"log", never_released}};
  gap = 9;
  EXPECT_FALSE(judge().findings.at(0).release_known);
}

TEST_F(Judging, IsInconclusiveOnAShortRunOrLateGrowth) {
  fields = {{"log", never_released}};
  EXPECT_EQ(judge(1).verdict, Verdict::inconclusive);

  timeline = {};
  fields = {{"late", [](int t) { return std::pair(0, 1 + 100 * std::max(t - 21, 0)); }, 10'000},
            {"requests", [](int t) { return std::pair(3 * t, 3 * t + 3); }, 1'000'000}};
  const LeakReport report = judge();
  EXPECT_EQ(report.verdict, Verdict::inconclusive);
  EXPECT_TRUE(report.doubt.starts_with("App.late has grown since collection")) << report.doubt;
}

}  // namespace
}  // namespace heapreel::test
