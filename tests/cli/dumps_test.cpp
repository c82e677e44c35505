// Heap dumps: other projects' public ones, the JVM's own, and those that `export` writes.
#include <cstdlib>
#include <filesystem>
#include <map>

#include "tests/cli/cli_fixture.h"
#include "tests/support/jvms.h"

namespace heapreel::test {
namespace {

class PublicDumps : public CliTest {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("HEAPREEL_TEST_DUMPS");
    if (folder == nullptr) GTEST_SKIP() << "HEAPREEL_TEST_DUMPS does not name the folder of public dumps";
    dumps_ = std::filesystem::absolute(folder);
  }

  /// As VisualVM counts them.
  int objects_but_classes(const Words& words) const {
    const Json info = ask(Words{"info"} + words);
    return info["total"]["objects"].get<int>() - info["classes"].get<int>();
  }

  std::filesystem::path dumps_;
};

TEST_F(PublicDumps, HaveTheDominatorsThatEclipseMatAsserts) {
  const std::string prefix = "org.eclipse.mat.tests.CreateSampleDump$DominatorTestData$";
  for (const auto& [name, bytes] : {std::pair{"sun_jdk6_32bit.hprof", 224}, {"sun_jdk5_64bit.hprof", 376}}) {
    std::map<Json, std::string> letters;
    std::map<std::string, Json> rows;
    for (const Json& row : ask({"top", dumps_ / name})) {
      const std::string type = row["class"];
      if (type.starts_with(prefix)) rows[letters[row["id"]] = type.substr(prefix.size())] = row;
    }
    std::map<std::string, std::string> dominated;
    for (const auto& [letter, row] : rows) dominated[letters[row["dominator"]]] += letter;
    EXPECT_EQ(dominated, (std::map<std::string, std::string>{
                             {"", "R"}, {"R", "ABCDEHIK"}, {"C", "FG"}, {"D", "L"}, {"G", "J"}}));
    EXPECT_EQ(rows["R"]["retained_objects"], 13);
    EXPECT_EQ(rows["R"]["retained_bytes"], bytes);
  }
}

TEST_F(PublicDumps, HaveTheCountsThatVisualVmFinds) {
  const Json small = ask({"info", dumps_ / "small_heap.bin"});
  EXPECT_EQ(small["classes"], 443);
  EXPECT_EQ(small["roots"], 491);
  EXPECT_EQ(objects_but_classes({dumps_ / "small_heap.bin"}), 2208);
  EXPECT_EQ(objects_but_classes({dumps_ / "openjdk_jdk11_04_x64.hprof.gz"}), 186'037);
  const std::string two = dumps_ / "oracle_jdk7_21_hprofagent.hprof";
  EXPECT_EQ(objects_but_classes({two}), 3205);
  EXPECT_NE(objects_but_classes({two, "--dump", "1"}), 3205);
  EXPECT_TRUE(refuses(heapreel({"top", two, "--dump", "2"}), 2, "has no dump 2"));
}

using Dumps = CliTest;

TEST_F(Dumps, OfTheJvmOpenWithTheLayoutThatItUsed) {
  for (const Jvm& jvm : jvms_with("G1")) {
    const bool is_compact = jvm.major >= 25;
    const std::string flag = is_compact        ? "-XX:+UseCompactObjectHeaders"
                             : jvm.major >= 21 ? "-XX:-UseCompressedOops"
                                               : "-XX:+UseCompressedOops";
    const std::string dump = folder_ / (std::to_string(jvm.major) + ".gz");
    jvm_ = jvm;
    const auto server = start_server({flag});
    ASSERT_EQ(run({jvm.tool("jcmd"), std::to_string(server->pid()), "GC.heap_dump", "-gz=1", dump}).status,
              0);

    const RunResult top = heapreel({"top", dump});
    EXPECT_TRUE(has(top.err, is_compact        ? "the compact layout"
                             : jvm.major >= 21 ? "the uncompressed layout"
                                               : "the compressed layout"));
    EXPECT_TRUE(
        has(heapreel({"heap", dump, "--by", "root", "-n", "0"}).out, "local variable in thread main"));
    const std::string threads = heapreel({"shell", dump}, "threads\n").out;
    EXPECT_TRUE(has(threads, jvm.major >= 25 ? "thread 3 \"main\"" : "thread 1 \"main\""));
    EXPECT_FALSE(has(threads, "thread 0 "));
    EXPECT_GT(ask({"heap", dump, "--layout", "wide"})["total"]["bytes"],
              ask({"heap", dump})["total"]["bytes"]);
    EXPECT_TRUE(refuses(heapreel({"audit", dump}), 3, "needs a recorded trace"));
  }
}

TEST_F(Dumps, ThatAreExportedOpenInVisualVm) {
  if (!std::filesystem::exists(HEAPREEL_VISUALVM)) GTEST_SKIP() << "VisualVM is not installed";
  ASSERT_NO_FATAL_FAILURE(record_replace());
  ASSERT_EQ(heapreel({"export", "run.reel", "--as", "hprof", "--at", replaced_, "-o", "out.hprof"}).status,
            0);
  const RunResult opened = run({jvm_.tool("java"), "-XX:TieredStopAtLevel=1", "-cp", HEAPREEL_VISUALVM,
                                HEAPREEL_OPEN_DUMP, "out.hprof", "Replace$Item"},
                               options());
  ASSERT_EQ(opened.status, 0) << opened.err;
  const Json theirs = Json::parse(opened.out);

  int compared = 0;
  const Json mine = ask({"heap", "run.reel", "--at", replaced_});
  for (const Json& each : mine["groups"]) {
    const std::string name = each["key"][0];
    if (name == "java.lang.Class" || name.find("/0x") != std::string::npos) continue;
    EXPECT_EQ(theirs["instances"][name], each["objects"]) << name;
    ++compared;
  }
  EXPECT_GT(compared, 50);
  EXPECT_EQ(theirs["with_a_path"], 1000);
  EXPECT_EQ(theirs["references_from_them"], 1);
}

}  // namespace
}  // namespace heapreel::test
