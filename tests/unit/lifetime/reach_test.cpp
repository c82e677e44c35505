// ReachTracker and LifeTracker give the answers of a plain search of every state, for the cost of the
// changes.
#include <gtest/gtest.h>

#include "analysis/diff/history.h"
#include "analysis/stats/life_tracker.h"
#include "tests/unit/lifetime/traces.h"

namespace heapreel::test {
namespace {

Hold hold_of(Reach reach) {
  if (is_live(reach)) return is_strong(reach) ? Hold::strong : Hold::soft;
  return reach == Reach::none ? Hold::none : Hold::weak;
}

/// Compares each object's hold after each collection with a plain search.
class HoldCheck final : public Observer {
 public:
  explicit HoldCheck(double change_limit) : reach_(change_limit) {}

  void observe(Replay& replay) override {
    reach_.observe(replay.rebuilder());
    if (replay.state().side == Side::before) return;
    followed.push_back(!reach_.searched_everything());
    for (const auto& [object, previous] : reach_.changes())
      revived += !is_live(previous) && is_live(reach_.hold(object)) ? 1 : 0;
    const Snapshot heap = replay.snapshot();
    const std::vector<Reach> expected = reachability(HeapGraph(heap));
    ObjectIndex object = 0;
    for (const auto& block : replay.rebuilder().heap()) {
      const std::span<const Hold> holds = reach_.holds(*block);
      for (Entry entry = 0; entry < block->size(); ++entry) {
        if (block->is_object(entry) && holds[entry] != hold_of(expected[object++]))
          FAIL() << "object " << raw(block->id(entry)) << " at " << to_string(replay.state());
      }
    }
  }

  std::vector<bool> followed;  ///< By collection: whether it did without a whole search.
  std::size_t revived = 0;

 private:
  ReachTracker reach_;
};

HoldCheck check_holds(const Recording& recording, double change_limit = no_change_limit) {
  Replay replay(recording);
  HoldCheck check(change_limit);
  observe_trace(replay, std::array<Observer*, 1>{&check});
  return check;
}

TEST(ReachTracker, EqualsAPlainSearchOnTheFakeHeap) {
  std::size_t collections = 0, followed = 0, revived = 0;
  for_all_fake_traces([&](const Recording& recording) {
    const HoldCheck check = check_holds(recording);
    collections += check.followed.size();
    followed += std::ranges::count(check.followed, true);
    revived += check.revived;
    check_holds(recording, 0.3);  // Which gives up half-way at times.
  });
  EXPECT_GT(followed, collections / 2);
  EXPECT_GT(revived, 100U);
}

TEST(ReachTracker, EqualsAPlainSearchOnStoredTraces) {
  for_stored_traces([](const Recording& recording) { check_holds(recording); });
}

TEST(ReachTracker, EqualsAPlainSearchOnServerTraces) {
  std::size_t collections = 0, followed = 0;
  for_server_traces([&](const Recording& recording) {
    const HoldCheck check = check_holds(recording);
    collections += check.followed.size();
    followed += std::ranges::count(check.followed, true);
  });
  EXPECT_GE(followed, collections / 2);
}

/// A long doubly linked list hangs on `holder`, and each round changes a few of its nodes.
class ChangingList : public testing::Test {
 protected:
  static constexpr std::size_t next = 0, previous = 1;
  static constexpr std::size_t stack_root = 0, global_root = 1;

  void SetUp() override {
    heap_.set_root(global_root, holder_ = heap_.add_node(0));
    for (int node = 0; node < 3000; ++node) push_front();
    for (int round = 0; round < 2; ++round) run_.collect(FakeCollection::young);
  }

  Serial slot(Serial node, std::size_t index) const { return heap_.model().objects.at(node).slots[index]; }
  void push_front() {
    const Serial first = slot(holder_, next), node = heap_.add_node(first);
    if (first != 0) heap_.set_slot(first, previous, node);
    heap_.set_slot(holder_, next, node);
  }

  /// With this limit, a round that makes a tenth of the list suspects ends in a whole search.
  void expect_no_whole_search(const std::function<void()>& change) {
    for (int round = 0; round < 12; ++round) {
      change();
      run_.collect(FakeCollection::young);
    }
    run_.finish();
    const std::vector<bool> followed = check_holds(Recording(run_.path()), 0.1).followed;
    EXPECT_EQ(std::vector(followed.begin() + 2, followed.end()), std::vector(12, true));
  }

