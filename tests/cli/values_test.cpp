// Values, collections and threads in real heap dumps, against what Java itself says of them.
#include <algorithm>
#include <sstream>

#include "tests/cli/cli_fixture.h"
#include "tests/support/old_jvms.h"

namespace heapreel::test {
namespace {

std::optional<std::string> jdk_home(int major) {
  for (const Jvm& jvm : jvms_with("Serial")) {
    if (jvm.major == major) return jvm.home;
  }
  return old_jdk_home(major);
}

/// As `String.valueOf` gives it, but null stays null.
Json as_text(const Json& value) { return value.is_string() || value.is_null() ? value : Json(value.dump()); }

std::string frame_text(const Json& frame) {
  return frame["class"].get<std::string>() + "." + frame["method"].get<std::string>() + ":" +
         (frame["line"].is_null() ? "0" : frame["line"].dump());
}

/// The first row in which `key` has this value. Throws if there is none.
Json row_with(const Json& rows, const std::string& key, const Json& value) {
  for (const Json& row : rows) {
    if (row.at(key) == value) return row;
  }
  throw std::runtime_error("no row has " + key + " " + value.dump());
}

/// Has a dump of Contents.java in `app.hprof`.
class Contents : public CliTest {
 protected:
  void dump_with(const std::string& home) {
    const RunResult result = run({home + "/bin/java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp",
                                  HEAPREEL_CONTENTS, "Contents", "app.hprof"},
                                 options());
    ASSERT_EQ(result.status, 0) << result.err;
    java_says_ = Json::parse(result.out.substr(result.out.find("{\"texts\"")));
  }

  /// One answer for each command, from one shell.
  std::vector<Json> ask_all(const Words& commands) const {
    std::string script;
    for (const std::string& command : commands) script += command + " --format json\n";
    const RunResult result = heapreel({"shell", "app.hprof"}, script);
    std::istringstream out(result.out);
    std::vector<Json> answers;
    while (out >> std::ws && !out.eof()) out >> answers.emplace_back();
    if (answers.size() != commands.size()) throw std::runtime_error(result.err);
    return answers;
  }

  /// `show` for each entry of one of the program's maps.
  std::vector<Json> show_each(const std::string& map) const {
    Words commands;
    for (const Json& entry : java_says_[map])
      commands.push_back("show Contents." + map + "[" + entry[0].dump() + "]");
    return ask_all(commands);
  }

  Json java_says_;
};

class ContentsOnEachJdk : public Contents, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    const std::optional<std::string> home = jdk_home(GetParam());
    if (!home) GTEST_SKIP() << "JDK " << GetParam() << " was not found";
    dump_with(*home);
  }
};
INSTANTIATE_TEST_SUITE_P(, ContentsOnEachJdk, testing::Values(8, 11, 17, 21, 25),
                         testing::PrintToStringParamName());

class ContentsOnOneJdk : public Contents {
 protected:
  void SetUp() override { dump_with(jvm_.home); }
};

TEST_P(ContentsOnEachJdk, HaveTheTextsAndEntriesThatJavaGives) {
  const std::vector<Json> texts = show_each("texts");
  ASSERT_GT(texts.size(), 20);
  for (std::size_t index = 0; index < texts.size(); ++index)
    EXPECT_EQ(as_text(texts[index]["value"]), java_says_["texts"][index][1]) << texts[index]["class"];

  const std::vector<Json> collections = show_each("collections");
  ASSERT_GT(collections.size(), 30);
  for (std::size_t index = 0; index < collections.size(); ++index) {
    const Json& shown = collections[index];
    ASSERT_TRUE(shown.contains("entries")) << shown["class"];
    std::vector<Json> expected = java_says_["collections"][index][1];
    std::vector<Json> entries;
    for (const Json& entry : shown["entries"]) {
      entries.push_back(entry.contains("key") ? Json::array({as_text(entry["key"]), as_text(entry["value"])})
                                              : as_text(entry["value"]));
    }
    if (java_says_["collections"][index][0].get<std::string>().starts_with("any")) {
      std::sort(expected.begin(), expected.end());
      std::sort(entries.begin(), entries.end());
    }
    EXPECT_EQ(Json(entries), Json(expected)) << shown["class"];
    EXPECT_EQ(shown["size"], expected.size()) << shown["class"];
  }
}

