#include <unistd.h>

#include <csignal>

#include "tests/cli/cli_fixture.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

/// Joins the program's words to its output, so that they can be waited for.
const Words with_errors_in_output{"sh", "-c", "exec \"$@\" 2>&1", "sh"};

using Recording = CliTest;

TEST_F(Recording, PassesOnArgumentsInputOutputAndStatus) {
  const RunResult result = heapreel(
      Words{"record", "-o", "my run,1=%.reel", "--"} + java({"Echo", "7", "[a,b]", "", "--force"}), "line\n");
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.out, "7|[a,b]||--force\nline\n");
  EXPECT_TRUE(result.err.starts_with("to stderr\n")) << result.err;
  EXPECT_TRUE(has(result.err, "recording added "));
  EXPECT_TRUE(has(result.err, "next: heapreel "));
  EXPECT_TRUE(has(result.err, "'my run,1=%.reel'"));
  EXPECT_EQ(ask({"info", "my run,1=%.reel"})["complete"], true);
}

TEST_F(Recording, PassesSignalsBothWays) {
  const auto server = start_server({}, program() + Words{"record", "--"});
  server->signal(SIGTERM);
  EXPECT_EQ(server->read_line(), std::nullopt);
  EXPECT_EQ(server->wait().status, 128 + SIGTERM);
  EXPECT_EQ(ask({"info", "run.reel"})["complete"], true);

  const RunResult killed = heapreel({"record", "--", "sh", "-c", "kill -KILL $$"});
  EXPECT_EQ(killed.signal, SIGKILL);
  EXPECT_TRUE(has(killed.err, "no trace was written"));
}

TEST_F(Recording, GivesEachJvmOfACommandItsOwnTrace) {
  const RunResult result =
      heapreel(Words{"record", "-o", "all.reel", "--", "sh", "-c", R"("$@" & "$@" & wait; "$@")", "sh"} +
               java({"Echo", "0"}));
  EXPECT_EQ(result.out, "0\n0\n0\n");
  std::set<int> pids;
  for (const fs::path& trace : fs::directory_iterator(folder_.path())) {
    const Json info = ask({"info", trace});
    EXPECT_TRUE(trace.filename() == "all.reel" || trace.filename() == "all." + info["pid"].dump() + ".reel")
        << trace;
    EXPECT_EQ(info["complete"], true);
    const std::size_t start = result.err.find("Echo, process " + info["pid"].dump() + " (JDK ");
    const std::string line = result.err.substr(start, result.err.find('\n', start) - start);
    EXPECT_TRUE(has(line, " to " + trace.filename().string()));
    pids.insert(info["pid"].get<int>());
  }
  EXPECT_EQ(pids.size(), 3);
}

TEST_F(Recording, ReplacesATraceOnlyWithANewOne) {
  write_file(folder_ / "run.reel", "earlier");
  EXPECT_EQ(heapreel({"record", "-o", "run.reel", "--force", "--", "false"}).status, 1);
  EXPECT_EQ(heapreel(Words{"record"} + java({"Echo", "0"})).status, 0);
  EXPECT_EQ(read_file(folder_ / "run.reel"), "earlier");
  EXPECT_EQ(ask({"info", "run-2.reel"})["pointers"], "all");

  heapreel(Words{"record", "-o", "run.reel", "--force", "--pointers", "LIVE", "--sites=off", "--"} +
           java({"Echo", "0"}));
  EXPECT_EQ(ask({"info", "run.reel"})["pointers"], "live");
  EXPECT_TRUE(has(heapreel({"heap", "run.reel", "--by", "site"}).err, "no allocation sites"));
}