  FakeRun run_{1};
  FakeHeap& heap_ = run_.heap();
  Serial holder_ = 0;
};

TEST_F(ChangingList, CostsLittleWhenItGrowsAtItsHead) {
  expect_no_whole_search([&] {
    for (int node = 0; node < 20; ++node) push_front();
    heap_.set_root(stack_root, slot(holder_, next));
  });
}

TEST_F(ChangingList, CostsLittleWhenItLosesItsHead) {
  expect_no_whole_search([&] {
    for (int node = 0; node < 20; ++node) heap_.set_slot(holder_, next, slot(slot(holder_, next), next));
    heap_.set_slot(slot(holder_, next), previous, 0);
  });
}

TEST_F(ChangingList, CostsLittleWhenItsHolderIsReplaced) {
  expect_no_whole_search([&] { heap_.set_root(global_root, holder_ = heap_.add_node(slot(holder_, next))); });
}

using LifeRow = std::array<std::uint64_t, 13>;

LifeRow row_of(const Life& life) {
  const ObjectRecord& object = life.object;
  return {raw(object.id),
          raw(object.address),
          raw(object.type),
          object.length,
          object.bytes,
          raw(object.space),
          raw(life.promoted),
          raw(life.unreachable),
          raw(life.last_seen),
          raw(life.reclaimed),
          raw(life.origin.arrival),
          raw(life.origin.collection),
          life.sample == nullptr ? 0 : raw(life.sample->site) + std::uint64_t{1}};
}

void expect_plain_lives(const Recording& recording) {
  std::vector<LifeRow> expected, found;
  Replay replay(recording);
  Lives plain(replay, [&](const Life& life) { expected.push_back(row_of(life)); });
  for (std::uint32_t index = 0; index < recording.collections().size(); ++index) plain.step(GcIndex{index});
  plain.finish();
  LifeTracker lives(no_change_limit);
  lives.on_end([&](const Life& life) { found.push_back(row_of(life)); });
  observe_trace(replay, std::array<Observer*, 1>{&lives});
  ASSERT_EQ(found.size(), expected.size());
  const auto [one, other] = std::ranges::mismatch(found, expected);
  if (one != found.end()) {
    EXPECT_EQ(*one, *other);
  }
}

TEST(LifeTracker, EqualsLivesOnTheFakeHeap) { for_all_fake_traces(expect_plain_lives); }
TEST(LifeTracker, EqualsLivesOnStoredTraces) { for_stored_traces(expect_plain_lives); }
TEST(LifeTracker, EqualsLivesOnServerTraces) { for_server_traces(expect_plain_lives); }

TEST(History, DatesADeathAsLivesDoes) {
  std::size_t dead = 0;
  for_fake_traces(3, {.style = FakeStyle::varied, .steps = 60}, [&](const Recording& recording) {
    std::vector<Life> lives;
    Replay replay(recording);
    Lives plain(replay, [&](const Life& life) { lives.push_back(life); });
    for (std::uint32_t index = 0; index < recording.collections().size(); ++index) plain.step(GcIndex{index});
    plain.finish();
    for (std::size_t index = 0; index < lives.size(); index += 10) {
      const Life& life = lives[index];
      const History history = history_of(replay, life.object.id);
      const auto when = [&](LifeEventKind kind) {
        const auto event = std::ranges::find(history.events, kind, &LifeEvent::kind);
        return event == history.events.end() ? never : event->state.collection;
      };
      EXPECT_EQ(when(LifeEventKind::promoted), life.promoted);
      EXPECT_EQ(std::min(when(LifeEventKind::reclaimed), when(LifeEventKind::lost)), life.reclaimed);
      // The fake collector also frees what a stale stack word seemed to hold just before.
      if (when(LifeEventKind::unreachable) == never && life.reclaimed != never) continue;
      EXPECT_EQ(when(LifeEventKind::unreachable), life.death()) << "object " << raw(life.object.id);
      dead += life.unreachable != never ? 1 : 0;
    }
  });
  EXPECT_GT(dead, 20U);
}

}  // namespace
}  // namespace heapreel::test
