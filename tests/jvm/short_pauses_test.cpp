// Eden that is read after the pause, and light recordings, equal the JVM's own dumps and keep identity.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "rebuild/hprof/compare.h"
#include "tests/jvm/recorded_run.h"
#include "tests/support/dump_fields.h"

namespace heapreel::test {
namespace {

using ::testing::IsEmpty;

/// Runs Stepped under the agent.
class SteppedRun {
 public:
  SteppedRun(const Jvm& jvm, const std::string& options, const Words& flags = {})
      : java_(jvm.command(Words{agent_flag("output=run.reel," + options), "-Xms160m", "-Xmx160m", "-Xmn16m"} +
                          flags + test_classes() + Words{"Stepped"}),
              {.folder = folder_.path()}) {}

  void step(const std::string& line) {
    java_.write(line + "\n");
    java_.read_line();
    wait_until_reading(java_);
  }
  /// Of all objects, without a collection.
  std::string dump() {
    std::string path = folder_ / ("dump" + std::to_string(++dumps_));
    EXPECT_EQ(run({"jattach", std::to_string(java_.pid()), "dumpheap", path, "-all"}).status, 0);
    return path;
  }
  std::string trace() const { return folder_ / "run.reel"; }
  Recording finish() {
    EXPECT_EQ(java_.wait().err, "");
    Recording recording(trace());
    expect_sound(recording);
    EXPECT_THAT(recording.gaps(), IsEmpty());
    return recording;
  }

 private:
  ScratchFolder folder_;
  Process java_;
  int dumps_ = 0;
};

/// The addresses that each object of the class points to, by its own address.
std::map<Address, std::vector<Address>> graph_of(const Snapshot& heap, const std::string& class_name) {
  std::map<Address, std::vector<Address>> graph;
  for (const ObjectIndex object : instances(heap, class_name)) {
    std::vector<Address>& targets = graph[heap.address(object)];
    for (const ObjectIndex target : heap.slots(object))
      targets.push_back(target == no_object ? Address::null : heap.address(target));
    std::ranges::sort(targets);
  }
  return graph;
}

void expect_eden_equals_dump(const Jvm& jvm, const Words& flags) {
  SCOPED_TRACE(jvm);
  SteppedRun program(jvm, "final-gc=false", flags);
  program.step("young");
  program.step("change");
  const std::string dump = program.dump();
  const std::uint64_t dumped_ns =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  // This step makes only byte arrays until it has collected.
  program.step("young");
  Replay replay(program.finish());
  const std::vector<CollectionInfo>& pauses = replay.recording().collections();
  ASSERT_GE(pauses.size(), 4);
  const auto next = static_cast<GcIndex>(pauses.size() - 2);
  ASSERT_LT(replay.recording().run().start_unix_ns + pauses[raw(next) - 1].start_ns, dumped_ns);
  EXPECT_TRUE(pauses[raw(next)].read_after_pause);
  replay.seek(before(next));
  const Snapshot heap = replay.snapshot();
  const std::vector<ObjectIndex> numbered = instances(heap, "Numbered");
  EXPECT_GT(std::ranges::count_if(numbered,
                                  [&](ObjectIndex object) { return heap.space(object) == SpaceKind::eden; }),
            500);
  EXPECT_TRUE(graph_of(heap, "Numbered") ==
              graph_of(hprof::read_dump(dump, {.thread_names = false}).snapshot, "Numbered"));
}

TEST(EdenAfterThePause, EqualsADumpFromBeforeTheCollection) {
  for (const Jvm& jvm : every_jvm()) expect_eden_equals_dump(jvm, {});
}

TEST(EdenAfterThePause, TakesAMovedObjectsClassFromItsCopyWithCompactHeaders) {
  const std::vector<Jvm> jvms = some_jvms(0, 25);
  if (jvms.empty()) GTEST_SKIP() << "compact headers need JDK 25";
  for (const Jvm& jvm : jvms) expect_eden_equals_dump(jvm, {"-XX:+UseCompactObjectHeaders"});
}

TEST(EdenAfterThePause, HoldsTheFramesOfVirtualThreads) {
  const std::vector<Jvm> jvms = some_jvms(1, 21);
  if (jvms.empty()) GTEST_SKIP() << "virtual threads need JDK 21";
  for (const Jvm& jvm : jvms) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"-Xms96m", "Parked", "virtual", "1000"});
    run.expect_exact("joined");
    EXPECT_GT(run.count(&CollectionInfo::read_after_pause), 4);
  }
}

TEST(EdenAfterThePause, IsTheDefaultAndThePlainPathRemains) {
  const auto was_read_later = [](const CollectionInfo& info) { return info.read_after_pause; };
  const Jvm jvm = some_jvms(0).front();
  EXPECT_GT(RecordedRun(jvm, {"-Xms96m", "Rewire", "4"}).count(was_read_later), 4);
  EXPECT_EQ(RecordedRun(jvm, {"-Xms96m", "Rewire", "4"}, "shortcuts=never").count(was_read_later), 0);
}

