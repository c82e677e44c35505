// Allocation sites while classes are redefined and unloaded, and the sampler that other profilers share.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "tests/jvm/recorded_run.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

std::vector<SampleRecord> all_samples(const Recording& recording) {
  Replay replay(recording);
  std::vector<SampleRecord> samples;
  for (std::uint32_t index = 0; index < recording.collections().size(); ++index) {
    replay.seek(before(GcIndex{index}));
    samples.insert(samples.end(), replay.samples().begin(), replay.samples().end());
  }
  return samples;
}

/// Compiles a class that allocates on lines 3, 4 and 5, each time after `padding`.
void compile_work(const fs::path& folder, const std::string& padding) {
  fs::create_directory(folder);
  std::ofstream source(folder / "Work.java");
  source << "public class Work implements Runnable { static Object sink; static int count;\npublic void "
            "run() {\n";
  for (const char* type : {"short", "float", "double"})
    source << padding << "sink = new " << type << "[100];\n";
  source << "}}" << std::flush;
  ASSERT_EQ(run({some_jvms(0).front().tool("javac"), "--release", "17", folder / "Work.java"}).status, 0);
}

TEST(Sampling, SitesKeepTheirLinesWhenAClassIsRedefined) {
  const ScratchFolder folder;
  compile_work(folder / "short", "");
  compile_work(folder / "long", "count += 7; ");
  std::ofstream(folder / "manifest") << "Premain-Class: Redefining\nCan-Redefine-Classes: true\n";
  ASSERT_EQ(run({some_jvms(0).front().tool("jar"), "cfm", folder / "agent.jar", folder / "manifest", "-C",
                 folder / "short", "."})
                .status,
            0);
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const RecordedRun recorded(
        jvm, {"-javaagent:" + (folder / "agent.jar"), "Redefining", folder / "long/Work.class"},
        "sample-interval=4k");
    ASSERT_EQ(recorded.result().status, 0) << recorded.result().err;
    const std::shared_ptr<const Catalog> names = recorded.recording().catalog();
    std::set<std::pair<std::string, std::uint32_t>> lines;
    double doubles = 0;
    for (const SampleRecord& sample : all_samples(recorded.recording())) {
      const std::vector<Frame>& frames = (*names)[sample.site].frames;
      if (frames.empty() || (*names)[frames[0].method].class_name != "Work") continue;
      lines.emplace((*names)[sample.type].name, frames[0].line);
      doubles += (*names)[sample.type].name == "double[]" ? sample.weight : 0;
    }
    using ::testing::Pair;
    EXPECT_THAT(lines, ::testing::ElementsAre(Pair("double[]", 5), Pair("float[]", 4), Pair("short[]", 3)));
    EXPECT_EQ(recorded.recording().run().sample_interval_bytes, 4096);
    EXPECT_GT(doubles, 1'000) << "of 4,000";
  }
}

TEST(Sampling, TheNextProfilerGetsTheDefaultInterval) {
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    const ScratchFolder folder;
    Process java(jvm.command(Words{"-Xmn8m"} + test_classes() + Words{"Stepped"}), {.folder = folder.path()});
    const auto load = [&](const std::string& library, const std::string& options) {
      java.write("young\n");
      java.read_line();
      ASSERT_EQ(run({"jattach", std::to_string(java.pid()), "load", library, "true", options}).status, 0);
    };
    load(agent_library(), "output=run.reel,sites=all,duration=1ms");
    load(agent_library(), "action=stop");
    load(test_library(), "");
    java.write("young\n");
    java.read_line();
    // At most 16 MiB were allocated, in some 30,000 objects.
    EXPECT_THAT(std::stoi(java.wait().out), ::testing::AllOf(::testing::Gt(0), ::testing::Lt(300)));
  }
}

TEST(Sampling, ASegmentNamesNothingThatWasUnloadedBeforeIt) {
  for (const Jvm& jvm : some_jvms(2)) {
    SCOPED_TRACE(jvm);
    const RecordedRun recorded(jvm, {"-Xmn32m", "ShortLived"}, "max-size=1m,sample-interval=4k");
    const std::set<fs::path> segments(fs::directory_iterator(recorded.folder() / "run.reel"), {});
    const Recording last(*segments.rbegin());
    expect_sound(recorded.recording());
    expect_sound(last);
    const std::shared_ptr<const Catalog> names = last.catalog();
    const auto is_task = [](const std::string& name) { return name.starts_with("ShortLived$Task/"); };
    const auto most = static_cast<std::ptrdiff_t>(400 * (last.collections().size() + 1));
    ASSERT_LT(most, 4'000);
    EXPECT_LE(std::ranges::count_if(names->classes, is_task, &ClassInfo::name), most);
    EXPECT_LE(std::ranges::count_if(names->methods, is_task, &MethodInfo::class_name), 2 * most);
    EXPECT_GT(
        std::ranges::count_if(recorded.recording().catalog()->methods, is_task, &MethodInfo::class_name), 0);
    for (const SampleRecord& sample : all_samples(last)) EXPECT_NE((*names)[sample.type].name, "(unloaded)");
    EXPECT_GE(last.collections().back().classes_unloaded, 7'000);
  }
}

}  // namespace
}  // namespace heapreel::test
