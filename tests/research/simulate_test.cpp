// The simulator, on demands whose answers can be worked out, and against what a real JVM does.
#include "analysis/simulate/simulate.h"

#include <gmock/gmock.h>

#include "analysis/simulate/dead_holders.h"
#include "analysis/simulate/g1_policy.h"
#include "docs/examples/toy_runtime.h"
#include "tests/research/study.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

constexpr std::uint64_t mb = 1U << 20;

/// Twelve edens of 8 MiB. In each, `survivors` bytes are born that are live at `lifetime` collections.
Demand steady_demand(std::uint64_t survivors, std::uint32_t lifetime) {
  Demand demand{.heap_bytes = 1000 * mb, .smallest_eden_bytes = 8 * mb};
  for (std::uint32_t index = 0; index < 12; ++index)
    demand.intervals.push_back({8 * mb, {{Death{GcIndex{index + lifetime}}, survivors}}});
  return demand;
}

TEST(Simulate, CopiesEachSurvivorUntilItDiesOrIsOldEnough) {
  const auto results = simulate(steady_demand(1000, 3), {{10 * mb}, {10 * mb, 1}, {10 * mb, 0}, {20 * mb}});
  EXPECT_EQ(results[0].collections, 12U);
  EXPECT_EQ(results[0].copied_bytes, 1000U * (12 + 11 + 10));
  EXPECT_EQ(results[0].promoted_bytes, 0U);
  EXPECT_EQ(results[1].copied_bytes, 1000U * (12 + 11));
  EXPECT_EQ(results[1].promoted_bytes, 1000U * 11);
  EXPECT_EQ(results[2].promoted_bytes, 1000U * 12);
  EXPECT_EQ(results[3].collections, 6U);
  EXPECT_EQ(results[3].copied_bytes, 1000U * (2 + 5 * 3));
}

TEST(Simulate, PromotesAnOverflowAndCollectsAFullOldSpace) {
  Demand demand = steady_demand(4 * mb, 1);
  EXPECT_EQ(simulate(demand, {{10 * mb}})[0].promoted_bytes, 12 * 3 * mb);
  demand.heap_bytes = 20 * mb;
  const Prediction tight = simulate(demand, {{10 * mb}})[0];
  EXPECT_EQ(tight.full_collections, 3U);
  EXPECT_TRUE(tight.fits);
  demand.heap_bytes = 12 * mb;
  EXPECT_FALSE(simulate(demand, {{10 * mb}})[0].fits);
}

TEST(Simulate, LowersTheThresholdOnlyUnderTheAdaptivePolicy) {
  const auto results =
      simulate(steady_demand(mb * 3 / 10, 3), {{10 * mb}, {10 * mb, 15, built_in_policies()[1]}});
  EXPECT_GT(results[0].promoted_bytes, 0U);
  EXPECT_EQ(results[1].promoted_bytes, 0U);
}

TEST(Simulate, CopiesTheDeadWhileTheirPatronIsInTheOldSpace) {
  // The dead holder is born before collection 0. It dies at 3, as does what was hung on it after
  // collection 1.
  Demand demand = steady_demand(0, 1);
  demand.intervals[0].young = {{Death{GcIndex{3}}, 100}};
  demand.intervals[2].young = {{Death{GcIndex{3}, {GcIndex{0}, GcIndex{3}}}, 1000}};
  const auto results = simulate(demand, {{10 * mb, 3}, {10 * mb, 2}});
  EXPECT_EQ(results[0].copied_bytes, 3 * 100 + 1000U);
  EXPECT_EQ(results[0].promoted_bytes, 0U);
  EXPECT_EQ(results[1].copied_bytes, 3 * 100 + 3 * 1000U);
  EXPECT_EQ(results[1].promoted_bytes, 100 + 1000U);

  demand.intervals[3].forces_full = true;
  EXPECT_EQ(simulate(demand, {{10 * mb, 2}})[0].copied_bytes, 3 * 100 + 1000U);
}

