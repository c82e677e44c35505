// Under ZGC and Shenandoah, the states of a program at rest equal the JVM's dumps and histograms, and objects
// keep their ids from one rest to the next.
#include <gmock/gmock.h>

#include <algorithm>
#include <thread>

#include "rebuild/hprof/compare.h"
#include "rebuild/replay/verify.h"
#include "tests/jvm/recorded_run.h"

namespace heapreel::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string recording_options = "output=run.reel,observe-every=100ms,";

/// What the JVM said about its heap at one state.
struct Rest {
  State state;
  std::string dump;
  Histogram histogram;
};

void expect_histogram(const Snapshot& heap, const Snapshot& dumped, Histogram histogram) {
  Histogram rebuilt;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (dumped.find(heap.address(object)) != no_object)
      rebuilt[heap.class_of(object).name] += {1, heap.bytes(object)};
  }
  // A dump lacks the class objects of classes that are not loaded.
  rebuilt.erase("java.lang.Class");
  EXPECT_GT(rebuilt.size(), 100);
  for (const auto& [name, amount] : rebuilt) {
    EXPECT_EQ(amount.objects, histogram[name].objects) << name;
    EXPECT_EQ(amount.bytes, histogram[name].bytes) << name;
  }
}

/// Runs a program that rests at each of its check points.
class RestingRun {
 public:
  RestingRun(const Jvm& jvm, const Words& arguments)
      : java_(jvm.command(Words{"-Xmx128m", "-Drest=true", "-XX:+UnlockDiagnosticVMOptions",
                                "-XX:+UnlockExperimentalVMOptions"} +
                          test_classes() + arguments),
              {.folder = folder_.path()}) {}

  /// Loads the agent at the first rest.
  void attach() {
    has_line_ = java_.read_line().value_or("").starts_with("at rest");
    tool({"load", agent_library(), "true", recording_options});
    while (std::filesystem::is_empty(trace())) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  /// Runs to the end, which must print `output`.
  Recording finish(const std::string& output) {
    std::string line = has_line_ ? "at rest" : java_.read_line().value_or("");
    for (; line.starts_with("at rest"); line = java_.read_line().value_or("")) {
      wait_until_reading(java_);
      look();
      java_.write("\n");
    }
    EXPECT_THAT(line, HasSubstr(output));
    const RunResult result = java_.wait();
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, ::testing::Not(HasSubstr("heapreel: ")));
    Recording recording(trace());
    EXPECT_TRUE(recording.complete());
    expect_sound(recording);
    compare(recording);
    return recording;
  }

  const IdentityLedger& ledger() const { return ledger_; }

 private:
  std::string trace() const { return folder_ / "run.reel"; }

  std::string tool(const Words& words) {
    const RunResult result = run(Words{"jattach", std::to_string(java_.pid())} + words);
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    return result.out;
  }

  // The collector may begin a cycle of its own accord, and then the addresses change.
  void look() {
    for (int tries = 0; tries < 20; ++tries) {
      const State earlier = next_state(trace());
      Rest rest{.dump = folder_ / ("dump" + std::to_string(++dumps_))};
      tool({"dumpheap", rest.dump, "-all"});
      rest.histogram = read_histogram(tool({"inspectheap", "-all"}));
      rest.state = next_state(trace());
      const Recording recording(trace());
      const auto since =
          std::span(recording.collections())
              .subspan(raw(earlier.collection) + 1, raw(rest.state.collection) - raw(earlier.collection));
      if (std::ranges::all_of(since,
                              [](const auto& info) { return info.is_observation() && info.skipped.empty(); }))
        return rests_.push_back(std::move(rest));
    }
    ADD_FAILURE() << "the collector does not come to rest";
  }

