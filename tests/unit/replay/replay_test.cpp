// Replay equals the model of a fake heap, whatever its collector does.
#include "rebuild/replay/replay.h"

#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <thread>

#include "rebuild/replay/keyframe_ids.h"
#include "rebuild/replay/verify.h"
#include "tests/support/fake_run.h"

namespace heapreel::test {
namespace {

using ::testing::IsEmpty;

void expect_equal(const Snapshot& heap, const Model& model, const Model* survivors = nullptr) {
  ASSERT_EQ(heap.size(), model.objects.size());
  const auto index_of = [&](Serial serial) {
    return model.objects.contains(serial) ? heap.find(model.objects.at(serial).address) : no_object;
  };
  for (const auto& [serial, expected] : model.objects) {
    const ObjectIndex object = index_of(serial);
    ASSERT_NE(object, no_object);
    ASSERT_EQ(heap.class_id(object), expected.type);
    ASSERT_EQ(heap.length(object), expected.length);
    if (!heap.data().has_garbage_pointers && !survivors->objects.contains(serial)) continue;
    std::vector<ObjectIndex> slots;
    std::ranges::transform(expected.slots, std::back_inserter(slots), index_of);
    ASSERT_TRUE(std::ranges::equal(heap.slots(object), slots)) << "object " << serial;
  }
  for (const Serial root : model.roots) {
    ASSERT_TRUE(root == 0 || std::ranges::count(heap.roots(), index_of(root), &Root::object) > 0);
  }
}

/// One id for each serial and one serial for each id, from gap to gap.
class Ledger {
 public:
  void forget_serials() { ids_.clear(); }
  void check(const Snapshot& heap, const Model& model) {
    for (const auto& [serial, object] : model.objects) {
      const ObjectId id = heap.id(heap.find(object.address));
      ASSERT_EQ(ids_.emplace(serial, id).first->second, id) << "object " << serial;
      ASSERT_EQ(serials_.emplace(id, serial).first->second, serial);
    }
  }