constexpr std::uint64_t ms = 1'000'000;

TEST(PauseModel, FindsTheFixedTimeAndTheTimeForEachByte) {
  std::vector<Pause> recorded;
  for (std::uint64_t copied = 0; copied < 10; ++copied)
    recorded.push_back({{}, false, copied * mb, (2 + copied) * ms});
  recorded.push_back({{}, true, 10 * mb, 100 * ms});
  const PauseModel model(recorded);
  const std::vector<Pause> young{{{}, false, 30 * mb}, {{}, false, 0}}, full{{{}, true, 10 * mb}};
  EXPECT_NEAR(model.total(young).expected_ns, 34 * ms, ms);
  EXPECT_NEAR(model.worst(young).expected_ns, 32 * ms, ms);
  EXPECT_LT(model.worst(young).high_ns, 45 * ms);
  EXPECT_NEAR(model.worst(full).expected_ns, 100 * ms, ms);
  EXPECT_NEAR(model.fixed_ns(), 2 * ms, 0.2 * ms);
}

TEST(PauseModel, GivesAWideRangeWherePausesAllCopiedTheSame) {
  const PauseModel model(std::vector<Pause>(10, {{}, false, 5 * mb, 10 * ms}));
  const TimeEstimate tenfold = model.worst(std::vector<Pause>{{{}, false, 50 * mb}});
  EXPECT_LE(tenfold.low_ns, 10 * ms);
  EXPECT_GE(tenfold.high_ns, 100 * ms);
  EXPECT_EQ(model.worst({}).expected_ns, 0U);
}

TEST(Simulate, LetsG1SizeEdenForItsPauseGoal) {
  // An eighth of each eden of 8 MiB lives for good, and copying takes a millisecond a mebibyte.
  Demand demand{.heap_bytes = 400 * mb, .smallest_eden_bytes = 8 * mb};
  for (std::uint32_t index = 0; index < 120; ++index)
    demand.intervals.push_back({8 * mb, {{Death{never}, mb}}});
  demand.timed_pauses = {{{}, false, mb, ms}, {{}, false, 10 * mb, 10 * ms}};
  const auto results = simulate(
      demand, {{0, 0, g1_policy(), 5 * ms}, {0, 0, g1_policy(), 10 * ms}, {0, 0, g1_policy(), 999 * ms}});
  EXPECT_NEAR(results[0].collections, 25, 2);
  EXPECT_NEAR(results[0].worst_pause.expected_ns, 5 * ms, 1.2 * ms);
  EXPECT_NEAR(results[1].collections, 14, 2) << "twelve, and more while G1 has few samples";
  EXPECT_NEAR(results[1].worst_pause.expected_ns, 10 * ms, 1.2 * ms);
  EXPECT_NEAR(results[2].worst_pause.expected_ns, 30 * ms, 2 * ms) << "eden stops at 60% of the heap";
  EXPECT_TRUE(results[0].is_supported);
  Demand from_start = demand;
  from_start.threads_at_start = 2;
  EXPECT_GT(simulate(from_start, {{0, 0, g1_policy(), 10 * ms}})[0].collections, results[1].collections + 5)
      << "a new G1 takes copying to be slow";
  EXPECT_FALSE(simulate(with_heap(demand, 40 * mb), {{0, 0, g1_policy(), ms / 10}})[0].is_supported);
}

TEST(Simulate, SweepsSeveralSettingsInATightHeap) {
  const Study tight(first_jvm("Serial"),
                    {"-Xms32m", "-Xmx32m", "-Xmn20m", dataset("workloads/lucene"), "0.05"});
  const Json predictions = tight.ask({"simulate"})["predictions"];
  EXPECT_GE(predictions.size(), 3U);
  for (const Json& row : predictions) {
    EXPECT_LT(row["worst_pause_low_ns"], row["worst_pause_ns"]);
    EXPECT_LT(row["total_pause_ns"], row["total_pause_high_ns"]);
  }
  EXPECT_EQ(
      tight.ask({"simulate", "--pause-goal", "50, 1s", "--heap", "1g"})["predictions"][0]["pause_goal_ns"],
      50 * ms);
}

