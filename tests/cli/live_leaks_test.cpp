// `leaks --pid` and `leaks --`, on programs that never collect by themselves.
#include <csignal>

#include "tests/cli/cli_fixture.h"

namespace heapreel::test {
namespace {

class LiveLeaks : public CliTest {
 protected:
  Words steady(const Words& arguments) const {
    return java(Words{"-Xmx512m", "-Xms512m", "-Xmn256m", "Steady"} + arguments);
  }

  std::unique_ptr<Process> start_steady(const std::string& manner) const {
    auto process = std::make_unique<Process>(steady({"200", manner, "0"}), options());
    if (process->read_line() != "ready") throw std::runtime_error(process->wait().err);
    return process;
  }

  void expect_observations_alone(const std::string& trace) const {
    const Json states = ask({"gcs", trace});
    EXPECT_GT(states.size(), 1);
    for (const Json& state : states) EXPECT_EQ(state["kind"], "observed");
    EXPECT_EQ(ask({"info", trace})["complete"], true);
  }

  Json saved_answer() const { return Json::parse(read_file(folder_ / "answer.json")); }
};

TEST_F(LiveLeaks, JudgesTheChildOfAJvmAndNamesBoth) {
  const RunResult result = heapreel(Words{"leaks", "--check", "--format", "json", "-o", "answer.json", "--"} +
                                    java(Words{"Parent"} + steady({"6", "leak", "0"})));
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_EQ(result.out, "ready\ndone\n");
  Json answer = saved_answer();
  EXPECT_EQ(answer["verdict"], "leak");
  EXPECT_EQ(answer["main_class"], "Steady");
  EXPECT_EQ(answer["findings"].at(0)["holders"][0], "Steady.orders");
  ASSERT_EQ(answer["others"].size(), 1);
  EXPECT_EQ(answer["others"][0]["main_class"], "Parent");
  EXPECT_NE(answer["others"][0]["verdict"], "leak");

  for (Json jvm : {answer, answer["others"][0]}) {
    const std::string trace = jvm["trace"];
    EXPECT_TRUE(has(result.err, "the trace is kept in " + trace));
    expect_observations_alone(trace);
    jvm.erase("others");
    jvm.erase("trace");
    EXPECT_EQ(jvm, ask({"leaks", trace}));
  }
}

TEST_F(LiveLeaks, FollowsTheProgramsOutputAndKeepsItsStatus) {
  const RunResult result =
      heapreel(Words{"leaks", "--check", "--trace", "kept.reel", "--"} + steady({"6", "healthy", "7"}));
  EXPECT_EQ(result.status, 7) << result.err;
  EXPECT_TRUE(result.out.starts_with("ready\ndone\nCLEAN")) << result.out;
  EXPECT_TRUE(has(result.out, "\nJVM: Steady (process "));
  EXPECT_EQ(heapreel({"leaks", "--check=strict", "--", "kept.reel"}).status, 0);
}

TEST_F(LiveLeaks, FailsOnADoubtOnlyIfStrict) {
  const RunResult result =
      heapreel(Words{"leaks", "--check=strict", "--observe-every", "1h", "--"} + java({"Echo", "0"}));
  EXPECT_TRUE(has(result.out, "INCONCLUSIVE"));
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(heapreel({"leaks", "run.reel", "--check", "strict"}).status, 1);
  EXPECT_EQ(heapreel({"leaks", "--check", "run.reel"}).status, 0);
}

TEST_F(LiveLeaks, EndsACommandAfterTheDuration) {
  const RunResult result =
      heapreel(Words{"leaks", "--duration", "3s", "--", "sh", "-c", R"("$@"; true)", "sh"} +
               steady({"200", "healthy", "0"}));
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_FALSE(has(result.out, "\ndone\n"));
  EXPECT_TRUE(has(result.out, "JVM: Steady"));
}

TEST_F(LiveLeaks, WatchesARunningJvmUntilTheVerdictSettles) {
  const auto server = start_steady("leak");
  const RunResult result = heapreel({"leaks", "--pid", std::to_string(server->pid()), "--format", "json"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(has(result.err, "not settled yet"));
  EXPECT_TRUE(has(result.err, "the verdict has settled"));
  const Json answer = Json::parse(result.out);
  EXPECT_EQ(answer["findings"].at(0)["holders"][0], "Steady.orders");
  EXPECT_EQ(answer["others"], Json::array());
  expect_observations_alone(answer["trace"]);
  EXPECT_EQ(ask({"info", answer["trace"]})["light"], true);
  server->signal(SIGTERM);
  EXPECT_EQ(server->wait().status, 128 + SIGTERM);
}

TEST_F(LiveLeaks, AnswersAtTheDurationOrAtCtrlC) {
  const auto server = start_steady("healthy");
  const Words watch{"leaks",       "--pid",  std::to_string(server->pid()), "--format", "json", "-o",
                    "answer.json", "--force"};
  EXPECT_EQ(heapreel(watch + Words{"--duration", "300ms"}).status, 0);
  EXPECT_EQ(saved_answer()["trace"], "run.reel");

  Process watching(Words{"sh", "-c", "exec \"$@\" 2>&1", "sh"} + program() + watch, options());
  EXPECT_TRUE(has(watching.read_line().value_or(""), "the first pause"));
  EXPECT_TRUE(has(watching.read_line().value_or(""), "Ctrl-C answers now"));
  watching.signal(SIGINT);
  EXPECT_EQ(watching.wait().status, 0);
  EXPECT_EQ(saved_answer()["main_class"], "Steady");
  expect_observations_alone("run-2.reel");
}

TEST_F(LiveLeaks, RefusesWrongUsageBeforeItRunsAnything) {
  write_file(folder_ / "taken", "");
  const Words command{"--", "touch", "ran"};
  for (const auto& [words, cause] :
       std::vector<std::pair<Words, std::string>>{{{"--pid", "1"}, "only one"},
                                                  {{"--check=loose"}, "--check cannot be 'loose'"},
                                                  {{"--duration", "0"}, "more than 0"},
                                                  {{"--horizon", "soon"}, "not a time"},
                                                  {{"-o", "taken"}, "--force"},
                                                  {{"--trace", "taken"}, "--force"},
                                                  {{"-o", "run.reel"}, "-o is for the answer"}})
    EXPECT_TRUE(refuses(heapreel(Words{"leaks"} + words + command), 2, cause));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "ran"));
  EXPECT_TRUE(refuses(heapreel({"leaks"}), 2, "needs TRACE"));
  EXPECT_TRUE(refuses(heapreel(Words{"leaks"} + command), 3, "no trace was written"));
}

}  // namespace
}  // namespace heapreel::test
