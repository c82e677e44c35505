// Two runs side by side, and the recipes of docs/ci.md.
#include <gmock/gmock.h>

#include "analysis/diff/lasting_names.h"
#include "tests/research/study.h"

namespace heapreel::test {
namespace {

using testing::HasSubstr;

TEST(LastingNames, LeaveOutWhatShiftsBetweenCommits) {
  for (const auto& [name, lasting] : std::vector<std::pair<std::string, std::string>>{
           {"App.lambda$run$3 (App.java:26)", "App.lambda$run$* (App.java)"},
           {"App$$Lambda$14/0x00007f01.arg$1", "App$$Lambda*.arg$1"},
           {"App$$Lambda/0x00007f01[]", "App$$Lambda*[]"},
           {"App$2$1.this$0", "App$*$*.this$0"},
           {"jdk.proxy2.$Proxy12", "jdk.proxy*.$Proxy*"},
           {"a.Repo$MockitoMock$Xy3Zab.handler", "a.Repo$MockitoMock$*.handler"},
           {"org.h2.Utf8$Base64.table2", "org.h2.Utf8$Base64.table2"}})
    EXPECT_EQ(lasting_name(name), lasting);
}

/// Allocates `-Dmade` arrays of 1,016 bytes from a lambda, and keeps the first `-Dkept`. `extra` stands
/// before all of it, and so shifts the lines, the lambda's number and the anonymous class's.
std::string job_source(const std::string& extra) {
  return "public class Job {\n" + extra + R"(
  static final java.util.List<byte[]> KEPT = new java.util.ArrayList<>();
  static Object last;
  public static void main(String[] args) {
    java.util.function.Supplier<byte[]> maker = () -> new byte[1000];
    int kept = Integer.getInteger("kept", 5000);
    for (int index = Integer.getInteger("made", 50000); index > 0; index--) {
      byte[] made = maker.get();
      last = new Object() { final byte[] held = made; };
      if (KEPT.size() < kept) KEPT.add(made);
    }
  }
})";
}

class Compare : public testing::Test {
 protected:
  Study job(const std::string& version, const Words& flags = {}, const Words& record_options = {}) {
    const std::string classes = folder_ / version;
    if (std::filesystem::create_directory(classes)) {
      write_file(
          classes + "/Job.java",
          job_source(version == "old" ? ""
                                      : "\n\n  static Object a = (Runnable) () -> {}, b = new Object() {};"));
      EXPECT_EQ(run({jvm_.tool("javac"), "-J-XX:TieredStopAtLevel=1", classes + "/Job.java"}).status, 0);
    }
    return {jvm_, flags + Words{"-Xmx64m", "-Xmn16m", "-cp", classes, "Job"}, record_options};
  }

  ScratchFolder folder_;
  Jvm jvm_ = first_jvm("G1");
};