TEST_F(Recording, TellsThePausesWithAndWithoutTheAgent) {
  const RunResult result = heapreel(Words{"record", "--"} + java({"Replace"}));
  EXPECT_TRUE(has(result.err, "the median pause was "));
  EXPECT_TRUE(has(result.err, "write tracking was not needed"));
  std::vector<std::uint64_t> own;
  std::uint64_t worst = 0;
  for (const Json& pause : ask({"gcs", "run.reel"})) {
    if (pause["requested_by_recorder"] == false) own.push_back(pause["pause_ns"]);
    worst =
        std::max(worst, pause["pause_ns"].get<std::uint64_t>() + pause["recorder_ns"].get<std::uint64_t>());
  }
  std::ranges::sort(own);
  const Json info = ask({"info", "run.reel"});
  EXPECT_EQ(info["median_pause_without_recorder_ns"],
            (own.at((own.size() - 1) / 2) + own.at(own.size() / 2)) / 2);
  EXPECT_GT(info["median_pause_with_recorder_ns"], info["median_pause_without_recorder_ns"]);
  EXPECT_EQ(info["worst_pause_without_recorder_ns"], own.back());
  EXPECT_EQ(info["worst_pause_with_recorder_ns"], worst);
}

TEST_F(Recording, MakesALightTraceThatAnswersWhatItCan) {
  record_replace({"--light"}, {"-Xms64m", "-Xmn4m"});
  const Json info = ask({"info", "run.reel"});
  EXPECT_EQ(info["light"], true);
  EXPECT_GT(info["skipped_collections"], 5);
  const Json items = group(ask({"diff", "run.reel", filled_, replaced_}), {"Replace$Item"});
  EXPECT_EQ(items["born"]["objects"], 400);
  EXPECT_EQ(items["died"]["objects"], 400);
  EXPECT_EQ(items["survived"]["objects"], 600);
  EXPECT_TRUE(has(heapreel({"why", "run.reel", "Replace$Item"}).out, "Replace.items"));
  for (const Words& words : {Words{"leaks"}, {"top"}, {"verify"}, {"report", "-o", "run.html"}})
    EXPECT_EQ(heapreel(words + Words{"run.reel"}).status, 0) << words.front();
  for (const char* command : {"audit", "simulate", "stats"})
    EXPECT_TRUE(refuses(heapreel({command, "run.reel"}), 3, "record without --light")) << command;
  EXPECT_TRUE(refuses(heapreel({"record", "--light", "--sites", "all", "--", "true"}), 2, "--light"));
}

TEST_F(Recording, RunsAScriptThatHasNoFirstLine) {
  write_file(folder_ / "start", "echo \"$1\"; shift; exec \"$@\"\n");
  write_file(folder_ / "windows", "#!/bin/sh\r\ntrue\r\n");
  for (const char* script : {"start", "windows"}) fs::permissions(folder_ / script, fs::perms::owner_all);
  const RunResult result = heapreel(Words{"record", "--", "./start", "a b"} + java({"Echo", "7"}));
  EXPECT_EQ(result.status, 7) << result.err;
  EXPECT_EQ(result.out, "a b\n7\n");
  EXPECT_EQ(ask({"info", "run.reel"})["complete"], true);
  EXPECT_TRUE(refuses(heapreel({"record", "--", "./windows"}), 3, "ends as on Windows"));
}

/// A JVM that is to write a class data archive refuses to start with an agent.
class RecordingWithAClassArchive : public CliTestOnEachJvm {
 protected:
  /// Such a JVM takes classes only from jars.
  void SetUp() override {
    const Words usual = java({});
    ASSERT_EQ(
        run({"sh", "-c", R"(cd "$0" && zip -q "$1" *.class)", usual.back(), folder_ / "app.jar"}).status, 0);
  }

  void expect_to_record(const Words& words) {
    fs::remove(folder_ / "run.reel");
    Process server(program() + Words{"record"} + words, options());
    ASSERT_EQ(server.read_line(), "ready") << server.wait().err;
    for (int tries = 0; tries < 3000 && heapreel({"gcs", "run.reel", "--format", "jsonl"}).out.empty();
         ++tries) {
      ASSERT_TRUE(answers(server, "gc"));
      usleep(10'000);
    }
    const RunResult result = server.wait();
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(ask({"info", "run.reel"})["complete"], true);
    EXPECT_EQ(group(ask({"heap", "run.reel"}), {"Server$Account"})["objects"], 2);
  }

  Words server_with(const Words& flags) const { return java(flags + Words{"-cp", "app.jar", "Server"}); }
};
HEAPREEL_ON_EACH_JVM(RecordingWithAClassArchive);

TEST_P(RecordingWithAClassArchive, AttachesInstead) {
  expect_to_record(Words{"--"} + server_with({"-XX:ArchiveClassesAtExit=app.jsa"}));
  EXPECT_TRUE(fs::exists(folder_ / "app.jsa"));
  write_file(folder_ / "flags", jvm_.major > 17
                                    ? "-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=auto.jsa"
                                    : "-XX:+RecordDynamicDumpInfo");
  expect_to_record(Words{"--", "sh", "-c", "\"$@\"; true", "sh"} + server_with({"@flags"}));
}

TEST_P(RecordingWithAClassArchive, NamesTheRemedyWhereItCannotSeeTheFlag) {
  const Words hidden{"--", "sh", "-c", R"(exec "$0" -XX:+Record"DynamicDumpInfo" "$@")"};
  EXPECT_TRUE(has(heapreel(Words{"record"} + hidden + server_with({})).err, "add --attach"));
  expect_to_record(Words{"--attach"} + hidden + server_with({}));
}

class Attaching : public CliTest {
 protected:
  static fs::path build_folder() { return fs::path(program()[0]).parent_path().parent_path(); }

