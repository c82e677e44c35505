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

  /// For a line that needs every object. On a light trace it must be refused instead.
  void expect_unless_light(const std::string& line, const std::string& sign) const {
    const RunResult result = bash(line);
    EXPECT_EQ(result.status, is_light_ ? 3 : 0) << line << "\n" << result.err;
    EXPECT_THAT(is_light_ ? result.err : result.out, HasSubstr(is_light_ ? "needs every collection" : sign));
  }

  const bool is_light_ = bash("heapreel info run.reel --format json | grep '\"light\":true'").status == 0;
};
INSTANTIATE_TEST_SUITE_P(, StoredTrace, testing::ValuesIn(stored_traces()));

TEST_P(StoredTrace, IsAudited) {
  expect_unless_light("heapreel audit run.reel --format json", "\"floating");
  expect_unless_light("heapreel stats run.reel --format json", "java.lang.String");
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
  expect_unless_light("heapreel simulate run.reel --tenuring 1,15 --format json", "\"promoted");
}

TEST_P(StoredTrace, IsExportedInEachFormat) {
  const auto exported = [](const std::string& format) {
    return "heapreel export run.reel -o out --force --as " + format + " && zcat -f out";
  };
  EXPECT_THAT(output_of(exported("hprof")), HasSubstr("JAVA PROFILE"));
  EXPECT_THAT(output_of(exported("pprof")), HasSubstr("java.lang.String"));
  EXPECT_THAT(output_of(exported("folded")), HasSubstr("java.lang.String"));
  expect_unless_light(exported("sqlite"), "SQLite format");
  expect_unless_light(exported("events"), "java.lang.String");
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
  if (bash("heapreel gcs run.reel --format csv | grep ,full,").status == 0) script += "goto first\ngc\n";
  const RunResult result = bash("heapreel shell run.reel", script);
  EXPECT_EQ(result.status, 0);
  // A command that fails says so on stderr, and the script goes on.
  EXPECT_THAT(result.err, testing::MatchesRegex("(heapreel: warning: [^\n]*\n)*"));
  EXPECT_THAT(result.out, HasSubstr("java.lang.String"));
}

}  // namespace
}  // namespace heapreel::test
