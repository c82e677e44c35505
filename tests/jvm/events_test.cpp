// The heap stays exact, and identities hold, through everything that a collector can do.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tests/jvm/recorded_run.h"
#include "tracing/read/trace_reader.h"

namespace heapreel::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::SizeIs;

bool failed(const CollectionInfo& info) { return info.evacuation_failed; }

std::vector<Root> roots_of(const Snapshot& heap, ObjectIndex object) {
  std::vector<Root> roots;
  std::ranges::copy_if(heap.roots(), std::back_inserter(roots),
                       [&](const Root& root) { return root.object == object; });
  return roots;
}

ObjectIndex target(const Snapshot& heap, ObjectIndex object, const std::string& field) {
  const std::vector<FieldInfo>& fields = heap.class_of(object).fields;
  return heap.slots(
      object)[std::ranges::find(fields.rbegin(), fields.rend(), field, &FieldInfo::name).base() - 1 -
              fields.begin()];
}

/// For what a collector decides by the clock, so that a program can only make it likely. Records until
/// `has_happened` holds for a run. Every run must be exact.
void expect_exact_through(const std::function<RecordedRun()>& record, const std::string& output,
                          const std::function<bool(const RecordedRun&)>& has_happened) {
  constexpr int most_runs = 8;
  for (int runs = 0; runs < most_runs; ++runs) {
    const RecordedRun run = record();
    run.expect_exact(output);
    run.expect_identified();
    if (has_happened(run) || ::testing::Test::HasFailure()) return;
  }
  ADD_FAILURE() << "the event did not happen in " << most_runs << " runs";
}

TEST(Events, MarkingAndMixedCollections) {
  for (const Jvm& jvm : jvms_with("G1")) {
    SCOPED_TRACE(jvm);
    expect_exact_through(
        [&] {
          return RecordedRun(jvm, eager_marking() + Words{"Rewire", "30", "20"});
        },
        "rewired",
        [](const RecordedRun& run) { return run.count(GcKind::mixed) > 0 && run.count(GcKind::other) > 1; });
  }
}

TEST(Events, FailedPromotion) {
  const Words arguments = {"-Xms48m", "-Xmx48m", "-Xmn16m", "-XX:-UseAdaptiveSizePolicy", "Burst"};
  // Before JDK 25, a full collection follows in the same stop.
  const auto did_both = [](const CollectionInfo& info) {
    return info.kind == GcKind::full && info.scavenged;
  };
  for (const Jvm& jvm : every_jvm()) {
    if (jvm.collector == "G1") continue;
    SCOPED_TRACE(jvm);
    expect_exact_through([&] { return RecordedRun(jvm, arguments); }, "kept",
                         [&](const RecordedRun& run) {
                           return (jvm.major >= 25 ? run.count(failed) : run.count(did_both)) > 0;
                         });
  }
}

TEST(Events, FailedEvacuationsAndTheRunUpToOutOfMemory) {
  std::vector<Jvm> jvms = jvms_with("G1");
  std::ranges::copy_if(some_jvms(1), std::back_inserter(jvms),
                       [](const Jvm& jvm) { return jvm.collector != "G1"; });
  for (const Jvm& jvm : jvms) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"-Xmx48m", "-Xmn16m", "-XX:-UseGCOverheadLimit", "Pressure"});
    run.expect_exact("recovered");
    run.expect_identified();
    EXPECT_GT(run.count(GcKind::full), 5);
    EXPECT_TRUE(jvm.collector != "G1" || run.count(failed) > 0);
  }
}

TEST(Events, SeveralCollectionsInOneStop) {
  for (const Jvm& jvm : jvms_with("Parallel")) {
    if (jvm.major >= 25) continue;
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"-XX:+ScavengeBeforeFullGC", "Rewire", "12"});
    run.expect_exact("rewired");
    run.expect_identified();
    EXPECT_GT(
        run.count([](const CollectionInfo& info) { return info.kind == GcKind::full && info.scavenged; }), 1);
  }
}

TEST(Events, HeapGrowsAndShrinks) {
  const Words arguments = {"-XX:InitialHeapSize=48m",
                           "-XX:MinHeapSize=8m",
                           "-XX:OldSize=4m",
                           "-XX:+IgnoreUnrecognizedVMOptions",
                           "-Xmx150m",
                           "-XX:GCTimeRatio=1",
                           "-XX:MaxHeapFreeRatio=50",
                           "-XX:-ShrinkHeapInSteps",
                           "Small",
                           "shrink"};
  const auto has_shrunk = [](const RecordedRun& run) {
    return !std::ranges::is_sorted(run.recording().collections(), {}, &CollectionInfo::committed_bytes);
  };
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    expect_exact_through([&] { return RecordedRun(jvm, arguments, "shortcuts=always", Flags::defaults); },
                         "done", has_shrunk);
  }
}

