// The rebuilt heap equals the JVM's own dumps and histograms, in every set-up.
#include <gmock/gmock.h>

#include "tests/jvm/recorded_run.h"

namespace heapreel::test {
namespace {

using ::testing::HasSubstr;

void expect_exact_with(const std::vector<Jvm>& jvms, const Words& flags,
                       const std::string& agent_options = "") {
  if (jvms.empty()) GTEST_SKIP() << "no JDK here has this set-up";
  for (const Jvm& jvm : jvms) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, flags + Words{"Rewire", "12"}, agent_options);
    run.expect_exact("rewired");
    run.expect_identified();
  }
}

void expect_histogram(const Snapshot& heap, Histogram logged, const Jvm& jvm) {
  Histogram rebuilt;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    // The JVM leaves out archived objects whose class it has not loaded.
    if (heap.data().class_objects[raw(heap.class_id(object))] == no_object) continue;
    rebuilt[heap.class_of(object).name] += {1, heap.bytes(object)};
  }
  std::uint64_t filler_bytes = 0;
  for (const Range filler : heap.data().fillers) filler_bytes += filler.bytes();
  std::uint64_t logged_filler_bytes = 0;
  const Words filler_classes = jvm.major == 17
                                   ? Words{"int[]", "java.lang.Object"}
                                   : Words{"jdk.internal.vm.FillerElement[]", "jdk.internal.vm.FillerObject"};
  for (const std::string& name : filler_classes) {
    logged_filler_bytes += logged[name].bytes - rebuilt[name].bytes;
    logged[name] = rebuilt[name];
  }
  EXPECT_LE(logged_filler_bytes, filler_bytes);
  EXPECT_EQ(logged.size(), rebuilt.size());
  for (const auto& [name, amount] : logged) {
    EXPECT_EQ(rebuilt[name].objects, amount.objects) << name;
    EXPECT_EQ(rebuilt[name].bytes, amount.bytes) << name;
  }
}

TEST(Setups, RewiredOldObjectsEqualTheDumpsOnEveryJvm) {
  for (const Jvm& jvm : every_jvm()) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"Rewire"});
    run.expect_exact("rewired");
    run.expect_identified();
    EXPECT_GE(run.count(GcKind::young), 48);
    EXPECT_EQ(run.recording().run().collector, jvm.collector);
    EXPECT_EQ(run.recording().run().runtime_major, jvm.major);
  }
}

TEST(Setups, H2EqualsTheDumpsAndTheHistogram) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(
        jvm, {"-XX:+HeapDumpBeforeFullGC", "-XX:+HeapDumpAfterFullGC", "-XX:MetaspaceSize=200m", "-Xms96m",
              "-Xlog:gc+classhisto*=trace:file=histogram:none",
              std::string("@" HEAPREEL_WORKLOADS) + "/h2.args", "0.08"});
    const auto last = static_cast<GcIndex>(run.recording().collections().size() - 1);
    run.expect_exact("checksum", {last});
    run.expect_identified();
    EXPECT_GE(run.count(GcKind::young), 24);
    expect_histogram(run.snapshot(after(last)), read_histogram(read_file(run.folder() / "histogram")), jvm);
  }
}

TEST(Setups, DefaultFlags) {
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"Rewire", "12"}, "", Flags::defaults);
    run.expect_exact("rewired");
    run.expect_identified();
  }
}

TEST(Setups, UncompressedReferences) { expect_exact_with(some_jvms(0), {"-XX:-UseCompressedOops"}); }
TEST(Setups, UncompressedClassPointers) {
  expect_exact_with(some_jvms(1), {"-XX:-UseCompressedClassPointers"});
}
TEST(Setups, ReferencesWithABase) { expect_exact_with(some_jvms(2), {"-XX:HeapBaseMinAddress=70g"}); }
TEST(Setups, HeapOfMoreThan32GiB) {
  expect_exact_with(some_jvms(0), {"-Xmx40g", "-Xms96m", "-XX:G1HeapRegionSize=1m"});
}
TEST(Setups, CompactHeaders) { expect_exact_with(some_jvms(0, 25), {"-XX:+UseCompactObjectHeaders"}); }
TEST(Setups, SixteenByteAlignment) { expect_exact_with(some_jvms(1), {"-XX:ObjectAlignmentInBytes=16"}); }
TEST(Setups, WithoutClassDataSharing) { expect_exact_with(some_jvms(2), {"-Xshare:off"}); }
TEST(Setups, InterpreterOnly) { expect_exact_with(some_jvms(0), {"-Xint"}); }
TEST(Setups, WithoutAllocationBuffers) { expect_exact_with(some_jvms(1), {"-XX:-UseTLAB"}); }
TEST(Setups, EveryShortcut) { expect_exact_with(some_jvms(0), {}, "shortcuts=always"); }
TEST(Setups, NoShortcut) { expect_exact_with(some_jvms(1), {}, "shortcuts=never"); }
TEST(Setups, LivePointersOnly) { expect_exact_with(some_jvms(2), {}, "pointers=live"); }

TEST(Setups, StringDeduplication) {
  std::vector<Jvm> jvms = some_jvms(2);
  // JDK 17 deduplicates only with G1.
  std::erase_if(jvms, [](const Jvm& jvm) { return jvm.major == 17 && jvm.collector != "G1"; });
  expect_exact_with(jvms, {"-XX:+UseStringDeduplication", "-XX:StringDeduplicationAgeThreshold=1"});
}

TEST(Setups, WithoutPerformanceCountersTheCauseIsUnknown) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const RecordedRun run(jvm, {"-XX:-UsePerfData", "Rewire", "12"});
    run.expect_exact("rewired");
    EXPECT_EQ(run.count([](const CollectionInfo& info) { return info.cause != "unknown"; }), 0);
    EXPECT_GE(run.count(GcKind::young), 20);
  }
}

class Workload : public ::testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(Workload, PrintsTheSameChecksumAndVerifies) {
  const auto& [name, scale] = GetParam();
  const Words program = {"-Xmx256m", "-Xmn24m", "@" HEAPREEL_WORKLOADS "/" + name + ".args", scale};
  const std::vector<Jvm> jvms = some_jvms(name.size());
  const std::string plain = run(jvms.front().command(program)).out;
  ASSERT_THAT(plain, HasSubstr("checksum="));
  for (const Jvm& jvm : jvms) {
    SCOPED_TRACE(jvm);
    // A small metaspace brings full collections during start-up.
    const RecordedRun recorded(jvm, Words{"-XX:MetaspaceSize=2m"} + program);
    EXPECT_EQ(recorded.result().status, 0) << recorded.result().err;
    EXPECT_THAT(recorded.result().out, HasSubstr(plain.substr(0, plain.find('\n'))));
    expect_sound(recorded.recording());
    recorded.expect_identified();
  }
}

INSTANTIATE_TEST_SUITE_P(Setups, Workload,
                         ::testing::Values(std::tuple("h2", "0.03"), std::tuple("xalan", "0.03"),
                                           std::tuple("lucene", "0.03"), std::tuple("fop", "0.03"),
                                           std::tuple("ecj", "0.05"), std::tuple("sunflow", "0.03")),
                         [](const auto& one) { return std::get<0>(one.param); });

}  // namespace
}  // namespace heapreel::test
