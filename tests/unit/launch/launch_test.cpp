#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "runtime/launch/agent_command.h"
#include "runtime/launch/agent_report.h"
#include "runtime/launch/class_archive.h"
#include "runtime/launch/target_jvm.h"
#include "runtime/launch/trace_place.h"
#include "tests/support/scratch_folder.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

TEST(AgentCommand, GivesJavaAnArgumentWithItsValuesEscaped) {
  const AgentCommand command({"/jdk/bin/java", "App"}, "/lib/agent.so", {.output = "/tmp/a b,c=%.reel"});
  EXPECT_EQ(command.words(),
            (std::vector<std::string>{"/jdk/bin/java",
                                      "-agentpath:/lib/agent.so=output=/tmp/"
                                      "a%20b%2Cc%3D%25.reel,pointers=all,sites=sampled,final-gc=true",
                                      "App"}));
}

TEST(ClassArchiveFlag, IsFoundWhereverAJvmWouldFindItButNotInComments) {
  const ScratchFolder folder;
  write_file(folder / "flags", "+RecordDynamicDumpInfo\n");
  write_file(folder / "args", "-Xmx1g \"-XX:Flags=" + folder / "flags" + "\"\r\n@" + folder / "args");
  write_file(folder / "start", "exec java @" + folder / "args" + " App\n");
  write_file(folder / "plain", "  # -XX:ArchiveClassesAtExit=a.jsa\njava -XX:-RecordDynamicDumpInfo App\n");
  EXPECT_EQ(class_archive_flag({"sh", "-c", "java -Xshare:dump"}), "-Xshare:dump");
  EXPECT_EQ(class_archive_flag({folder / "start"}), "-XX:+RecordDynamicDumpInfo");
  EXPECT_EQ(class_archive_flag({folder / "plain"}), std::nullopt);
  setenv("APP_OPTS", "-Xmx1g -XX:+AutoCreateSharedArchive", 1);
  EXPECT_EQ(class_archive_flag({folder / "plain"}), "-XX:+AutoCreateSharedArchive");
  unsetenv("APP_OPTS");
}

TEST(TracePlace, KeepsTheEarlierTraceUntilANewOneIsThere) {
  const ScratchFolder folder;
  const std::string path = folder / "run.reel";
  write_file(path, "earlier");
  EXPECT_THROW(TracePlace(path, false), UsageError);
  EXPECT_TRUE(TracePlace(path, true).written().empty());
  EXPECT_EQ(read_file(path), "earlier");

  write_file(folder / "run.7.reel", "from another day");
  const TracePlace place(path, true);
  write_file(path, "new");
  write_file(folder / "run.8.reel", "second");
  EXPECT_EQ(place.written(), (std::vector<fs::path>{path, folder / "run.8.reel"}));
}

TEST(TracePlace, NeverReplacesAFolderOfOtherFiles) {
  const ScratchFolder folder;
  write_file(folder / "thesis.tex", "");
  EXPECT_THROW(TracePlace(folder.path(), true), UsageError);
}

TEST(AgentReport, TakesWholeLinesAsTheyCome) {
  const ScratchFolder folder;
  std::vector<std::string> notes;
  AgentReport report(folder / "report", [&](const std::string& note) { notes.push_back(note); });
  std::ofstream agent(folder / "report", std::ios::app);
  agent << "note forced one\nstarted\nstopped the disk" << std::flush;
  report.read();
  EXPECT_TRUE(report.has_started());
  EXPECT_EQ(notes, std::vector<std::string>{"forced one"});
  EXPECT_FALSE(report.stopped());
  agent << " is full\n" << std::flush;
  report.read();
  EXPECT_EQ(report.stopped(), "the disk is full");
}

/// A made-up /proc with one process, 42, which starts out as a JVM that is ready.
class FakeProcess : public testing::Test {
 protected:
  FakeProcess() {
    fs::create_directories(proc_ / "42/task/43");
    fs::create_directories(proc_ / "42/task/44");
    write_file(proc_ / "uptime", "86400.00 0.00\n");
    fs::create_directories(proc_ / "42/root/tmp");
    put("stat", "42 (a (b) c) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 777 0");
    put("comm", "app\n");
    put("maps", "7f00-7f01 r-xp 0 0:0 1 /jdk/lib/server/libjvm.so\n");
    put("task/43/comm", "Signal Dispatch\n");
    put("task/44/comm", "Service Thread\n");
    put_status(geteuid());
  }

  void put(const std::string& name, const std::string& text) const {
    write_file(proc_ / ("42/" + name), text);
  }
  void put_status(uid_t user, const std::string& state = "S", const std::string& leader = "42") const {
    put("status", "Name:\tapp\nState:\t" + state + "\nTgid:\t" + leader + "\nUid:\t0\t" +
                      std::to_string(user) + "\nNSpid:\t42\t1\nSigCgt:\t0004\n");
  }
  TargetJvm jvm() const { return TargetJvm(42, proc_.path()); }

  void expect_refusal(const std::string& words) const {
    try {
      jvm().must_see_agent("/agent.so");
      ADD_FAILURE() << "accepted, where it should say: " << words;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
  }

  ScratchFolder proc_;
};

TEST_F(FakeProcess, InAContainerMustHaveTheAgentAndTheFolder) {
  EXPECT_FALSE(jvm().shares_pids());
  expect_refusal("cannot see the agent at /agent.so");
  put("root/agent.so", "");
  EXPECT_NO_THROW(jvm().must_see_agent("/agent.so"));
  EXPECT_THROW(jvm().must_share_folder("/tmp"), InputError);
}

TEST_F(FakeProcess, IsRefusedForItsOwnReason) {
  put_status(geteuid() + 1);
  expect_refusal("belongs to another user");
  put_status(geteuid(), "T");
  expect_refusal("is stopped");
  put_status(geteuid(), "S", "41");
  expect_refusal("is a thread of process 41");
  put_status(geteuid());
  put("environ", "JAVA_TOOL_OPTIONS=-XX:+DisableAttachMechanism");
  expect_refusal("attach disabled");
  put("maps", "/jdk/libjvm.so\n/jdk/libj9vm29.so\n");
  expect_refusal("OpenJ9");
  put("maps", "/usr/lib/libc.so\n");
  expect_refusal("(app) is not a JVM");
}

TEST_F(FakeProcess, ThatOnlyMapsTheJvmsLibraryIsNotSignalled) {
  put("task/44/comm", "worker\n");
  expect_refusal("not listening");
}

TEST_F(FakeProcess, ThatWouldDieOfTheSignalIsNotSignalled) {
  put("task/43/comm", "worker\n");
  expect_refusal("not listening");
}

TEST_F(FakeProcess, HasEndedOnceItsNumberIsAnothers) {
  const TargetJvm target = jvm();
  EXPECT_TRUE(target.is_running());
  put("stat", "42 (other) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 999 0");
  EXPECT_FALSE(target.is_running());
}

}  // namespace
}  // namespace heapreel::test
