// The shell on a light trace, which lacks the state before most of its collections.
#include "tests/unit/commands/command_fixture.h"

namespace heapreel::test {
namespace {

using testing::HasSubstr;

class LightShell : public CommandTest {
 protected:
  LightShell() : CommandTest("format-2-concurrent.reel") {}

  RunResult shell(const std::string& script) const { return bash("heapreel shell run.reel", script); }
};

TEST_F(LightShell, StepsOverTheStatesThatItLacks) {
  const RunResult missing = shell("goto before:4");
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.err, HasSubstr("has no state before:4"));
  EXPECT_THAT(shell("goto after:3\nnext").out, HasSubstr("\nafter:4: "));
  EXPECT_THAT(shell("goto after:4\nprev 2").out, HasSubstr("\nafter:2: "));
}

TEST_F(LightShell, ShowsACollectedObjectInTheLastStateThatHadIt) {
  const auto lines_in = [](const std::string& state) {
    return "<(heapreel objects run.reel --class 'String' --format csv --at " + state +
           " | cut -d, -f1 | sort)";
  };
  const std::string id =
      output_of("comm -23 " + lines_in("after:0") + " " + lines_in("last") + " | sed -n 1p");
  const RunResult result =
      shell("goto after:0\nkeepObjectsAlive true\ngoto last\ndumpHeap\ndumpObject " + id);
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("collected; as it was in after:"));
  EXPECT_THAT(result.err, HasSubstr("not all collected objects are kept in view"));
}

}  // namespace
}  // namespace heapreel::test
