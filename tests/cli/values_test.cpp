// Values, threads, waste and SQL on real heap dumps, against what Java itself and VisualVM say of them.
#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "tests/cli/cli_fixture.h"
#include "tests/support/old_jvms.h"

namespace heapreel::test {
namespace {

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

  if (GetParam() < 21) return;
  const Json parked = ask({"threads", "app.hprof", "--name", "virtual[*]"});
  const bool is_counted = has(parked["caveats"].dump(), "no roots for 1 virtual thread");
  EXPECT_EQ(parked["threads"].size(), is_counted ? 0 : 1) << parked["caveats"];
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

TEST_P(ContentsOnEachJdk, HaveTheWasteThatWasPutThere) {
  const Json answer = ask({"waste", "app.hprof"});
  const auto expect_row = [&](const std::string& holder, const std::string& kind, int objects, int bytes_each,
                              const std::string& example) {
    const auto row = std::find_if(answer["rows"].begin(), answer["rows"].end(), [&](const Json& each) {
      return each["holder"] == "Contents$Row." + holder && each["kind"] == kind;
    });
    ASSERT_NE(row, answer["rows"].end()) << holder;
    EXPECT_EQ(row->at("objects"), objects) << holder;
    EXPECT_EQ(row->at("wasted_bytes"), objects * bytes_each) << holder;
    EXPECT_EQ(row->at("example"), example);
  };
  // The sizes are those of the compressed layout.
  const int character = GetParam() == 8 ? 2 : 1;
  expect_row("tenant", "duplicate_strings", 999, 24 + 16 + 32 * character,
             "999 more of \"one tenant's name, over and over\"");
  expect_row("file", "duplicate_strings", 999, 24 + 16 + 8 * character, "999 more of \"same.txt\"");
  expect_row("header", "duplicate_arrays", 999, 16 + 48,
             "999 more of byte[48] ASCII \"HTTP/1.1 200 OK, forty-eight bytes long in all..\"");
  expect_row("notes", "empty_collections", 1000, 48, "HashMap with 0 entries");
  expect_row("tags", "empty_collections", 1000, 16 + 48, "HashSet with 0 elements");
  expect_row("lines", "sparse_collections", 1000, 416 - 24, "ArrayList with 1 element in 100 slots");
  expect_row("serial", "boxed_numbers", 1000, 24 - 8, "Long 1000");
  EXPECT_EQ(row_with(answer["rows"], "holder", "Contents$Row.file")["inside"], "java.io.File.path");
  for (const char* needed : {"Cache.cache", "Long -128", "<init_lock>"})
    EXPECT_EQ(answer["rows"].dump().find(needed), std::string::npos) << needed;

  const Json classes = ask({"waste", "app.hprof", "--kind", "Duplicate-Classes"})["rows"];
  ASSERT_EQ(classes.size(), 1) << classes;
  EXPECT_EQ(classes[0]["holder"], "Contents.plugins");
  EXPECT_EQ(classes[0]["example"], "2 more of Contents$Plugin");
}

/// The queries under "From OQL", each with the comment above it.
Words documented_queries() {
  const std::string page = read_file(HEAPREEL_SOURCE "/docs/sql.md");
  Words queries;
  for (std::size_t start = page.find("\n-- "); start != std::string::npos;
       start = page.find("\n-- ", start + 1))
    queries.push_back(page.substr(start, page.find(";\n", start) + 1 - start));
  return queries;
}

TEST_F(ContentsOnOneJdk, AnswerTheDocumentedQueries) {
  std::vector<Json> answers;
  for (const std::string& query : documented_queries()) answers.push_back(ask({"sql", "app.hprof", query}));
  ASSERT_EQ(answers.size(), 10);
  const auto count = [&](std::size_t query, const std::string& key, const Json& value) {
    return std::count_if(answers[query].begin(), answers[query].end(),
                         [&](const Json& row) { return row.at(key) == value; });
  };
  EXPECT_EQ(answers[0].size(), 1000);
  EXPECT_EQ(count(0, "text(id)", "one tenant's name, over and over"), 1000);
  EXPECT_EQ(answers[1].size(), 1);
  EXPECT_EQ(count(1, "length", 1 << 18), 1);
  EXPECT_EQ(count(2, "class", "java.net.URLClassLoader"), 2);
  EXPECT_EQ(count(3, "path", "same.txt"), 1);
  EXPECT_EQ(count(4, "holder(id)", "Contents$Row.notes"), 1000);
  EXPECT_EQ(answers[5].at(0)["retained(id)"], 16 + (2 << 20));
  EXPECT_EQ(count(6, "field", "Contents$Row.file"), 1000);
  EXPECT_EQ(row_with(answers[7], "text(key)", "key49")["value(value)"], 49);
  EXPECT_EQ(row_with(answers[8], "text(id)", "00112233-4455-6677-8899-aabbccddeeff")["path(id)"],
            "static Contents.texts (TreeMap) > java.util.UUID");
  EXPECT_EQ(count(9, "name", "Contents$Worker"), 1);
}

TEST_F(ContentsOnOneJdk, GiveTheSameRowsByLookupAsByScan) {
  // A plus sign hides the column from SQLite's planner.
  Words commands;
  for (const auto& [table, column] : {std::pair{"objects", "id"},
                                      {"objects", "class"},
                                      {"objects", "class_id"},
                                      {"objects", "address"},
                                      {"refs", "source"},
                                      {"refs", "target"},
                                      {"fields", "object"},
                                      {"entries", "object"},
                                      {"classes", "id"},
                                      {"classes", "name"},
                                      {"classes", "super"},
                                      {"classes", "object"},
                                      {"roots", "object"},
                                      {"roots", "thread"},
                                      {"threads", "id"},
                                      {"frames", "thread"}}) {
    for (const std::string sign : {"", "+"}) {
      commands.push_back("sql \"SELECT * FROM " + std::string(table) + " WHERE " + sign + column +
                         " IN (SELECT " + column + " FROM " + table +
                         " WHERE rowid % 7 < 2 LIMIT 4) ORDER BY rowid\"");
    }
  }
  const std::vector<Json> answers = ask_all(commands);
  for (std::size_t index = 0; index < answers.size(); index += 2) {
    EXPECT_FALSE(answers[index].empty()) << commands[index];
    EXPECT_TRUE(answers[index] == answers[index + 1]) << commands[index];
  }
  EXPECT_EQ(
      ask({"sql", "app.hprof",
           "SELECT count(*) AS n, count(*) AS n FROM objects WHERE id IN ('7', 8.0, 9.5, 'x', NULL, -1) OR "
           "class = 'contents$row' COLLATE NOCASE"}),
      Json::parse(R"([{"n": 1002, "n:2": 1002}])"));
}

TEST_F(ContentsOnOneJdk, AreOnlyReadBySql) {
  for (const auto& [statement, cause] :
       {std::pair{"DELETE FROM objects", "read-only"},
        {"CREATE TEMP TABLE t (x)", "read-only"},
        {"ATTACH 'other.db' AS other", "read-only"},
        {"VACUUM INTO 'other.db'", "read-only"},
        {"PRAGMA temp_store = 2", "read-only"},
        {"SELECT load_extension('x')", "not authorized"},
        {"SELECT 1; SELECT 2", "more than one statement"},
        {" ; ", "there is no statement"},
        {"SELECT * FROM object", "no such table: object; heapreel has objects, refs"},
        {"SELECT text('x')", "needs an object's id"},
        {"SELECT value(1, '[')", "cannot read '['"},
        {"SELECT 'a' REGEXP '('", "cannot read the regular expression"}})
    EXPECT_TRUE(refuses(heapreel({"sql", "app.hprof", statement}), 2, cause)) << statement;
  EXPECT_FALSE(std::filesystem::exists(folder_ / "other.db"));
  EXPECT_TRUE(has(heapreel({"sql", "app.hprof", "SELECT value(id, 'pth') FROM objects LIMIT 9"}).err,
                  "the path 'pth' led nowhere"));
  const std::string endless =
      "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
  EXPECT_TRUE(has(heapreel({"sql", "app.hprof", endless}).err, "more than the 50 rows shown"));
}

/// Holds every string, every primitive field and every stack of a dump against VisualVM's heap library.
class AsInVisualVm : public Contents {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(HEAPREEL_VISUALVM)) GTEST_SKIP() << "VisualVM is not installed";
  }

