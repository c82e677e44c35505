// The library's examples, from docs/examples.
#include <gmock/gmock.h>

#include "tests/research/study.h"

namespace heapreel::test {
namespace {

std::string example(const std::string& name, const std::string& trace) {
  const RunResult result = run({build_path("examples/" + name), trace});
  EXPECT_EQ(result.status, 0) << name << ": " << result.err;
  return result.out;
}

TEST(Examples, ReadTheTraceOfAnotherRuntime) {
  const ScratchFolder folder;
  const std::string trace = folder / "toy.reel";
  example("write_trace", trace);
  EXPECT_EQ(run({build_path("bin/heapreel"), "verify", trace}).status, 0);
  EXPECT_EQ(example("visit_events", trace), "151 allocations, 0 promotions, 0 stores\n");
  EXPECT_EQ(example("step_states", trace),
            "before:0 51 11\nafter:0 11 11\nbefore:1 61 21\nafter:1 21 21\nbefore:2 71 31\nafter:2 31 31\n");
  EXPECT_EQ(example("largest_cycle", trace), "31 objects\n");
  EXPECT_THAT(example("ask_questions", trace),
              testing::MatchesRegex("class,objects,bytes\nPair,31,[0-9]+\n31 objects are held strongly\n"));
  EXPECT_EQ(example("own_classifier", trace), "31 half empty Pair\n");
}

TEST(Examples, FollowATraceWhileItsJvmRuns) {
  const ScratchFolder folder;
  Process jvm(first_jvm("Serial").command(Words{agent_flag("output=" + folder / "run.reel")} +
                                          own_program("Generations") + Words{"wait"}));
  ASSERT_EQ(jvm.read_line(), "40000");
  while (run({build_path("bin/heapreel"), "info", folder / "run.reel"}).status != 0) continue;
  Process follower({build_path("examples/follow_trace"), folder / "run.reel"});
  for (int collection = 0; collection < 4; ++collection) ASSERT_TRUE(follower.read_line());
  EXPECT_EQ(jvm.wait().status, 0);
  const RunResult rest = follower.wait();
  EXPECT_EQ(rest.status, 0);
  EXPECT_THAT(rest.out, testing::StartsWith("collection 4 left"));
}

TEST(Examples, AddAPolicyToTheSimulator) {
  const Study study(first_jvm("Serial"), {"-Dflatout=true", dataset("cases/control_lru")});
  const Words lines = split(example("own_policy", study.path()), '\n');
  EXPECT_LT(std::stoi(lines.at(1)), std::stoi(lines.at(0)));
}

}  // namespace
}  // namespace heapreel::test