TEST(EdenAfterThePause, IsNotCountedOnWhereARequestIsTooLargeForEden) {
  for (const Jvm& jvm : every_jvm()) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"-Xms96m", "Small", "refused"}, "shortcuts=always");
    run.expect_exact("done");
    EXPECT_GT(run.count(&CollectionInfo::read_after_pause), 2);
  }
}

/// Fails if a Numbered object of the dump changed its id, or has another's.
void expect_same_ids(const Snapshot& heap, const std::string& dump, std::map<std::uint64_t, ObjectId>& ids) {
  std::map<ObjectId, std::uint64_t> numbers;
  for (const auto& [number, id] : ids) numbers[id] = number;
  for (const auto& [address, number] : read_field_values(dump, "Numbered", "number")) {
    const ObjectIndex object = heap.find(address);
    if (object == no_object) continue;
    ASSERT_EQ(ids.emplace(number, heap.id(object)).first->second, heap.id(object));
    ASSERT_EQ(numbers.emplace(heap.id(object), number).first->second, number);
    ASSERT_EQ(heap.origin(object).arrival, Arrival::allocated);
  }
}

TEST(Light, StatesAfterSkippedCollectionsEqualTheDumpsAndKeepIdentity) {
  for (const Jvm& jvm : every_jvm()) {
    SCOPED_TRACE(jvm);
    SteppedRun program(jvm, "light=true,observe-every=300ms", {"-XX:MaxTenuringThreshold=3"});
    std::map<State, std::string> dumps;
    for (const std::string step : {"young", "full", "young"}) {
      for (const std::string& line : Words{"young", step, "young"}) program.step(line);
      const std::string dump = program.dump();
      dumps[next_state(program.trace())] = dump;
    }
    Replay replay(program.finish());
    const std::vector<CollectionInfo>& pauses = replay.recording().collections();
    EXPECT_GT(std::ranges::count_if(pauses, &CollectionInfo::lacks_before), 2);
    EXPECT_EQ(replay.recording().cost().forced_collections, 0);
    std::map<std::uint64_t, ObjectId> ids;
    for (const auto& [state, dump] : dumps) {
      SCOPED_TRACE(dump);
      replay.seek(state);
      const Snapshot heap = replay.snapshot();
      expect_equals_dump(heap, dump);
      expect_same_ids(heap, dump, ids);
    }
  }
}

std::size_t skipped(const Recording& recording, GcKind kind) {
  std::size_t count = 0;
  for (const CollectionInfo& info : recording.collections())
    count += std::ranges::count(info.skipped, kind, &SkippedCollection::kind);
  return count;
}

TEST(Light, SurvivorsKeepTheirIdsThroughYoungMixedAndFullCollections) {
  for (const Jvm& jvm : every_jvm()) {
    SCOPED_TRACE(jvm);
    const bool is_g1 = jvm.collector == "G1";
    // The JVM's clock decides whether a marking ends in time for a mixed collection.
    std::size_t mixed = 0;
    for (int runs = 0; runs < (is_g1 ? 8 : 1) && mixed == 0; ++runs) {
      const RecordedRun run(
          jvm, (is_g1 ? eager_marking() : Words{}) + Words{"-Xms96m", "Rewire", "20", is_g1 ? "20" : "0"},
          "light=true,observe-every=150ms");
      run.expect_exact("rewired");
      run.expect_identified();
      EXPECT_GT(skipped(run.recording(), GcKind::young), 8);
      mixed = skipped(run.recording(), GcKind::mixed);
    }
    EXPECT_EQ(mixed > 0, is_g1);
  }
}

TEST(Light, SurvivesTheRunUpToOutOfMemory) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    RecordedRun(jvm, {"-Xmx48m", "-Xmn16m", "-XX:-UseGCOverheadLimit", "Pressure"}, "light=true")
        .expect_exact("recovered");
  }
}

TEST(Light, LeavesOutGarbageAndKeepsTheSitesOfSurvivors) {
  const Jvm jvm = some_jvms(1).front();
  const RecordedRun run(jvm, {"-Xms96m", "Rewire", "30"}, "light=true,sample-interval=16k,gcs=12");
  Replay replay(run.recording());
  const std::vector<CollectionInfo>& pauses = replay.recording().collections();
  EXPECT_EQ(replay.recording().cost().collections, 12);
  ASSERT_TRUE(pauses.back().lacks_before);
  replay.seek(State::at_ordinal(2 * pauses.size() - 1));
  const Snapshot heap = replay.snapshot();
  const auto is_churn = [&](ObjectIndex array) { return heap.length(array) == 500; };
  EXPECT_LT(std::ranges::count_if(instances(heap, "byte[]"), is_churn), 20);
  const auto is_numbered = [&](const Sample& sample) {
    return heap.class_of(sample.object).name == "Numbered";
  };
  EXPECT_GT(std::ranges::count_if(heap.data().samples, is_numbered), 10);
}

TEST(Light, RotatesSegments) {
  const RecordedRun run(some_jvms(2).front(), {"-Xms96m", "Rewire", "40", "5"},
                        "light=true,observe-every=20ms,max-size=2m");
  EXPECT_GT(run.recording().dropped_collections(), 0);
  expect_sound(run.recording());
  run.expect_identified();
}

}  // namespace
}  // namespace heapreel::test