  void compare(std::size_t fewest_stacks) const {
    const std::string lister = HEAPREEL_SOURCE "/tests/cli/ListValues.java";
    const RunResult listed = run({jvm_.tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
                                  HEAPREEL_VISUALVM, lister, "app.hprof"},
                                 options());
    ASSERT_EQ(listed.status, 0) << listed.err;
    const Json theirs = Json::parse(listed.out);
    const std::vector<Json> mine = ask_all(
        {R"(sql "SELECT address, text(id) AS text FROM objects WHERE class = 'java.lang.String' AND text NOTNULL")",
         R"(sql "SELECT address || ' ' || declared_by || '.' || name AS name, type, value FROM objects JOIN fields )"
         R"(ON object = id WHERE NOT is_static AND target ISNULL AND type NOTNULL")",
         R"(sql "SELECT o.address, f.class, method, line, (SELECT json_group_array(address) FROM json_each(locals) j )"
         R"(JOIN objects l ON l.id = j.value) AS locals FROM threads t JOIN objects o ON o.id = t.object JOIN frames f )"
         R"(ON thread = t.id ORDER BY thread, depth")"});
    Json strings;
    for (const Json& row : mine[0]) strings[row["address"].dump()] = row["text"];
    EXPECT_GT(strings.size(), 200);
    EXPECT_EQ(Json::diff(theirs["strings"], strings).dump().substr(0, 500), "[]");