TEST_F(Compare, SeesRealChangesAndNotShiftedNames) {
  const Study old = job("old"), same = job("new");
  const Words gate{"--check", "--max-allocated", "10%", "--max-retained", " 10 % "};
  EXPECT_EQ(old.heapreel(Words{"compare", same.path()} + gate).status, 0);
  const Json shifted = old.ask({"compare", same.path()});
  EXPECT_NEAR(shifted["allocated"]["change_percent"], 0, 3);
  EXPECT_EQ(shifted["allocated"]["old"], old.ask({"stats"})["allocated"]);
  EXPECT_EQ(shifted["retained"]["new"], same.ask({"heap"})["reachable"]);
  const Json anonymous = entry(shifted["groups"], "key", {"Job$*"});
  EXPECT_EQ(anonymous["allocated_old"]["objects"], 50'000);
  EXPECT_EQ(anonymous["allocated_new"]["objects"], 50'001);
  const Json site = entry(old.ask({"compare", same.path(), "--by", "site"})["groups"], "key",
                          {"Job.lambda$main$* (Job.java)"});
  EXPECT_NEAR(site["allocated_new"]["bytes"], 50.8e6, 2e6);
  EXPECT_NEAR(site["allocated_change_bytes"], 0, 2e6);

  const Study keeps_more = job("new", {"-Dkept=7000"});
  const RunResult failed =
      old.heapreel(Words{"compare", keeps_more.path(), "--by", "holder", "--format", "json"} + gate);
  EXPECT_EQ(failed.status, 1);
  const Json kept = Json::parse(failed.out);
  EXPECT_EQ(kept["retained"]["over_limit"], true);
  EXPECT_EQ(kept["allocated"]["over_limit"], false);
  EXPECT_EQ(kept["groups"][0]["key"], Json{"Job.KEPT"});
  EXPECT_NEAR(kept["groups"][0]["retained_change_bytes"], 2000 * 1016, 20'000);
  EXPECT_EQ(old.heapreel({"compare", keeps_more.path(), "--check", "--max-allocated", "10"}).status, 0);
  EXPECT_EQ(keeps_more.heapreel(Words{"compare", old.path()} + gate).status, 0);

  const Study makes_more = job("new", {"-Dmade=60000"});
  const RunResult over = old.heapreel({"compare", makes_more.path(), "--check"});
  EXPECT_EQ(over.status, 1);
  EXPECT_THAT(over.out, HasSubstr("OVER the limit of 10%"));
  EXPECT_EQ(old.heapreel({"compare", makes_more.path()}).status, 0);
}

TEST_F(Compare, DoesNotPassARunThatItSawOnlyPartOf) {
  const Study whole = job("old"), part = job("old", {}, {"--no-final-gc"});
  const RunResult refused = whole.heapreel({"compare", part.path(), "--check"});
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("lacks what was allocated after its last collection"));
  EXPECT_EQ(whole.ask({"compare", part.path()})["caveats"][0]["kind"], "incomplete");
  EXPECT_EQ(whole.heapreel({"compare", whole.path(), "--max-retained", "much"}).status, 2);
  EXPECT_EQ(whole.heapreel({"compare", part.path(), "-o", part.path(), "--force"}).status, 2);
}

/// The lines of docs/ci.md's Maven recipe that begin with `start`, as a script.
std::string recipe(const std::string& start) {
  std::string script;
  for (const std::string& line : split(read_file(source_path("docs/ci.md")), '\n')) {
    if (line.starts_with("    " + start)) script += line + "\n";
  }
  if (script.empty()) throw std::runtime_error("docs/ci.md has no line that begins with " + start);
  return script;
}

TEST(MavenRecipes, FailTheBuildThatLeaks) {
  if (!std::filesystem::exists("/usr/share/maven-repo/org/apache/maven/surefire"))
    GTEST_SKIP() << "Debian's Maven plugins are not installed";
  const ScratchFolder project;
  std::filesystem::copy(source_path("tests/research/maven"), project.path(),
                        std::filesystem::copy_options::recursive);
  std::filesystem::create_directory(project / ".mvn");
  const auto shell = [&](const std::string& script, const std::string& forget) {
    write_file(project / ".mvn/maven.config",
               "-o -B -q -Dmaven.repo.local=/usr/share/maven-repo -Dforget=" + forget);
    return run({"sh", "-ec", "PATH=" + build_path("bin") + ":$PATH\n" + script},
               {.environment = {{"AGENT", build_path("lib/libheapreel.so")},
                                {"MAVEN_OPTS", "-XX:TieredStopAtLevel=1"}},
                .folder = project.path()});
  };
  const std::string record = recipe("mvn test"), gate = recipe("heapreel compare old.reel new.reel --check");
  const RunResult same = shell(record + "cp new.reel old.reel\n" + gate + "rm new.reel", "true");
  EXPECT_EQ(same.status, 0) << same.out << same.err;
  const RunResult grown = shell(record + gate, "false");
  EXPECT_EQ(grown.status, 1) << grown.err;
  EXPECT_THAT(grown.out, HasSubstr("OVER the limit"));
  const RunResult leaked = shell(recipe("heapreel leaks --check -- mvn"), "false");
  EXPECT_EQ(leaked.status, 1) << leaked.err;
  EXPECT_THAT(leaked.out, HasSubstr("OrdersTest.OPEN"));
}

}  // namespace
}  // namespace heapreel::test
