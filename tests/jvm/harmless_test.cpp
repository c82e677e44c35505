// Whatever goes wrong, the program's output and exit status stay, one line says why, and what was written
// reads.
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <thread>

#include "tests/jvm/recorded_run.h"
#include "tests/support/trace_bytes.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string other_agent(const std::string& role) { return "-agentpath:" + test_library() + "=" + role; }

RunResult run_bystander(const Jvm& jvm, const ScratchFolder& folder, const Words& flags) {
  return run(jvm.command(Words{"-Xmx96m"} + flags + test_classes() + Words{"Bystander"}),
             {.folder = folder.path()});
}

void expect_unharmed(const RunResult& result, const std::string& reason) {
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.out, "unharmed\n");
  EXPECT_THAT(result.err, AllOf(StartsWith("heapreel: "), HasSubstr(reason)));
  EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
}

void expect_refusal(const std::vector<Jvm>& jvms, const Words& flags, const std::string& reason) {
  for (const Jvm& jvm : jvms) {
    SCOPED_TRACE(jvm);
    const ScratchFolder folder;
    expect_unharmed(run_bystander(jvm, folder, flags + Words{agent_flag("output=run.reel")}), reason);
    EXPECT_TRUE(fs::is_empty(folder.path()));
  }
}

TEST(Harmless, NonGenerationalZgc) {
  for (const Jvm& jvm : jvms_with("Z")) {
    if (jvm.major >= 25) continue;
    expect_refusal({jvm}, jvm.major == 21 ? Words{"-XX:-ZGenerational"} : Words{},
                   "non-generational ZGC is not supported");
  }
}

TEST(Harmless, UnknownRelease) {
  expect_refusal(some_jvms(0), {other_agent("future")},
                 "JDK 99 is not supported: use 17, 21 or 25, or 'heapreel leaks --pid PID --by-dumps'");
}
TEST(Harmless, FailedLayoutCheck) {
  expect_refusal(some_jvms(1), {other_agent("layout")}, "failed a layout check");
}

TEST(Harmless, AMethodIdOfAnotherFormIsNotFollowed) {
  const ScratchFolder folder;
  const Words flags = {other_agent("methods"), agent_flag("output=run.reel,detail=calls,include=Bystander")};
  expect_unharmed(run_bystander(jvms_with("Serial").back(), folder, flags), "the form of a jmethodID");
}

TEST(Harmless, OtherModesOfShenandoah) {
  for (const Jvm& jvm : jvms_with("Shenandoah")) {
    for (const std::string mode : {"passive", jvm.major < 25 ? "iu" : "generational"}) {
      expect_refusal({jvm},
                     {"-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions",
                      "-XX:ShenandoahGCMode=" + mode},
                     "Shenandoah's " + mode + " mode is not supported");
    }
  }
}

// Nix and others rewrite the library's search path, which gives it a second writable segment.
TEST(Harmless, AJvmLibraryThatWentThroughPatchelfIsRecorded) {
  Jvm jvm = some_jvms(0).front();
  const ScratchFolder folder;
  const fs::path home = folder / "jdk";
  // These three find the JDK by their own path, so they are copied. Links do for the rest.
  const std::set<fs::path> copied = {"java", "libjli.so", "libjvm.so"};
  for (const fs::path part : {"lib/server", "lib", "bin", "."}) {
    fs::create_directories(home / part);
    for (const fs::path& file : fs::directory_iterator(jvm.home / part)) {
      const fs::path place = home / part / file.filename();
      if (copied.contains(file.filename())) fs::copy_file(file, place);
      if (!fs::exists(place)) fs::create_symlink(file, place);
    }
  }
  const std::string long_path = "/" + std::string(2000, 'x');
  ASSERT_EQ(run({"patchelf", "--add-rpath", long_path, home / "lib/server/libjvm.so"}).status, 0);
  jvm.home = home;
  EXPECT_EQ(run_bystander(jvm, folder, {agent_flag("output=run.reel")}).err, "");
  expect_sound(Recording(folder / "run.reel"));
}

