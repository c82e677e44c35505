// Inputs, outputs and values as users save and type them.
#include <fmt/core.h>

#include "tests/unit/commands/command_fixture.h"
#include "tracing/format/errors.h"
#include "tracing/format/units.h"

namespace heapreel::test {
namespace {

using namespace std::literals;
using testing::HasSubstr;

class Files : public CommandTest {
 protected:
  void expect_refusal(const std::string& line, int status, const std::string& cause) const {
    const RunResult result = bash(line);
    EXPECT_EQ(result.status, status) << line;
    EXPECT_THAT(result.err, HasSubstr(cause)) << line;
  }
};

TEST_F(Files, InGzipOrZstdGiveTheSameAnswers) {
  output_of("heapreel export run.reel --as hprof -o run.hprof");
  for (const std::string file : {"run.reel", "run.hprof"}) {
    const std::string plain = output_of("heapreel heap " + file + " --format json");
    ASSERT_THAT(plain, HasSubstr("Replace$Item"));
    for (const std::string pack : {"gzip", "zstd", "zstd --long=28", "pzstd", "split -b 99999 --filter zstd"})
      EXPECT_EQ(output_of(fmt::format("{} <{} >packed && heapreel heap packed --format json", pack, file)),
                plain)
          << pack;
  }
}

TEST_F(Files, ThatAreCompressedAndCutShortOrDamagedSaySo) {
  for (const std::string pack : {"gzip", "zstd"}) {
    expect_refusal(pack + " <run.reel | head -c -9999 >cut && heapreel gcs cut", 0, "cut short");
    expect_refusal("(" + pack + " <run.reel | head -c 12; yes) | head -c 999999 >bad; heapreel gcs bad", 3,
                   "bad");
    expect_refusal(pack + " <<<notes >text && heapreel gcs text", 3,
                   "is compressed, and what it holds is not");
  }
}

TEST_F(Files, OfAnotherFormatAreNamedWithWhatToDo) {
  write_file(folder_ / "openj9", "\0\x12portable heap dump\0\0\0\6"s);
  write_file(folder_ / "flight", "FLR\0\0\2\0\1"s);
  expect_refusal("heapreel heap openj9", 3, "openj9 is an OpenJ9 portable heap dump");
  expect_refusal("gzip openj9 && heapreel heap openj9.gz", 3, "is an OpenJ9 portable heap dump");
  expect_refusal("heapreel leaks flight", 3, "flight is a Java Flight Recorder");
  expect_refusal("zip -q a.zip run.reel && heapreel info a.zip", 3, "a.zip is a zip archive: unpack it");
  expect_refusal("tar -czf a.tgz run.reel && heapreel info a.tgz", 3, "a.tgz is a tar archive: unpack it");
  expect_refusal("xz -0 <run.reel >a.xz && heapreel info a.xz", 3, "unpack it with unxz");
}

TEST_F(Files, AreNeededWhereAPipeIsGiven) {
  for (const char* line : {"cat run.reel | heapreel heap /dev/stdin", "heapreel heap <(cat run.reel)",
                           "mkfifo fifo && heapreel heap fifo", "heapreel verify run.reel --against fifo"})
    expect_refusal(line, 3, "is a pipe, and a file is needed");
  expect_refusal("cat run.reel | heapreel heap -", 3, "a file is needed");
  EXPECT_EQ(output_of("heapreel heap /dev/stdin <run.reel"), output_of("heapreel heap run.reel"));
}

TEST_F(Files, NamedByADashAreTheStandardOutput) {
  for (const std::string command :
       {"gcs run.reel", "export run.reel --as hprof", "export run.reel --as pprof"}) {
    EXPECT_TRUE(output_of("heapreel " + command + " -o -") ==
                output_of("heapreel " + command + " -o out --force && cat out"))
        << command;
  }
  EXPECT_THAT(output_of("heapreel gcs run.reel -o /dev/stdout >out && cat out"), HasSubstr("young"));
  expect_refusal("heapreel export run.reel --as sqlite -o -", 2, "give -o a file");
  expect_refusal("HEAPREEL_AGENT=run.reel heapreel record -o - -- true", 2,
                 "cannot go to the standard output");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "-"));
}

TEST_F(Files, ThatAreReadAreNeverReplaced) {
  output_of("heapreel export run.reel --as hprof -o a.hprof && cp a.hprof b.hprof && cp run.reel new.reel");
  write_file(folder_ / "own.txt", "collection App\n");
  for (const auto& [command, file] : {std::pair{"diff a.hprof", "b.hprof"},
                                      {"leaks a.hprof", "b.hprof"},
                                      {"verify run.reel --against", "b.hprof"},
                                      {"compare run.reel", "new.reel"},
                                      {"heap run.reel --structures", "own.txt"}}) {
    const std::string contents = read_file(folder_ / file);
    expect_refusal("heapreel "s + command + " " + file + " --force -o ./" + file, 2, "is an input");
    EXPECT_TRUE(read_file(folder_ / file) == contents) << command;
  }
}

TEST_F(Files, PastTheSizeLimitAreAnErrorAndLeaveNothing) {
  for (const std::string format : {"hprof", "sqlite", "events"}) {
    expect_refusal("mkdir -p out; ulimit -f 8; heapreel export run.reel -o out/file --as " + format, 3,
                   "cannot write");
    EXPECT_TRUE(std::filesystem::is_empty(folder_ / "out")) << format;
  }
  expect_refusal("gzip run.reel; ulimit -f 8; heapreel info run.reel.gz", 3, "cannot unpack run.reel.gz");
}

TEST(Times, MayHaveSeveralParts) {
  EXPECT_EQ(parse_time("1h30m"), 90min);
  EXPECT_EQ(parse_time(" 1 H 30 min 1.5s "), 90min + 1500ms);
  EXPECT_EQ(parse_time("2 days"), 48h);
  EXPECT_EQ(parse_time("0"), 0s);
  for (const char* text : {"", "5", "1h30", "h", "1h-5m", "-5m", "1.2.3s", "1e3s", "9999w9999w"})
    EXPECT_THROW(parse_time(text), UsageError) << text;
}

}  // namespace
}  // namespace heapreel::test