TEST_P(ContentsOnEachJdk, HaveTheStackThatJavaGivesAndWhatEachFrameRetains) {
  const Json worker = ask({"threads", "app.hprof", "--name", "worker*"})["threads"].at(0);
  EXPECT_EQ(worker["name"], "worker ü \"1\"");
  EXPECT_EQ(worker["state"], "WAITING");
  EXPECT_EQ(worker["daemon"], true);
  Json stack;
  for (const Json& frame : worker["frames"]) stack.push_back(frame_text(frame));
  EXPECT_EQ(stack, java_says_["stack"]);
  // The megabyte that both frames hold is the outer one's.
  const Json inner = row_with(worker["frames"], "method", "inner");
  EXPECT_EQ(inner["retained_bytes"], 16 + (2 << 20));
  EXPECT_EQ(row_with(inner["locals"], "class", "long[]")["retained_bytes"], 16 + (2 << 20));
  EXPECT_EQ(row_with(worker["frames"], "method", "run")["retained_bytes"], 16 + (1 << 20));
  EXPECT_NEAR(worker["retained_bytes"].get<double>(), 3 << 20, 2000);
}

TEST_F(ContentsOnOneJdk, ShowPrimitiveFieldsAndFollowPaths) {
  const Json object = ask({"show", "app.hprof", "Contents.primitives"});
  Json fields;
  for (const Json& field : object["fields"])
    fields.push_back(Json::array({field["field"], field["class"], field["summary"]}));
  std::sort(fields.begin(), fields.end());
  EXPECT_EQ(fields, Json::parse(R"([["endless", "double", "-Infinity"], ["flag", "boolean", "true"],
      ["hidden", "int", "1"], ["hidden", "int", "2"], ["letter", "char", "é"], ["nothing", null, "null"],
      ["numbers", "int[]", "[7, -8, 9]"], ["single", "float", "0.1"], ["small", "short", "-300"],
      ["tiny", "byte", "-3"], ["wide", "long", "-9223372036854775808"]])"));

  const std::string id = object["id"].dump();
  const std::vector<Json> ends =
      ask_all({"show " + id + ".numbers[1]", "print #" + id + ".hidden", "show Contents$Primitives.ratio",
               "show Contents.rows[7].lines[0].serial", "show Contents.texts[text1] --length 2"});
  EXPECT_EQ(ends[0]["value"], -8);
  EXPECT_EQ(ends[1]["value"], 2);
  EXPECT_EQ(ends[2]["value"], 0.25);
  EXPECT_EQ(ends[3]["value"], 1007);
  EXPECT_EQ(ends[4]["value"], "pl");
  EXPECT_EQ(ends[4]["is_cut"], true);

  for (const auto& [path, cause] : {std::pair{".flog", "has no field 'flog': it has "},
                                    {".nothing.more", "'.nothing' is null"},
                                    {".numbers[3]", "it has 3 elements"},
                                    {".numbers[", "cannot read '['"}})
    EXPECT_TRUE(refuses(heapreel({"show", "app.hprof", id + path}), 2, cause));
}

TEST_F(ContentsOnOneJdk, StayTextInEveryOutput) {
  const std::string id = ask({"show", "app.hprof", "Contents.texts[text4]"})["id"].dump();
  for (const Words& command : {Words{"show", "app.hprof", id},
                               {"why", "app.hprof", id},
                               {"objects", "app.hprof", "--class", "String", "-n", "0"}}) {
    const std::string out = heapreel(command).out;
    EXPECT_TRUE(has(out, R"("=1+1 \u001b[2J\n\"\\\u0000")")) << command[0];
    EXPECT_EQ(out.find('\x1b'), std::string::npos);
  }
  EXPECT_TRUE(has(heapreel({"show", "app.hprof", "Contents.texts", "--format", "csv"}).out, "'=1+1"));
  ASSERT_EQ(run({"gzip", "-k1", "app.hprof"}, options()).status, 0);
  EXPECT_EQ(ask({"show", "app.hprof.gz", id}), ask({"show", "app.hprof", id}));
}

}  // namespace
}  // namespace heapreel::test