TEST(Harmless, NoMemory) {
  for (const Jvm& jvm : jvms_with("Serial")) {
    SCOPED_TRACE(jvm);
    const Words flags = {"-Xmx30g", "-Xms64m", other_agent("memory"), agent_flag("output=run.reel")};
    expect_unharmed(run_bystander(jvm, ScratchFolder(), flags), "no memory");
  }
}

TEST(Harmless, UnwritablePath) {
  const ScratchFolder folder;
  expect_unharmed(run_bystander(some_jvms(0).front(), folder, {agent_flag("output=missing/run.reel")}),
                  "cannot create missing/run.reel: No such file or directory");
}

TEST(Harmless, FileSizeLimit) {
  for (const Jvm& jvm : some_jvms(2)) {
    SCOPED_TRACE(jvm);
    const ScratchFolder folder;
    expect_unharmed(run_bystander(jvm, folder, {other_agent("file-size"), agent_flag("output=run.reel")}),
                    "File too large");
    EXPECT_FALSE(Recording(folder / "run.reel").complete());
  }
}

TEST(Harmless, FullDisk) {
  const ScratchFolder folder;
  const Words small_disk = {
      "unshare",    "--map-root-user",
      "--mount",    "sh",
      "-c",         "mount -t tmpfs -o size=128k none \"$0\" && cd \"$0\" && exec \"$@\"",
      folder.path()};
  if (run(small_disk + Words{"true"}).status != 0) GTEST_SKIP() << "cannot mount a small disk here";
  const Words java =
      some_jvms(0).back().command(Words{agent_flag("output=run.reel")} + test_classes() + Words{"Bystander"});
  expect_unharmed(run(small_disk + java), "No space left on device");
}

TEST(Harmless, MaxPauseEndsTheRecording) {
  const ScratchFolder folder;
  expect_unharmed(run_bystander(some_jvms(1).back(), folder, {agent_flag("output=run.reel,max-pause=1us")}),
                  "max-pause");
  const Recording recording(folder / "run.reel");
  EXPECT_EQ(recording.collections().size(), 1);
  EXPECT_THAT(recording.stop_reason(), HasSubstr("max-pause"));
  expect_sound(recording);
}

TEST(Harmless, AnotherProfilerKeepsItsSamplingWhicheverComesFirst) {
  const Words agents = {other_agent("profiler"), agent_flag("output=run.reel")};
  for (const Words& flags : {agents, Words(agents.rbegin(), agents.rend())}) {
    const ScratchFolder folder;
    expect_unharmed(run_bystander(some_jvms(0).back(), folder, flags), "no sites");
    const Recording recording(folder / "run.reel");
    EXPECT_EQ(recording.run().sites, SiteMode::off);
    expect_sound(recording);
  }
}

TEST(Harmless, OptionsAreReadAsTypedAndAWrongOneIsNamed) {
  const ScratchFolder folder;
  const Jvm jvm = some_jvms(0).front();
  EXPECT_EQ(
      run_bystander(jvm, folder, {agent_flag("output=a%2Cb 100%.reel, Pointers = LIVE ,no-final-gc,")}).err,
      "");
  const Recording recording(folder / "a,b 100%.reel");
  EXPECT_EQ(recording.run().pointers, PointerMode::live);
  EXPECT_FALSE(recording.collections().back().requested_by_recorder);
  EXPECT_THAT(run_bystander(jvm, folder, {agent_flag("outptu=x")}).err,
              StartsWith("heapreel: agent option 'outptu'"));
  EXPECT_THAT(run_bystander(jvm, folder, {agent_flag("sites=some")}).err,
              HasSubstr("not one of off|sampled|all"));
  EXPECT_THAT(run_bystander(jvm, folder, {agent_flag("observe-every=0")}).err,
              HasSubstr("use 1ms to 365d, or auto"));
  EXPECT_THAT(run_bystander(jvm, folder, {agent_flag("sample-interval=4g")}).err,
              HasSubstr("use 1 byte to 1g"));
}

