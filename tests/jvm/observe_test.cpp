// States without a collection equal the JVM's own dumps, and keep identity.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "tests/jvm/recorded_run.h"
#include "tests/support/dump_fields.h"

namespace heapreel::test {
namespace {

TEST(Observations, EqualTheDumpsAndKeepIdentityThroughCollections) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const ScratchFolder folder;
    const Words flags = {agent_flag("output=run.reel,observe-every=50ms"), "-Xmx96m", "-Xmn24m"};
    Process java(jvm.command(flags + test_classes() + Words{"Stepped"}), {.folder = folder.path()});
    std::map<State, std::string> dumps;
    for (const std::string step : {"change", "young", "full"}) {
      java.write(step + "\n");
      ASSERT_EQ(java.read_line(), "1") << "the program sees the agent's thread";
      next_state(folder / "run.reel");
      java.write("change\n");
      java.read_line();
      wait_until_reading(java);
      // A dump of all objects does not collect, and the program is at rest until the next observation.
      ASSERT_EQ(run({"jattach", std::to_string(java.pid()), "dumpheap", folder / step, "-all"}).status, 0);
      dumps[next_state(folder / "run.reel")] = folder / step;
    }
    EXPECT_EQ(java.wait().err, "");

    Replay replay{Recording(folder / "run.reel")};
    expect_sound(replay.recording());
    EXPECT_THAT(replay.recording().gaps(), ::testing::IsEmpty());
    std::map<std::uint64_t, ObjectId> ids;
    for (const auto& [state, dump] : dumps) {
      SCOPED_TRACE(dump);
      ASSERT_TRUE(replay.recording().collections()[raw(state.collection)].is_observation());
      replay.seek(state);
      const Snapshot heap = replay.snapshot();
      expect_equals_dump(heap, dump);
      for (const auto& [address, number] : read_field_values(dump, "Numbered", "number")) {
        const ObjectId id = heap.id(heap.find(address));
        ASSERT_EQ(ids.emplace(number, id).first->second, id);
      }
    }
  }
}

TEST(Observations, DuringMarkingAndMixedCollectionsVerify) {
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    const RecordedRun recorded(jvm, eager_marking() + Words{"Rewire", "12", "6"},
                               "observe-every=1ms,pointers=live");
    EXPECT_GT(recorded.count(GcKind::observed), 5);
    expect_sound(recorded.recording());
    recorded.expect_identified();
  }
}

TEST(Observations, BeginAndEndARecordingThatForcesNoCollection) {
  for (const Jvm& jvm : some_jvms(2)) {
    SCOPED_TRACE(jvm);
    const RecordedRun recorded(jvm, {"-Xmn64m", "-Xcheck:jni", "Stepped"}, "observe-every=1h,no-final-gc");
    EXPECT_EQ(recorded.result().out + recorded.result().err, "");
    const Recording recording = recorded.recording();
    ASSERT_EQ(recording.collections().size(), 2);
    EXPECT_EQ(recording.cost().collections, 0);
    EXPECT_FALSE(recording.collections().front().at_exit);
    EXPECT_TRUE(recording.collections().back().at_exit);
    EXPECT_EQ(instances(recorded.snapshot(after(GcIndex{0})), "Numbered").size(), 0);
    EXPECT_EQ(instances(recorded.snapshot(after(GcIndex{1})), "Numbered").size(), 10'000);
  }
}

TEST(Observations, DoNotCountTowardsALimitOnCollections) {
  const RecordedRun recorded(some_jvms(0).front(), {"Bystander"}, "observe-every=1ms,gcs=3");
  EXPECT_EQ(recorded.recording().cost().collections, 3);
  EXPECT_GT(recorded.recording().cost().observations, 0);
}

}  // namespace
}  // namespace heapreel::test