  Words attach(const Process& target, const Words& words = {}) const {
    return Words{"attach", std::to_string(target.pid())} + words;
  }

  /// Returns once it records.
  std::unique_ptr<Process> start_attach(const Process& target, const Words& words,
                                        const Words& launcher = {}) const {
    auto process = std::make_unique<Process>(
        with_errors_in_output + launcher + program() + attach(target, words), options());
    std::string said;
    while (!has(said, "Ctrl-C stops")) {
      const std::optional<std::string> line = process->read_line();
      if (!line) throw std::runtime_error("attach failed: " + said);
      said += *line;
    }
    return process;
  }

  /// Had it been sent SIGQUIT, it would have printed its threads.
  static void expect_unharmed(Process& server) {
    EXPECT_TRUE(answers(server));
    const RunResult result = server.wait();
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out, "done <on the stack>\n");
  }
};

class AttachingToEachJvm : public Attaching, public testing::WithParamInterface<Jvm> {};
HEAPREEL_ON_EACH_JVM(AttachingToEachJvm);

TEST_P(AttachingToEachJvm, LetsGoAfterSomeCollectionsOrSomeTimeOrCtrlC) {
  jvm_ = GetParam();
  const auto server = start_server();
  const auto counting = start_attach(*server, {"-o", "gcs.reel", "--gcs", "3"});
  for (int count = 0; count < 5; ++count) ASSERT_TRUE(answers(*server, "gc"));
  EXPECT_EQ(counting->wait().status, 0);

  const RunResult timed = heapreel(attach(*server, {"-o", "time.reel", "--duration", "200ms"}));
  EXPECT_EQ(timed.status, 0) << timed.err;
  EXPECT_TRUE(has(timed.err, "the first pause reads the whole heap"));

  const auto endless = start_attach(*server, {"-o", "stop.reel"});
  ASSERT_TRUE(answers(*server, "gc"));
  EXPECT_TRUE(refuses(heapreel(attach(*server, {"-o", "twice.reel"})), 3, "already"));
  endless->signal(SIGINT);
  const RunResult stopped = endless->wait();
  EXPECT_EQ(stopped.status, 0);
  EXPECT_TRUE(has(stopped.out, "next: heapreel"));

  EXPECT_EQ(std::ranges::count(ask({"gcs", "gcs.reel"}), "System.gc()",
                               [](const Json& row) { return row["cause"]; }),
            3);
  for (const char* trace : {"gcs.reel", "time.reel", "stop.reel"}) {
    const Json info = ask({"info", trace});
    EXPECT_EQ(info["attached"], true) << trace;
    EXPECT_EQ(info["complete"], true) << trace;
    EXPECT_EQ(heapreel({"verify", trace}).err, "") << trace;
    EXPECT_EQ(group(ask({"heap", trace}), {"Server$Account"})["objects"], 2) << trace;
  }
  expect_unharmed(*server);
}

TEST_P(AttachingToEachJvm, WaitsForOneThatIsStillStarting) {
  jvm_ = GetParam();
  Process server(java({"-Xshare:off", "Server"}), options());
  const RunResult result = heapreel(attach(server, {"--duration", "10ms"}));
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(heapreel({"verify", "run.reel"}).status, 0);
  EXPECT_EQ(server.read_line(), "ready");
  expect_unharmed(server);
}