  void compare(const Recording& recording) {
    EXPECT_GE(rests_.size(), 2);
    Replay replay(recording);
    for (const Rest& rest : rests_) {
      SCOPED_TRACE(to_string(rest.state));
      replay.seek(rest.state);
      const Snapshot heap = replay.snapshot();
      const hprof::Dump dump = hprof::read_dump(rest.dump, {.thread_names = false});
      const hprof::Comparison comparison = hprof::compare_reachable(heap, dump, 5);
      EXPECT_EQ(comparison.differences, 0) << ::testing::PrintToString(comparison.first_differences);
      EXPECT_GT(comparison.references, 10'000);
      EXPECT_GT(comparison.roots, 100);
      expect_histogram(heap, dump.snapshot, rest.histogram);
      ledger_.check(heap, rest.dump);
    }
  }

  ScratchFolder folder_;
  Process java_;
  bool has_line_ = false;
  int dumps_ = 0;
  std::vector<Rest> rests_;
  IdentityLedger ledger_;
};

/// Expects that no object lost its id.
Recording expect_exact(const Jvm& jvm, const Words& arguments, const std::string& output,
                       const std::string& options = "") {
  // On a busy machine, a few degenerated collections in a row would bring a full one, and so a gap.
  RestingRun run(
      jvm, Words{"-XX:ShenandoahFullGCThreshold=1000", agent_flag(recording_options + options)} + arguments);
  Recording recording = run.finish(output);
  EXPECT_THAT(recording.gaps(), IsEmpty());
  EXPECT_GT(run.ledger().kept(), 500);
  return recording;
}

std::size_t count_pauses(const Recording& recording, const std::string& phase) {
  std::size_t count = 0;
  for (const CollectionInfo& info : recording.collections()) {
    count += info.phase.name == phase ? 1 : 0;
    count +=
        std::ranges::count_if(info.skipped, [&](const auto& pause) { return pause.phase.name == phase; });
  }
  return count;
}

Words frequent_cycles(const Jvm& jvm) {
  return {"-XX:+UnlockExperimentalVMOptions", jvm.collector == "Z" ? "-XX:ZCollectionIntervalMajor=0.02"
                                                                   : "-XX:ShenandoahGuaranteedGCInterval=20"};
}

/// The leak verdict uses this sum as a clock.
void expect_allocation_counted(const Jvm& jvm, const Words& arguments) {
  const RecordedRun run(jvm, Words{"-Xmx192m"} + arguments, "observe-every=100ms,", Flags::defaults);
  const Recording recording = run.recording();
  Replay replay(recording);
  std::uint64_t bytes = 0;
  for (std::uint32_t index = 0; index < recording.collections().size(); ++index) {
    replay.seek(after(GcIndex{index}));
    bytes += replay.totals().allocated.bytes + recording.collections()[index].unread_bytes;
  }
  EXPECT_NEAR(static_cast<double>(bytes) / std::stod(run.result().out), 1, 0.05);
}

std::string name_of_test(const ::testing::TestParamInfo<Jvm>& info) {
  return info.param.collector + std::to_string(info.param.major);
}

class Concurrent : public ::testing::TestWithParam<Jvm> {};
INSTANTIATE_TEST_SUITE_P(, Concurrent, ::testing::ValuesIn(concurrent_jvms()), name_of_test);

TEST_P(Concurrent, RewiredObjectsKeepTheirIdsThroughRelocation) {
  const Recording recording = expect_exact(GetParam(), {"Rewire", "8"}, "rewired");
  EXPECT_TRUE(recording.run().concurrent);
  EXPECT_GE(recording.cost().collections, 16);
  EXPECT_GE(count_pauses(recording, GetParam().collector == "Z" ? "Young Mark End" : "Final Mark"), 8);
  const Verification verification = verify(recording);
  EXPECT_GT(verification.moves, 5'000);
  EXPECT_EQ(verification.unidentified.objects, 0);
}

TEST_P(Concurrent, ACycleBeginsBeforeTheAgentDoes) {
  const RecordedRun run(GetParam(), frequent_cycles(GetParam()) + Words{"-Xmx128m", "Unloading"}, "",
                        Flags::defaults);
  EXPECT_THAT(run.result().err, ::testing::Not(HasSubstr("heapreel: ")));
  expect_sound(run.recording());
}

TEST_P(Concurrent, TheTraceHasAStateAtTheExitOrSaysThatItHasNone) {
  const RecordedRun run(GetParam(), frequent_cycles(GetParam()) + Words{"-Xmx128m", "Unloading"}, "",
                        Flags::defaults);
  const Recording recording = run.recording();
  const bool has_one = !recording.collections().empty() && recording.collections().back().at_exit;
  EXPECT_NE(recording.lacks_last_state(), has_one);
}

TEST_P(Concurrent, WhatIsReadAndUnreadAddsUpToWhatWasAllocated) {
  expect_allocation_counted(GetParam(), frequent_cycles(GetParam()) + Words{"Garbage"});
}

TEST_P(Concurrent, ClassesAreUnloaded) {
  const Recording recording = expect_exact(GetParam(), {"-Xmx48m", "Unloading"}, "loaders left");
  // Only those count that some state had.
  EXPECT_GT(recording.collections().back().classes_unloaded, 70);
}

TEST_P(Concurrent, ParkedThreadsHoldTheirLocals) {
  expect_exact(GetParam(), {"Parked", GetParam().major >= 21 ? "virtual" : "platform", "600"}, "joined");
}

TEST_P(Concurrent, TheAgentIsAttachedAfterManyCycles) {
  RestingRun run(GetParam(), {"Racing"});
  run.attach();
  const Recording recording = run.finish("finished");
  EXPECT_TRUE(recording.run().attached);
  if (recording.gaps().empty()) {
    EXPECT_GT(run.ledger().kept(), 100'000);
  }
}

TEST_P(Concurrent, TheProgramOutrunsTheCollector) {
  const bool is_z = GetParam().collector == "Z";
  const Words flags = is_z ? Words{"-XX:+ZStressRelocateInPlace", "-XX:ZTenuringThreshold=1"}
                           : Words{"-XX:ShenandoahGCHeuristics=static", "-XX:ShenandoahMinFreeThreshold=12",
                                   "-XX:-ShenandoahPacing", "-XX:ShenandoahFullGCThreshold=1000"};
  RestingRun run(GetParam(), flags + Words{agent_flag(recording_options), "Racing"});
  const Recording recording = run.finish("finished");
  EXPECT_GT(count_pauses(recording, is_z ? "Old Relocate Start" : "Degenerated GC"), 0);
  EXPECT_LE(recording.gaps().size(), count_pauses(recording, "Full GC"));
  if (recording.gaps().empty()) {
    EXPECT_GT(run.ledger().kept(), 200'000);
  }
}

TEST_P(Concurrent, OtherLayoutsAndSegments) {
  const char* layout = GetParam().major == 25   ? "-XX:+UseCompactObjectHeaders"
                       : GetParam().major == 21 ? "-XX:ObjectAlignmentInBytes=16"
                                                : "-XX:-UseCompressedOops";
  const Recording recording =
      expect_exact(GetParam(), {layout, "Rewire", "4"}, "rewired", "sample-interval=16k,max-size=200m");
  Replay replay(recording);
  replay.seek(State::at_ordinal(2 * recording.collections().size() - 1));
  const Snapshot heap = replay.snapshot();
  const auto is_numbered = [&](const Sample& sample) {
    return heap.class_of(sample.object).name == "Numbered";
  };
  EXPECT_GT(std::ranges::count_if(heap.data().samples, is_numbered), 10);
}

TEST_P(Concurrent, TheHeapIsLargerThan4GiB) {
  if (GetParam().major != concurrent_jvms().back().major && !tests_everything())
    GTEST_SKIP() << "it needs 5 GiB, so only the newest JDK runs it without --all";
  Replay replay(expect_exact(GetParam(), {"-Xmx6g", "Ballast"}, "unloaded"));
  std::uint64_t most_bytes = 0;
  for (std::uint32_t index = 0; index < replay.recording().collections().size(); ++index) {
    replay.seek(after(GcIndex{index}));
    most_bytes = std::max(most_bytes, replay.totals().after.bytes);
  }
  EXPECT_GT(most_bytes, std::uint64_t{17} << 28);
}

class Shenandoah : public ::testing::TestWithParam<Jvm> {};
INSTANTIATE_TEST_SUITE_P(, Shenandoah, ::testing::ValuesIn(jvms_with("Shenandoah")), name_of_test);

TEST_P(Shenandoah, ObjectsAreMatchedAcrossARequestedFullCollection) {
  const Recording recording =
      expect_exact(GetParam(), {"-XX:-ExplicitGCInvokesConcurrent", "Rewire", "3"}, "rewired");
  EXPECT_GE(count_pauses(recording, "Full GC"), 2);
}

TEST_P(Shenandoah, AFullCollectionDoesNotCountAllocationTwice) {
  expect_allocation_counted(GetParam(), {"-XX:-ExplicitGCInvokesConcurrent", "Garbage", "50"});
}

TEST_P(Shenandoah, NoIdentityIsWrongOnTheWayToOutOfMemory) {
  RestingRun run(GetParam(), {agent_flag(recording_options), "-Xmx32m", "Pressure"});
  const Recording recording = run.finish("recovered");
  EXPECT_GT(count_pauses(recording, "Full GC"), 0);
  EXPECT_LE(recording.gaps().size(), count_pauses(recording, "Full GC"));
}

}  // namespace
}  // namespace heapreel::test