 private:
  std::map<Serial, ObjectId> ids_;
  std::map<ObjectId, Serial> serials_;
};

void expect_totals(Replay& replay, const Model& earlier, const Model& later) {
  std::size_t moved = 0;
  for (const auto& [serial, object] : later.objects)
    moved += earlier.objects.at(serial).address != object.address ? 1 : 0;
  EXPECT_EQ(replay.totals().moved.objects, moved);
  EXPECT_EQ(replay.moves().size(), moved);
  EXPECT_EQ(replay.totals().died.objects, earlier.objects.size() - later.objects.size());
  EXPECT_EQ(replay.totals().unidentified.objects, 0);
}

void expect_replay_equals_model(const FakeRun& run) {
  const Recording recording(run.path());
  const auto models = std::span(run.models()).subspan(2 * recording.dropped_collections());
  ASSERT_EQ(2 * recording.collections().size(), models.size());
  EXPECT_THAT(verify(recording).problems, IsEmpty());
  Replay replay(recording);
  Ledger ledger;
  for (std::size_t ordinal = 0; ordinal < models.size(); ++ordinal) {
    const State state = State::at_ordinal(ordinal);
    SCOPED_TRACE(to_string(state));
    if (state.side == Side::before &&
        std::ranges::count(recording.gaps(), state.collection, &Gap::collection) > 0) {
      ledger.forget_serials();
    }
    replay.seek(state);
    const Snapshot heap = replay.snapshot();
    ASSERT_NO_FATAL_FAILURE(expect_equal(heap, models[ordinal], &models[ordinal | 1]));
    ASSERT_NO_FATAL_FAILURE(ledger.check(heap, models[ordinal]));
    if (state.side == Side::after) expect_totals(replay, models[ordinal - 1], models[ordinal]);
  }
}

void for_seeds(std::uint32_t count, const FakeRunOptions& options,
               const std::function<void(const FakeRun&)>& check) {
  for (std::uint32_t seed = 1; seed <= count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    FakeRun run(seed, options);
    run.collect(25);
    run.finish();
    check(run);
  }
}

TEST(Replay, EqualsTheModel) { for_seeds(24, {}, expect_replay_equals_model); }
TEST(Replay, EqualsTheModelWithLivePointers) {
  for_seeds(8, {.pointers = PointerMode::live}, expect_replay_equals_model);
}
TEST(Replay, EqualsTheModelAcrossGaps) { for_seeds(8, {.gaps = true}, expect_replay_equals_model); }
TEST(Replay, EqualsTheModelAcrossSegments) {
  for_seeds(8, {.max_bytes = 60 << 10}, expect_replay_equals_model);
}

TEST(Replay, EqualsTheModelAtObservations) {
  for_seeds(4, {.observes = true}, expect_replay_equals_model);
  for_seeds(4, {.pointers = PointerMode::live, .max_bytes = 60 << 10, .gaps = true, .observes = true},
            expect_replay_equals_model);
}

TEST(Replay, NeverGivesAnObjectAnotherOnesIdAmongDerivedPointers) {
  Amount unidentified;
  Amount survivors;
  for_seeds(24, {.derived_pointers = true, .steps = 100}, [&](const FakeRun& run) {
    Replay replay{Recording(run.path())};
    std::map<ObjectId, Serial> serials;
    for (std::size_t ordinal = 0; ordinal < run.models().size(); ++ordinal) {
      replay.seek(State::at_ordinal(ordinal));
      const Snapshot heap = replay.snapshot();
      ASSERT_NO_FATAL_FAILURE(expect_equal(heap, run.models()[ordinal]));
      for (const auto& [serial, object] : run.models()[ordinal].objects)
        ASSERT_EQ(serials.emplace(heap.id(heap.find(object.address)), serial).first->second, serial);
      if (replay.state().side == Side::before) continue;
      unidentified += replay.totals().unidentified;
      survivors += replay.totals().after;
    }
  });
  EXPECT_GT(unidentified.objects, 0) << "no evidence competed";
  EXPECT_LT(unidentified.objects * 100, survivors.objects);
}

TEST(Replay, GivesTheSameHeapFromAKeyframe) {
  for_seeds(6, {.max_bytes = 200 << 10, .gaps = true}, [](const FakeRun& run) {
    const Recording recording(run.path());
    for (std::size_t ordinal = 0; ordinal < 2 * recording.collections().size(); ++ordinal) {
      Replay replay(recording, {.identity = false});
      replay.seek(State::at_ordinal(ordinal));
      expect_equal(replay.take_snapshot(), run.models()[2 * recording.dropped_collections() + ordinal]);
    }
  });
}

TEST(Replay, GivesTheSameIdsOnAnyNumberOfThreads) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 8);
  for_seeds(4, {.gaps = true, .derived_pointers = true}, [](const FakeRun& run) {
    const auto last_ids = [&](int threads) {
      return tbb::task_arena(threads).execute([&] {
        Replay replay{Recording(run.path())};
        replay.seek(State::at_ordinal(run.models().size() - 2));
        return replay.snapshot().data().ids;
      });
    };
    EXPECT_EQ(last_ids(1), last_ids(8));
  });
}

class KeyframesInMemory : public KeyframeCache {
 public:
  std::optional<KeyframeIds> load(const Recording& /*recording*/, State keyframe) override {
    return kept_.contains(keyframe) ? std::optional(kept_.at(keyframe)) : std::nullopt;
  }
  bool wants(const Recording& /*recording*/, std::uint64_t /*objects*/) const override { return true; }
  void store(const Recording& /*recording*/, State keyframe, KeyframeIds ids) override {
    kept_[keyframe] = std::move(ids);
  }

 private:
  std::map<State, KeyframeIds> kept_;
};