TEST(DeadHolders, AreTheLongestLivedDeadObjectsThatLeadToOthers) {
  const ScratchFolder folder;
  toy::Tracer tracer(folder / "toy.reel");
  toy::Heap heap;
  const auto keep_all = [&](std::vector<toy::Ref> roots) {
    heap.roots = std::move(roots);
    toy::Heap kept = heap;
    for (toy::Ref cell = 0; cell < std::ssize(kept.cells); ++cell) kept.cells[cell].source = cell;
    tracer.record(heap, kept);
  };
  // 0 leads to 1, and that to 2 and back. In the end 1 leads to 5, which dies later, and nothing to 3 and 4.
  heap.cells = {{}};
  keep_all({0});
  heap.cells = {{{1, toy::nil}}, {{2, 3}}, {{0, toy::nil}}, {}, {}};
  keep_all({0, 4});
  keep_all({0, 4});
  heap.cells[1].slots[1] = 5;
  heap.cells.emplace_back();
  keep_all({5});
  keep_all({});
  tracer.finish();

  Replay replay{Recording(folder / "toy.reel")};
  LifeTracker lives;
  DeadHolderFinder holders(lives);
  std::vector<Lifespan> found;
  lives.on_end([&](const Life& life) { found.push_back(holders.take(life.object.id)); });
  observe_trace(replay, std::array<Observer*, 2>{&lives, &holders});
  const Lifespan eldest{GcIndex{0}, GcIndex{3}}, none;
  EXPECT_EQ(found, (std::vector{none, eldest, eldest, none, none, eldest}));
}

TEST(Simulate, RefusesWhatTheTraceCannotSupport) {
  const Demand demand = steady_demand(1000, 3);
  EXPECT_EQ(smallest_young_bytes(demand), 10 * mb);
  for (const Setting& setting : {Setting{9 * mb}, Setting{0}, Setting{1000 * mb}, Setting{10 * mb, 16}})
    EXPECT_THROW(simulate(demand, {setting}), UsageError);
}

TEST(Simulate, PredictsLargerYoungGenerations) {
  const Jvm jvm = first_jvm("Serial");
  // Survivors that fill about half their space may be promoted at once or copied fifteen times. With one
  // worker and one compiler, every run falls on the same side of that.
  const auto record = [&](const std::string& name, const std::string& young) {
    return run_workload(jvm, name, young, name == "fop" ? "0.4" : "0.3",
                        {"-Dthreads=1", "-XX:TieredStopAtLevel=1"});
  };
  for (const std::string& name :
       tests_everything() ? Words{"xalan", "lucene", "h2", "fop"} : Words{"lucene"}) {
    const Study small = record(name, "16m");
    const Json predictions = small.ask({"simulate", "--young", "32M, 64m"})["predictions"];
    for (const auto& [index, young] : {std::pair{0, "32m"}, {1, "64m"}}) {
      double collections = 0, copied = 0;
      for (const Json& real : record(name, young).ask({"gcs"})) {
        collections += real["requested_by_recorder"] ? 0 : 1;
        copied += real["kind"] == "young" ? real["moved"]["bytes"].get<double>() : 0;
      }
      EXPECT_NEAR(predictions[index]["collections"], collections, 0.15 * collections)
          << name << " at " << young;
      EXPECT_NEAR(predictions[index]["copied_bytes"], copied, 0.25 * copied) << name << " at " << young;
    }
    const RunResult refused = small.heapreel({"simulate", "--young", "8m"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, testing::HasSubstr("supports 16m and more"));
  }
}

}  // namespace
}  // namespace heapreel::test
