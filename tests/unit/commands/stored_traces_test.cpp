// The analyses and the shell on each stored trace. Other tests check their figures against JVMs; these are
// here so that the sanitizers see the same code at work.
#include "tests/unit/commands/command_fixture.h"

namespace heapreel::test {
namespace {

using testing::HasSubstr;

Words stored_traces() {
  Words names;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(HEAPREEL_TRACES)) {
    if (file.extension() == ".reel") names.push_back(file.filename());
  }
  std::ranges::sort(names);
  return names;
}

class StoredTrace : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  StoredTrace() : CommandTest(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(, StoredTrace, testing::ValuesIn(stored_traces()));

TEST_P(StoredTrace, IsAudited) {
  EXPECT_THAT(output_of("heapreel audit run.reel --format json"), HasSubstr("\"floating"));
  EXPECT_THAT(output_of("heapreel stats run.reel --format json"), HasSubstr("java.lang.String"));
  EXPECT_THAT(output_of("heapreel leaks run.reel --format json"), HasSubstr("\"verdict\""));
}

TEST_P(StoredTrace, IsAskedWhatNeedsNoValues) {
  EXPECT_THAT(output_of("heapreel waste run.reel --format json"), HasSubstr("empty_collections"));
  EXPECT_THAT(output_of("heapreel threads run.reel"), HasSubstr("\"Reference Handler\""));
  EXPECT_THAT(
      output_of(
          "heapreel sql run.reel \"SELECT path(source), retained(source), summary(source), name FROM objects "
          "JOIN refs ON refs.target = id JOIN fields ON object = id WHERE class = 'java.lang.ThreadGroup'\""),
      HasSubstr("parent"));
}

TEST_P(StoredTrace, IsSimulated) {
  EXPECT_THAT(output_of("heapreel simulate run.reel --tenuring 1,15 --format json"), HasSubstr("\"promoted"));
}

TEST_P(StoredTrace, IsExportedInEachFormat) {
  for (const auto& [format, sign] : {std::pair{"hprof", "JAVA PROFILE"},
                                     {"sqlite", "SQLite format"},
                                     {"pprof", "java.lang.String"},
                                     {"folded", "java.lang.String"},
                                     {"events", "java.lang.String"}}) {
    output_of(std::string("heapreel export run.reel -o out --force --as ") + format + " && zgrep -q '" +
              sign + "' out");
  }
}

TEST_P(StoredTrace, IsInspectedInTheShell) {
  const std::string id = output_of(
      "heapreel objects run.reel --class String --reachable --format csv -n 1 | "
      "tail -1 | cut -d, -f1");
  std::string script = R"(goto first
      captureHeapState start
      keepObjectsAlive true
      next 3
      prev
      gc
      goto last
      captureHeapState end
      listHeapStates
      compareHeapState 1 2 -n 5
      dumpHeapState 1 class -n 5
      releaseAllHeapStates
      memstat
      dumpHeap stats
      dumpClassBlocks java.lang.String
      dumpClassBlock java.lang.String
      dumpClassReferences java.lang.Thread
      threads
      top
      diff first last
)";
  for (const char* command : {"dumpObject ", "dumpObjectReferences ", "print ", "why ", "history "})
    script += command + id;
  const RunResult result = bash("heapreel shell run.reel", script);
  EXPECT_EQ(result.status, 0);
  // A command that fails says so on stderr, and the script goes on.
  EXPECT_THAT(result.err, testing::MatchesRegex("(heapreel: warning: [^\n]*\n)*"));
  EXPECT_THAT(result.out, HasSubstr("java.lang.String"));
}

}  // namespace
}  // namespace heapreel::test