TEST(Events, SurvivorSpaceIsUnmappedInThePause) {
  const Words arguments = {"-XX:InitialHeapSize=300m",
                           "-XX:MinHeapSize=8m",
                           "-Xmx300m",
                           "-XX:GCTimeRatio=1",
                           "-XX:YoungGenerationSizeIncrement=100",
                           "-XX:AdaptiveSizeDecrementScaleFactor=2",
                           "Rewire",
                           "10",
                           "20"};
  const auto has_lost_moves = [](const RecordedRun& run) {
    const Recording recording = run.recording();
    const auto read = [&](const Chunk& chunk) {
      return read_checkpoint(chunk, recording.run()).moves_complete;
    };
    return std::ranges::any_of(recording.reader().collections(), [&](const StoredCollection& stored) {
      return stored.header.info.kind == GcKind::young && !failed(stored.header.info) &&
             !recording.reader().read(stored, {ChunkKind::checkpoint, Side::after}, read);
    });
  };
  for (const Jvm& jvm : jvms_with("Parallel")) {
    SCOPED_TRACE(jvm);
    expect_exact_through([&] { return RecordedRun(jvm, arguments, "", Flags::defaults); }, "rewired",
                         has_lost_moves);
  }
}

// A small metaspace makes the JVM collect for metadata, which nests its brackets. A compiler that
// worked in the background could hold a loader through the last collection.
TEST(Events, ClassesComeAndGo) {
  for (const Jvm& jvm : some_jvms(2)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, eager_marking() + Words{"-XX:MetaspaceSize=1m", "-XX:MaxMetaspaceSize=12m",
                                                       "-Xbatch", "Unloading"});
    run.expect_exact("loaders left: 2\n");
    run.expect_identified();
    EXPECT_GT(run.count([](const CollectionInfo& info) { return info.cause.starts_with("Metadata"); }), 0);
    EXPECT_GT(run.recording().collections().back().classes_unloaded, 5'000);

    const Snapshot heap = run.snapshot(after(run.check_points().back()));
    std::set<LoaderId> loaders;
    for (const ObjectIndex plugin : instances(heap, "Unloading$Plugin"))
      loaders.insert(heap.class_of(plugin).loader);
    ASSERT_THAT(loaders, SizeIs(2));
    EXPECT_EQ(heap.catalog()[*loaders.begin()].name, "Unloading$Loader");
    EXPECT_THAT(heap.catalog().classes,
                Contains(Field(&ClassInfo::name, ::testing::StartsWith("Unloading$Hidden/0x"))));
  }
}

TEST(Events, ReferencesOfEveryStrengthAreCleared) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, eager_marking() + Words{"-XX:SoftRefLRUPolicyMSPerMB=0", "Clearing"});
    run.expect_exact("cleared");
    run.expect_identified();
  }
}

TEST(Events, VirtualThreadsHoldTheirLocals) {
  const std::vector<Jvm> jvms = some_jvms(0, 21);
  if (jvms.empty()) GTEST_SKIP() << "virtual threads need JDK 21";
  for (const Jvm& jvm : jvms) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"Parked", "virtual", "1000"});
    run.expect_exact("joined");
    run.expect_identified();
    // Some chunks are fresh in the first state, and all have bitmaps in the second.
    for (const State state : {before(run.check_points().front()), after(run.check_points().back())}) {
      const Snapshot heap = run.snapshot(state);
      std::set<ObjectIndex> held;
      for (const ObjectIndex thread : instances(heap, "java.lang.VirtualThread")) {
        for (ObjectIndex chunk = target(heap, target(heap, thread, "cont"), "tail"); chunk != no_object;
             chunk = target(heap, chunk, "parent")) {
          for (const ObjectIndex local : heap.slots(chunk)) held.insert(local);
        }
      }
      const std::vector<ObjectIndex> arrays = instances(heap, "Parked$Element[]");
      EXPECT_THAT(arrays, SizeIs(1000));
      EXPECT_TRUE(std::ranges::includes(held, arrays));
    }
  }
}