TEST(Harmless, ExportsOnlyItsEntryPointsAndOpensNoSocket) {
  EXPECT_EQ(run({"nm", "--dynamic", "--defined-only", "--format=just-symbols", agent_library()}).out,
            "Agent_OnAttach\nAgent_OnLoad\n");

  const auto sockets = [](const Words& flags) {
    const ScratchFolder folder;
    Process java(some_jvms(0).back().command(flags + test_classes() + Words{"Bystander", "wait"}),
                 {.folder = folder.path()});
    EXPECT_EQ(java.read_line(), "unharmed");
    std::error_code closed_meanwhile;
    return std::ranges::count_if(
        fs::directory_iterator("/proc/" + std::to_string(java.pid()) + "/fd"), [&](const auto& link) {
          return fs::read_symlink(link, closed_meanwhile).string().starts_with("socket:");
        });
  };
  EXPECT_EQ(sockets({agent_flag("output=run.reel")}), sockets({}));
}

TEST(Harmless, TracesArePrivateAndHoldNoValues) {
  const RecordedRun recorded(some_jvms(2).back(), {"-Dpassword=hunter2hunter2", "Small", "secret"});
  const std::string path = recorded.folder() / "run.reel";
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  std::string plain;
  for (const Chunk& chunk : chunks_of(read_file(path))) {
    plain.append(reinterpret_cast<const char*>(chunk.words.data()), chunk.bytes());
  }
  const auto holds = [&](const std::string& text) { return plain.find(text) != std::string::npos; };
  EXPECT_TRUE(holds("java.lang.String"));
  EXPECT_FALSE(holds("hunter2"));
  EXPECT_FALSE(holds(std::string("h\0u\0n\0t\0", 8)));
  EXPECT_FALSE(holds("\x88\x77\x66\x55\x44\x33\x22\x11"));
}

TEST(NothingLost, AnIdleJvmsCollectionsReachTheDiskAndOutliveAKillOrACrash) {
  for (const int signal : {SIGKILL, SIGSEGV}) {
    const ScratchFolder folder;
    const Words flags = {agent_flag("output=run.reel"), "-XX:-CreateCoredumpOnCrash"};
    Process java(some_jvms(signal).back().command(flags + test_classes() + Words{"Bystander", "wait"}),
                 {.folder = folder.path()});
    ASSERT_EQ(java.read_line(), "unharmed");
    const auto full_collections = [&] {
      return std::ranges::count(Recording(folder / "run.reel").collections(), GcKind::full,
                                &CollectionInfo::kind);
    };
    // A trace does not open until its header is written, which the program does not wait for.
    while (fs::file_size(folder / "run.reel") < 64 << 10 || full_collections() < 5)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    java.signal(signal);
    while (java.read_line()) {
    }
    EXPECT_NE(java.wait().status, 7);
    EXPECT_EQ(full_collections(), 5);
    EXPECT_FALSE(Recording(folder / "run.reel").complete());
    expect_sound(Recording(folder / "run.reel"));
  }
}

TEST(NothingLost, ExitOnOutOfMemoryError) {
  for (const Jvm& jvm : some_jvms(0)) {
    SCOPED_TRACE(jvm);
    const RecordedRun recorded(jvm, {"-XX:+ExitOnOutOfMemoryError", "Bystander", "exhaust"});
    EXPECT_EQ(recorded.result().status, 3);
    EXPECT_FALSE(recorded.recording().complete());
    expect_sound(recorded.recording());
  }
}

TEST(Bounded, OldSegmentsAreDroppedAndEachReplaysAlone) {
  for (const Jvm& jvm : some_jvms(1)) {
    SCOPED_TRACE(jvm);
    const RecordedRun recorded(jvm, eager_marking() + Words{"Rewire", "30", "5"}, "max-size=5m");
    const Recording whole = recorded.recording();
    EXPECT_GT(whole.dropped_collections(), 0);
    EXPECT_LE(whole.file_bytes(), 5 << 20);
    expect_sound(whole);
    recorded.expect_identified();
    std::size_t collections = 0;
    for (const auto& segment : fs::directory_iterator(whole.path())) {
      expect_sound(Recording(segment));
      collections += Recording(segment).collections().size();
    }
    EXPECT_EQ(collections, whole.collections().size());
  }
}

}  // namespace
}  // namespace heapreel::test