    EXPECT_GT(mine[1].size(), 1000);
    EXPECT_EQ(mine[1].size(), theirs["fields"].size());
    for (const Json& row : mine[1])
      ASSERT_TRUE(is_same_primitive(row, theirs["fields"].at(row["name"].get<std::string>()))) << row;

    Json stacks = Json::object();
    for (const Json& row : mine[2]) {
      const auto locals = Json::parse(row["locals"].get<std::string>()).get<std::set<std::uint64_t>>();
      stacks[row["address"].dump()].push_back(Json::array({frame_text(row), locals}));
    }
    EXPECT_GE(stacks.size(), fewest_stacks);
    EXPECT_EQ(Json::diff(theirs["stacks"], stacks).dump().substr(0, 500), "[]");
  }

 private:
  static bool is_same_primitive(const Json& row, const std::string& theirs) {
    if (row["type"] == "boolean") return (row["value"] == 1) == (theirs == "true");
    if (!row["value"].is_number_float()) return as_text(row["value"]) == theirs;
    if (row["type"] == "float") return row["value"].get<float>() == std::strtof(theirs.c_str(), nullptr);
    return row["value"] == std::strtod(theirs.c_str(), nullptr);
  }
};

TEST_F(AsInVisualVm, AreTheValuesAndStacksOfTheOldestAndNewestJdk) {
  for (const std::string& home : {jdk_home(8).value_or(jvm_.home), jvms_with("Serial").back().home}) {
    SCOPED_TRACE(home);
    std::filesystem::remove(folder_ / "app.hprof");
    std::filesystem::remove_all(folder_ / "app.hprof.hwcache");
    ASSERT_NO_FATAL_FAILURE(dump_with(home));
    compare(3);
  }
}

TEST_F(AsInVisualVm, AreTheValuesAndStacksOfThePublicDumps) {
  const char* dumps = std::getenv("HEAPREEL_TEST_DUMPS");
  if (dumps == nullptr) GTEST_SKIP() << "HEAPREEL_TEST_DUMPS does not name the folder of public dumps";
  for (const std::string name : {"small_heap.bin", "sun_jdk5_64bit.hprof", "sun_jdk6_32bit.hprof",
                                 "oracle_jdk7_21_hprofagent.hprof", "openjdk_jdk11_04_x64.hprof.gz"}) {
    SCOPED_TRACE(name);
    std::filesystem::remove_all(folder_ / "app.hprof.hwcache");
    write_file(folder_ / "app.hprof", run({"gzip", "-dcf", std::filesystem::path(dumps) / name}).out);
    compare(0);
  }
}

}  // namespace
}  // namespace heapreel::test