TEST(Events, PlatformThreadsHoldTheirLocals) {
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"Parked", "platform", "500"});
    run.expect_exact("joined");
    run.expect_identified();
    const Snapshot heap = run.snapshot(after(run.check_points().back()));
    std::set<std::string> holders;
    for (const ObjectIndex array : instances(heap, "Parked$Element[]")) {
      for (const Root& root : roots_of(heap, array)) {
        if (root.kind == RootKind::stack) holders.insert(heap.catalog()[root.thread].name);
      }
    }
    // A stale word on another thread's stack may hit one too.
    for (int number = 0; number < 500; ++number)
      EXPECT_TRUE(holders.contains("holder-" + std::to_string(number))) << number;
  }
}

TEST(Events, JniReferencesAndCriticalSections) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const bool pins = jvm.major >= 22 && jvm.collector == "G1";
    const RecordedRun run(jvm, {"Natives", test_library(), pins ? "pins" : "waits"});
    run.expect_exact("released");
    run.expect_identified();
    const Snapshot heap = run.snapshot(after(run.check_points().front()));
    EXPECT_THAT(roots_of(heap, instances(heap, "Natives$Global").at(0)),
                Contains(Field(&Root::kind, RootKind::jni_global)));
    EXPECT_THAT(roots_of(heap, instances(heap, "Natives$Local").at(0)),
                Contains(Field(&Root::kind, RootKind::jni_local)));
    if (pins) {
      EXPECT_GT(run.count(failed), 0);
    }
  }
}

TEST(Events, ArrayOfMoreThan2GiB) {
  const std::vector<Jvm> jvms = tests_everything() ? some_jvms(0) : std::vector{jvms_with("G1").back()};
  for (const Jvm& jvm : jvms) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"-Xmx3g", "-XX:HeapDumpGzipLevel=1", "Small", "huge"});
    run.expect_exact("done");
    const Snapshot heap = run.snapshot(after(run.check_points().back()));
    std::uint64_t largest = 0;
    for (const ObjectIndex array : instances(heap, "long[]")) largest = std::max(largest, heap.bytes(array));
    EXPECT_EQ(largest, 16 + 8 * 280'000'000ULL);
  }
}

TEST(Events, StoreIntoASurvivorShowsInTheNextState) {
  for (const Jvm& jvm : some_jvms(2)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"-Xmn32m", "-Xms96m", "-XX:-UseAdaptiveSizePolicy", "Small", "store"},
                          "final-gc=false");
    const auto last = static_cast<std::uint32_t>(run.recording().collections().size() - 1);
    const Snapshot earlier = run.snapshot(after(GcIndex{last - 1}));
    const ObjectIndex survivor = instances(earlier, "Small$Survivor").at(0);
    EXPECT_EQ(earlier.space(survivor), SpaceKind::survivor);
    EXPECT_THAT(earlier.slots(survivor), ElementsAre(no_object));
    const Snapshot later = run.snapshot(before(GcIndex{last}));
    EXPECT_THAT(later.slots(later.find(earlier.id(survivor))),
                ElementsAre(instances(later, "Small$Stored").at(0)));
  }
}

TEST(Events, UnannouncedCollectionIsAGap) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"Small", "histogram"});
    run.expect_exact("done");
    const bool is_unannounced = jvm.major < 25 && jvm.collector != "G1";
    EXPECT_THAT(run.recording().gaps(), SizeIs(is_unannounced ? 1 : 0));
    const Snapshot heap = run.snapshot(after(run.check_points().back()));
    EXPECT_EQ(heap.origin(instances(heap, "Numbered[]").at(0)).arrival,
              is_unannounced ? Arrival::unidentified : Arrival::allocated);
  }
}

TEST(Events, ADerivedPointerGivesNoObjectADeadOnesId) {
  for (const Jvm& jvm : jvms_with("G1")) {
    SCOPED_TRACE(jvm);
    RecordedRun(jvm, {"-Xbatch", "Derived"}).expect_exact("done");
  }
}

TEST(Events, NamesAreUtf8) {
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"Small", "names"});
    run.expect_exact("done");
    const Snapshot heap = run.snapshot(after(run.check_points().back()));
    EXPECT_THAT(heap.class_of(instances(heap, "Small$Größe").at(0)).fields,
                ElementsAre(Field(&FieldInfo::name, "名前"), Field(&FieldInfo::name, "𝒳")));
    EXPECT_THAT(heap.catalog().threads, Contains(Field(&ThreadInfo::name, "名前 😀 \uFFFD")));
  }
}

}  // namespace
}  // namespace heapreel::test
