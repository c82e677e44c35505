// Merlin's death times against a plain search of every state.
#include "rebuild/lifetime/merlin.h"

#include <gtest/gtest.h>

#include <unordered_map>

#include "analysis/graph/reachability.h"
#include "rebuild/lifetime/observer.h"
#include "tests/support/fake_run.h"
#include "tests/unit/lifetime/traces.h"

namespace heapreel::test {
namespace {

/// How the reported deaths compare with the true ones.
struct Tally {
  std::size_t exact = 0;
  std::size_t late = 0;   ///< With those that never were live.
  std::size_t early = 0;  ///< With those that were not reported.
};

class MerlinCheck final : public Observer, DeathListener {
 public:
  explicit MerlinCheck(GcIndex last) : last_(last) {}

  bool is_done() const override { return is_done_; }

  void observe(Replay& replay) override {
    merlin_.observe(replay, *this);
    const auto [collection, side] = replay.state();
    if (side == Side::before) return;
    const Snapshot heap = replay.snapshot();
    const std::vector<Reach> reach = reachability(HeapGraph(heap));
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      if (is_live(reach[object])) last_live_[heap.id(object)] = collection;
    }
    is_done_ = collection == last_;
    if (!is_done_) return;
    merlin_.settle(
        heap, [&](ObjectIndex object) { return !is_live(reach[object]); }, *this);
    std::erase_if(last_live_, [&](const auto& entry) { return entry.second == last_; });
  }

  void add_to(Tally& tally) const {
    for (const auto& [id, truth] : last_live_) {
      const auto found = reported_.find(id);
      ++(found == reported_.end() || found->second < truth ? tally.early
         : found->second > truth                           ? tally.late
                                                           : tally.exact);
    }
    for (const auto& [id, collection] : reported_) tally.late += last_live_.contains(id) ? 0 : 1;
  }

 private:
  void died(const DeadObject& object) override {
    EXPECT_TRUE(reported_.emplace(object.id, object.last_live).second) << "twice: " << raw(object.id);
    ASSERT_LE(object.depth, path_.size());
    path_.resize(object.depth);
    EXPECT_TRUE(path_.empty() || path_.back() == object.referrer.id) << raw(object.id);
    path_.push_back(object.id);
  }

  GcIndex last_;
  bool is_done_ = false;
  Merlin merlin_;
  std::unordered_map<ObjectId, GcIndex> last_live_;
  std::unordered_map<ObjectId, GcIndex> reported_;
  std::vector<ObjectId> path_;  ///< By depth.
};

/// Each trace counts up to the first collection at which some object lost its id.
TraceCheck tallying(Tally& tally) {
  return [&tally](const Recording& recording) {
    Replay replay(recording);
    const std::size_t end =
        recording.gaps().empty() ? recording.collections().size() : raw(recording.gaps()[0].collection);
    std::uint32_t count = 0;
    for (; count < end; ++count) {
      replay.seek(after(GcIndex{count}));
      if (replay.totals().unidentified.objects > 0) break;
    }
    if (count == 0) return;
    MerlinCheck check(GcIndex{count - 1});
    observe_trace(replay, std::array<Observer*, 1>{&check});
    check.add_to(tally);
  };
}

TEST(Merlin, IsExactWhileTheProgramTouchesOnlyLiveObjects) {
  Tally tally;
  for_fake_traces(8, {}, tallying(tally));
  for_fake_traces(4, {.max_bytes = 200 << 10, .steps = 100}, tallying(tally));
  EXPECT_GT(tally.exact, 5000U);
  EXPECT_EQ(tally.late, 0U);
  EXPECT_EQ(tally.early, 0U);
}

TEST(Merlin, IsNeverEarlyWhenObjectsComeBackToLife) {
  Tally tally;
  for_fake_traces(16, {.style = FakeStyle::varied, .steps = 100}, tallying(tally));
  EXPECT_GT(tally.exact, 1000U);
  EXPECT_EQ(tally.early, 0U);
}

/// A slot lets go of an object after collection 0, and a stack holds it in so many more.
DeadObject death_after_a_stack_held_it(int collections, bool is_array = false) {
  constexpr std::size_t stack_root = 0, global_root = 1;
  FakeRun run(1);
  FakeHeap& heap = run.heap();
  const Serial object = is_array ? heap.add_bytes(40) : heap.add_node(0), holder = heap.add_node(object);
  heap.set_root(global_root, holder);
  run.collect(FakeCollection::young);
  heap.set_slot(holder, 0, 0);
  heap.set_root(stack_root, object);
  for (int round = 0; round < collections; ++round) run.collect(FakeCollection::young);
  heap.set_root(stack_root, 0);
  run.collect(FakeCollection::full);
  run.finish();

  struct Deaths : Observer, DeathListener {
    void observe(Replay& replay) override { merlin.observe(replay, *this); }
    void died(const DeadObject& dead) override { all.push_back(dead); }
    Merlin merlin;
    std::vector<DeadObject> all;
  } deaths;
  Replay replay{Recording(run.path())};
  observe_trace(replay, std::array<Observer*, 1>{&deaths});
  EXPECT_EQ(deaths.all.size(), 1);
  return deaths.all.at(0);
}

TEST(Merlin, NamesTheSlotOfAnObjectThatOnePauseCaughtOnAStack) {
  const DeadObject caught = death_after_a_stack_held_it(1);
  EXPECT_EQ(caught.last_live, GcIndex{1});
  EXPECT_NE(caught.referrer.id, ObjectId::none);

  const DeadObject kept = death_after_a_stack_held_it(2);
  EXPECT_EQ(kept.last_live, GcIndex{2});
  EXPECT_EQ(kept.referrer.id, ObjectId::none);
  EXPECT_EQ(kept.referrer.root, RootKind::stack);
}

TEST(Merlin, NamesTheSlotOfAnArrayHoweverLongAStackKeptIt) {
  const DeadObject array = death_after_a_stack_held_it(3, true);
  EXPECT_NE(array.referrer.id, ObjectId::none);
  EXPECT_EQ(array.last_live, GcIndex{3});
  EXPECT_EQ(array.collections_on_stack, 3);
}

void expect_nearly_exact(const std::function<void(const TraceCheck&)>& for_traces) {
  Tally tally;
  for_traces(tallying(tally));
  if (testing::Test::IsSkipped()) return;
  testing::Test::RecordProperty("exact", std::to_string(tally.exact));
  testing::Test::RecordProperty("late", std::to_string(tally.late));
  EXPECT_GT(tally.exact, 100 * tally.late);
  EXPECT_EQ(tally.early, 0U);
}

TEST(Merlin, IsNearlyExactOnStoredTraces) { expect_nearly_exact(for_stored_traces); }
TEST(Merlin, IsNearlyExactOnServerTraces) { expect_nearly_exact(for_server_traces); }

}  // namespace
}  // namespace heapreel::test