TEST(Replay, GivesTheSameIdsFromAKeptKeyframeInFewerSteps) {
  std::size_t plain_steps = 0;
  std::size_t resumed_steps = 0;
  for_seeds(3, {.max_bytes = 400 << 10, .gaps = true}, [&](const FakeRun& run) {
    const Recording recording(run.path());
    Replay plain(recording, {.progress = [&](std::size_t, std::size_t) { ++plain_steps; }});
    Replay resumed(recording, {.progress = [&](std::size_t, std::size_t) { ++resumed_steps; },
                               .keyframes = std::make_shared<KeyframesInMemory>()});
    for (std::size_t ordinal = 2 * recording.collections().size(); ordinal-- > 0;) {
      plain.seek(State::at_ordinal(ordinal));
      resumed.seek(State::at_ordinal(ordinal));
      const Snapshot expected = plain.snapshot();
      const Snapshot heap = resumed.snapshot();
      ASSERT_EQ(heap.data().ids, expected.data().ids);
      for (ObjectIndex object = 0; object < heap.size(); ++object) {
        ASSERT_EQ(heap.origin(object), expected.origin(object));
        ASSERT_EQ(heap.space(object), expected.space(object));
      }
      if (plain.state().side == Side::after) {
        ASSERT_EQ(resumed.totals().died, plain.totals().died);
      }
    }
  });
  EXPECT_LT(resumed_steps, plain_steps);
}

TEST(Replay, FollowsATraceThatIsStillBeingWritten) {
  FakeRun run(5);
  std::optional<Replay> replay;
  Ledger ledger;
  for (std::size_t collections = 3; collections <= 18; collections += 3) {
    run.collect(3);
    while (std::filesystem::file_size(run.path()) < 1000 ||
           Recording(run.path()).collections().size() < collections) {
      std::this_thread::yield();
    }
    const Recording recording(run.path());
    EXPECT_FALSE(recording.complete());
    if (!replay) replay.emplace(recording);
    replay->extend(recording);
    replay->seek(State::at_ordinal(2 * collections - 1));
    expect_equal(replay->snapshot(), run.models().back());
    ledger.check(replay->snapshot(), run.models().back());
  }
}

TEST(Replay, CanLeaveOutNewGarbageAndNothingElse) {
  for_seeds(3, {}, [](const FakeRun& run) {
    Replay replay{Recording(run.path())};
    for (std::size_t ordinal = 2; ordinal < run.models().size(); ordinal += 2) {
      replay.seek(State::at_ordinal(ordinal));
      const Snapshot lean = replay.snapshot_without_new_garbage();
      const Snapshot whole = replay.snapshot();
      expect_equal(whole, run.models()[ordinal]);
      std::vector<Serial> holders = run.models()[ordinal].roots;
      for (const auto& [serial, object] : run.models()[ordinal].objects) {
        const ObjectIndex index = whole.find(object.address);
        const bool is_root = std::ranges::count(whole.roots(), index, &Root::object) > 0;
        if (is_root || whole.space(index) != SpaceKind::eden ||
            run.models()[ordinal - 1].objects.contains(serial))
          holders.push_back(serial);
      }
      Model expected = run.models()[ordinal];
      const std::set<Serial> kept = expected.reach(holders);
      std::erase_if(expected.objects, [&](const auto& entry) { return !kept.contains(entry.first); });
      expect_equal(lean, expected);
    }
  });
}

TEST(Replay, VisitsAndFindsNewObjectsWithoutASnapshot) {
  FakeRun run(7);
  run.collect(4);
  run.finish();
  Replay replay{Recording(run.path())};
  replay.seek(before(GcIndex{3}));
  std::vector<ObjectRecord> born;
  replay.visit_allocations(
      [&](std::span<const ObjectRecord> some) { born.insert(born.end(), some.begin(), some.end()); }, true);
  EXPECT_EQ(born.size(), run.models()[6].objects.size() - run.models()[5].objects.size());
  EXPECT_TRUE(std::ranges::is_sorted(born, {}, &ObjectRecord::id));
  EXPECT_EQ(replay.find(born.back().id).value_or(ObjectRecord{}).address, born.back().address);
  EXPECT_EQ(replay.find(ObjectId{raw(born.back().id) + 1}), std::nullopt);
  const Snapshot heap = replay.snapshot();
  for (const ObjectRecord& object : born) {
    EXPECT_EQ(heap.id(heap.find(object.address)), object.id);
    EXPECT_EQ(heap.origin(heap.find(object.address)), (Origin{GcIndex{3}, Arrival::allocated}));
  }
}

}  // namespace
}  // namespace heapreel::test
