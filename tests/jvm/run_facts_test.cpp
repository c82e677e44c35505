// What a trace says about the run: the program, its limits, and running out of memory.
#include <gmock/gmock.h>

#include <fstream>

#include "tests/jvm/recorded_run.h"

namespace heapreel::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;

auto is_error(Resource resource, bool inferred) {
  return AllOf(Field(&OutOfMemory::resource, resource), Field(&OutOfMemory::inferred, inferred),
               Field(&OutOfMemory::at_ns, ::testing::Gt(0)));
}

TEST(RunFacts, LimitsAndMemoryOutsideTheHeapAreTheJvms) {
  for (const Jvm& jvm : some_jvms(0)) {
    for (const std::string options : {"", "observe-every=1h,no-final-gc"}) {
      SCOPED_TRACE(::testing::PrintToString(jvm) + " " + options);
      const RecordedRun recorded(jvm, {"-XX:MaxMetaspaceSize=64m", "-XX:MaxDirectMemorySize=5m", "Limited"},
                                 options);
      const Recording recording = recorded.recording();
      EXPECT_EQ(recording.run().main_class, "Limited");
      EXPECT_EQ(recording.run().max_metaspace_bytes, 64 << 20);
      EXPECT_EQ(recording.run().max_direct_bytes, 5 << 20);
      EXPECT_GT(recording.run().max_threads, 0);
      EXPECT_TRUE(recording.out_of_memory().empty());
      const CollectionInfo& last = recording.collections().back();
      EXPECT_TRUE(last.at_exit);
      EXPECT_NEAR(last.direct_bytes, 3 << 20, 16 << 10);
      EXPECT_NEAR(last.metaspace_bytes, std::stod(recorded.result().out), 32 << 10);
    }
  }
}

TEST(RunFacts, TheProgramIsNamedWithoutItsArguments) {
  const Jvm jvm = some_jvms(0).back();
  const ScratchFolder folder;
  const std::string jar = folder / "my app.jar";
  // One of the classes has a name that `jar` cannot read in the C locale.
  ASSERT_EQ(run({"/usr/bin/env", "LC_ALL=C.UTF-8", jvm.tool("jar"), "cfe", jar, "Stepped", "-C",
                 test_classes().back(), "."})
                .status,
            0);
  const RecordedRun from_jar(jvm, {"-jar", jar, "secret"});
  EXPECT_EQ(from_jar.recording().run().main_class, jar);
  EXPECT_EQ(from_jar.recording().run().max_metaspace_bytes, 0);

  const std::string source = folder / "Tiny.java";
  std::ofstream(source) << "class Tiny { public static void main(String[] args) {} }";
  EXPECT_EQ(RecordedRun(jvm, {source, "secret"}).recording().run().main_class, source);
}

TEST(RunFacts, ARecordingThatTheProgramOutlivesDoesNotEndAtExit) {
  const ScratchFolder folder;
  Process java(some_jvms(0).front().command(Words{agent_flag("output=run.reel,duration=1ms")} +
                                            test_classes() + Words{"Bystander", "wait"}),
               {.folder = folder.path()});
  ASSERT_EQ(java.read_line(), "unharmed");
  java.wait();
  EXPECT_FALSE(Recording(folder / "run.reel").collections().back().at_exit);
}

TEST(RunFacts, RunningOutOfMemoryIsRecorded) {
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    for (const bool exits : {false, true}) {
      const Words flags = {"-Xmx32m", "-XX:MaxMetaspaceSize=8m",
                           exits ? "-XX:+ExitOnOutOfMemoryError" : "-XX:-ExitOnOutOfMemoryError"};
      EXPECT_THAT(RecordedRun(jvm, flags + Words{"Bystander", "exhaust"}).recording().out_of_memory(),
                  ElementsAre(is_error(Resource::heap, exits)));
      EXPECT_THAT(RecordedRun(jvm, flags + Words{"Limited", "fill"}).recording().out_of_memory(),
                  ElementsAre(is_error(Resource::metaspace, exits)));
    }
  }
}

}  // namespace
}  // namespace heapreel::test