/// Server as process 1 of new namespaces, with a /tmp of its own in which only the test's folder, the build
/// and the JDK may show.
class AttachingToAContainer : public Attaching {
 protected:
  void SetUp() override {
    if (run({"unshare", "-Urpf", "--mount-proc", "mount", "--rbind", folder_.path(), "/tmp"}).status != 0)
      GTEST_SKIP() << "this system allows no PID namespace";
    if (!fs::exists("/proc/thread-self/children")) GTEST_SKIP() << "this kernel does not list children";
  }

  void expect_to_record(const Words& unshare_options, bool joins_its_mounts) {
    const std::string set_up = R"(set -e; mkdir own
        for kept in "$PWD" "$0" "$1"; do
          case $kept in /tmp/*) mkdir -p "own${kept#/tmp}" && mount --bind "$kept" "own${kept#/tmp}" ;; esac
        done
        mount --rbind own /tmp; shift; exec "$@")";
    const auto server = start_server({}, Words{"unshare", "-Urpfm", "--kill-child"} + unshare_options +
                                             Words{"sh", "-c", set_up, build_folder(), jvm_.home});
    const std::string parent = std::to_string(server->pid());
    const std::string pid =
        std::to_string(std::stoi(read_file("/proc/" + parent + "/task/" + parent + "/children")));
    const Words join = {"nsenter", "-t", pid, "-U", "-m", "--preserve-credentials", "--wd"};
    for (const std::string trace : {"first.reel", "second.reel"}) {
      const RunResult result = run((joins_its_mounts ? join : Words{}) + program() +
                                       Words{"attach", pid, "-o", trace, "--duration", "10ms"},
                                   options());
      ASSERT_EQ(result.status, 0) << result.err;
      EXPECT_EQ(ask({"info", trace})["pid"], 1);
      EXPECT_EQ(heapreel({"verify", trace}).status, 0);
      EXPECT_EQ(group(ask({"heap", trace}), {"Server$Account"})["objects"], 2);
    }
    expect_unharmed(*server);
  }
};

TEST_F(AttachingToAContainer, WorksFromOutside) { expect_to_record({"--mount-proc"}, false); }
TEST_F(AttachingToAContainer, WorksWhenOnlyItsProcessIdsDiffer) { expect_to_record({}, true); }

TEST_F(Attaching, EndsWithTheProgram) {
  const auto server = start_server();
  const auto attached = start_attach(*server, {});
  expect_unharmed(*server);
  EXPECT_EQ(attached->wait().status, 0);
  EXPECT_EQ(ask({"info", "run.reel"})["complete"], true);
}

TEST_F(Attaching, EndsAtAHangupUnlessUnderNohup) {
  const auto server = start_server();
  const auto plain = start_attach(*server, {}, {"env", "--default-signal=HUP"});
  plain->signal(SIGHUP);
  EXPECT_TRUE(has(plain->wait().out, "the terminal has hung up"));

  const auto lasting = start_attach(*server, {"-o", "nohup.reel", "--gcs", "4"}, {"nohup"});
  lasting->signal(SIGHUP);
  usleep(300'000);
  for (int count = 0; count < 4; ++count) ASSERT_TRUE(answers(*server, "gc"));
  EXPECT_FALSE(has(lasting->wait().out, "hung up"));
  EXPECT_EQ(ask({"gcs", "nohup.reel"}).size(), 4);
}

TEST_F(Attaching, LeavesAJvmThatIsStoppedAndLetsItCloseTheTraceLater) {
  const auto server = start_server();
  const auto attached = start_attach(*server, {});
  ASSERT_TRUE(answers(*server, "gc"));
  server->signal(SIGSTOP);
  attached->signal(SIGTERM);
  const RunResult result = attached->wait();
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(has(result.out, "does not answer"));
  server->signal(SIGCONT);
  expect_unharmed(*server);
  EXPECT_EQ(ask({"info", "run.reel"})["complete"], true);
}

TEST_F(Attaching, CanBeInterruptedWhileADebuggerHasSuspendedTheJvm) {
  Process server(
      java({"-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0", "Server"}),
      options());
  const std::string listening = server.read_line().value_or("");
  ASSERT_EQ(server.read_line(), "ready");
  const auto attached = start_attach(server, {});
  Process debugger({jvm_.tool("jdb"), "-attach", "127.0.0.1:" + listening.substr(listening.rfind(' ') + 1)},
                   {.input = "suspend\n"});
  while (!has(debugger.read_line().value(), "All threads suspended")) {
  }
  attached->signal(SIGINT);
  EXPECT_TRUE(has(attached->wait().out, "does not answer"));

  Process second(with_errors_in_output + program() + attach(server), options());
  EXPECT_TRUE(has(second.read_line().value_or(""), "waiting for it"));
  second.signal(SIGINT);
  EXPECT_TRUE(has(second.wait().out, "interrupted"));
  debugger.wait();
  EXPECT_EQ(server.wait().status, 0);
}

TEST_F(Attaching, WarnsOfTheGapThatSomeoneElsesHistogramMakes) {
  if (jvm_.major >= 25) GTEST_SKIP() << "this JVM tells the agent of that collection";
  const auto server = start_server();
  const auto attached = start_attach(*server, {});
  ASSERT_TRUE(answers(*server, "gc"));
  ASSERT_EQ(run({"jattach", std::to_string(server->pid()), "inspectheap", "-live"}).status, 0);
  ASSERT_TRUE(answers(*server, "gc"));
  expect_unharmed(*server);
  attached->wait();
  const RunResult diff = heapreel({"diff", "run.reel", "first", "last"});
  EXPECT_TRUE(has(diff.err, "a gap before collection"));
  EXPECT_TRUE(has(diff.err, "unidentified"));
  EXPECT_EQ(heapreel({"heap", "run.reel"}).err, "");
}

TEST_F(Attaching, NeverSignalsWhatIsNoJvm) {
  EXPECT_TRUE(refuses(heapreel({"attach", "2000000000"}), 3, "there is no process 2000000000"));
  EXPECT_TRUE(refuses(heapreel({"attach", "0"}), 2, "not a process id"));
  Process cat({"cat"}, {.input = "here\n"});
  ASSERT_EQ(cat.read_line(), "here");
  EXPECT_TRUE(refuses(heapreel(attach(cat)), 3, "(cat) is not a JVM"));
  EXPECT_EQ(cat.wait().status, 0);
}

TEST_F(Attaching, RefusesAnotherUsersProcess) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can start a process as another user";
  Process cat({"setpriv", "--reuid=65534", "cat"}, {.input = "here\n"});
  ASSERT_EQ(cat.read_line(), "here");
  EXPECT_TRUE(refuses(heapreel(attach(cat)), 3, "belongs to another user"));
  EXPECT_EQ(cat.wait().status, 0);
}

TEST_F(Attaching, RefusesAJvmWithAttachDisabled) {
  write_file(folder_ / "flags", "-XX:+DisableAttachMechanism\n");
  for (const Words& flags : {Words{"-XX:VMOptionsFile=flags"}, Words{"-XX:-UsePerfData", "@flags"}}) {
    const auto server = start_server(flags);
    EXPECT_TRUE(refuses(heapreel(attach(*server)), 3, "attach disabled"));
    expect_unharmed(*server);
  }
}

TEST_F(Attaching, RefusesAJvmThatCannotSeeTheAgent) {
  if (run({"unshare", "-Urm", "true"}).status != 0) GTEST_SKIP() << "this system allows no mount namespace";
  const auto server = start_server({}, {"unshare", "-Urm", "sh", "-c",
                                        R"(mount -t tmpfs none "$0" && exec "$@")", build_folder() / "lib"});
  EXPECT_TRUE(refuses(heapreel(attach(*server)), 3, "cannot see the agent"));
  expect_unharmed(*server);
}

TEST_F(Attaching, PassesOnWhyTheAgentWillNotStart) {
  jvm_.collector = "Shenandoah";
  const auto server = start_server();
  EXPECT_TRUE(refuses(heapreel(attach(*server, {"--sites", "all"})), 3, "under Shenandoah"));
  EXPECT_TRUE(refuses(heapreel(attach(*server, {"-o", "nowhere/run.reel"})), 3, "there is no folder"));
  expect_unharmed(*server);
}

}  // namespace
}  // namespace heapreel::test
