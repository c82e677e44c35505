// The audit, on the toy runtime: a collector that is broken on purpose, and runs whose figures are known.
#include <gtest/gtest.h>

#include <functional>

#include "analysis/audit/audit.h"
#include "docs/examples/toy_runtime.h"
#include "tests/research/study.h"

namespace heapreel::test {
namespace {

using toy::nil;
using Collector = std::function<toy::Heap(toy::Heap)>;

// 0 and 1 are roots. 3 is held strongly and weakly, 5 only weakly, and 6 not at all.
toy::Heap sample_heap() {
  return {.cells = {{{2, 3}}, {{3, 4}, toy::weak_pair}, {}, {}, {{5, nil}, toy::weak_pair}, {}, {{0, nil}}},
          .roots = {0, 1}};
}

class SafetyCheck : public testing::Test {
 protected:
  Audit audit_of(const Collector& collector) {
    toy::Tracer tracer(folder_ / "toy.reel");
    tracer.record(sample_heap(), collector(sample_heap()));
    tracer.finish();
    Replay replay{Recording(folder_ / "toy.reel")};
    return audit_trace(replay);
  }

  void expect_one(const Collector& collector, ViolationKind kind, const std::string& slot) {
    const Audit audit = audit_of(collector);
    ASSERT_EQ(audit.safety.violations, 1U);
    EXPECT_EQ(audit.safety.examples[0].kind, kind);
    EXPECT_EQ(audit.safety.examples[0].slot, slot);
    EXPECT_EQ(audit.findings.at(0).kind, FindingKind::unsafe_collection);
    EXPECT_EQ(run({build_path("bin/heapreel"), "audit", folder_ / "toy.reel", "--check"}).status, 1);
  }

  /// Collects rightly, then spoils the result. Cells 0 to 4 keep their places.
  static Collector spoiling(const std::function<void(toy::Heap&)>& spoil) {
    return [spoil](const toy::Heap& heap) {
      toy::Heap collected = toy::collect(heap);
      spoil(collected);
      return collected;
    };
  }

  ScratchFolder folder_;
};

TEST_F(SafetyCheck, PassesASoundCollectorThatClearsAWeakReference) {
  const Audit audit = audit_of(toy::collect);
  EXPECT_EQ(audit.safety.violations, 0U);
  EXPECT_EQ(audit.safety.checked, 12U);
  EXPECT_EQ(audit.collections[0].freed, (Amount{2, 48}));
  EXPECT_EQ(run({build_path("bin/heapreel"), "audit", folder_ / "toy.reel", "--check"}).status, 0);
}

TEST_F(SafetyCheck, CatchesACollectorThatSkipsASlot) {
  const auto skipping = [](toy::Heap heap) {
    heap.cells[0].slots[0] = nil;
    return toy::collect(heap);
  };
  expect_one(skipping, ViolationKind::freed_reachable, "Pair.first");
}

TEST_F(SafetyCheck, CatchesACollectorThatSkipsARoot) {
  const auto skipping = [](toy::Heap heap) {
    heap.roots.pop_back();
    return toy::collect(heap);
  };
  expect_one(skipping, ViolationKind::freed_reachable, "a vm_global root");
}

TEST_F(SafetyCheck, CatchesARedirectedSlot) {
  expect_one(spoiling([](toy::Heap& heap) { heap.cells[0].slots[1] = 2; }), ViolationKind::changed_reference,
             "Pair.second");
}

TEST_F(SafetyCheck, CatchesAClearedSlot) {
  expect_one(spoiling([](toy::Heap& heap) { heap.cells[0].slots[0] = nil; }),
             ViolationKind::changed_reference, "Pair.first");
}

TEST_F(SafetyCheck, CatchesAFilledSlot) {
  expect_one(spoiling([](toy::Heap& heap) { heap.cells[2].slots[0] = 0; }), ViolationKind::changed_reference,
             "Pair.first");
}

TEST_F(SafetyCheck, CatchesARedirectedRoot) {
  expect_one(spoiling([](toy::Heap& heap) { heap.roots[0] = 3; }), ViolationKind::changed_reference,
             "a vm_global root");
}

TEST_F(SafetyCheck, CatchesAWeakReferenceThatIsClearedTooSoon) {
  expect_one(spoiling([](toy::Heap& heap) { heap.cells[1].slots[0] = nil; }),
             ViolationKind::changed_reference, "WeakPair.first");
}

TEST(Windows, AreTheStretchesOfMostGarbageAndLongestPauses) {
  const auto findings = [](std::size_t burst_cells, std::uint64_t long_pause_ns) {
    const ScratchFolder folder;
    toy::Tracer tracer(folder / "toy.reel");
    toy::Heap heap{.cells = {{}}, .roots = {0}};
    for (int index = 0; index < 20; ++index) {
      heap.cells.resize(1 + (index >= 4 && index <= 8 ? burst_cells : 1000));
      tracer.record(heap, toy::collect(heap), index >= 12 && index <= 15 ? long_pause_ns : 1000);
    }
    tracer.finish();
    Replay replay{Recording(folder / "toy.reel")};
    return audit_trace(replay).findings;
  };
  EXPECT_TRUE(findings(2000, 90'000).empty());
  const std::vector<AuditFinding> found = findings(5000, 200'000);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(std::tuple(found[0].kind, raw(found[0].first), raw(found[0].last), found[0].bytes),
            std::tuple(FindingKind::high_churn, 4U, 8U, 5U * 5000 * 24));
  EXPECT_EQ(found[0].classes.at(0).name, "Pair");
  EXPECT_EQ(std::tuple(found[1].kind, raw(found[1].first), raw(found[1].last), found[1].pause_ns),
            std::tuple(FindingKind::gc_overhead, 12U, 15U, 800'000U));
}

TEST(Startup, IsLeftOutOfTheFindingsUnlessAskedFor) {
  // The live cells grow for five collections, which have the long pauses.
  const ScratchFolder folder;
  toy::Tracer tracer(folder / "toy.reel");
  toy::Heap heap;
  for (int index = 0; index < 20; ++index) {
    if (index < 5) {
      heap.roots.push_back(static_cast<toy::Ref>(heap.cells.size()));
      heap.cells.emplace_back();
    }
    tracer.record(heap, toy::collect(heap), index < 5 ? 200'000 : 1000);
    heap = toy::collect(heap);
  }
  tracer.finish();
  Replay replay{Recording(folder / "toy.reel")};
  const Audit audit = audit_trace(replay);
  EXPECT_EQ(audit.end_of_startup, GcIndex{5});
  EXPECT_TRUE(audit.findings.empty());
  ASSERT_EQ(audit.findings_with_startup.size(), 1U);
  EXPECT_EQ(audit.findings_with_startup[0].kind, FindingKind::gc_overhead);
}

}  // namespace
}  // namespace heapreel::test
