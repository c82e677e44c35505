#include "tests/cli/cli_fixture.h"

namespace heapreel::test {
namespace {

const Words item{"Replace$Item"};

Json fates(const Json& entry) {
  return {entry["born"]["objects"], entry["died"]["objects"], entry["survived"]["objects"],
          entry["temporary"]["objects"]};
}

using QueriesOnEachJvm = CliTestOnEachJvm;
HEAPREEL_ON_EACH_JVM(QueriesOnEachJvm);

TEST_P(QueriesOnEachJvm, DiffSays400Born400Died600Survived) {
  record_replace();
  const Json diff = ask({"diff", "run.reel", filled_, replaced_});
  EXPECT_EQ(fates(group(diff, item)), (Json{400, 400, 600, 0}));
  EXPECT_EQ(fates(group(diff, {"Replace$Passing"})), (Json{0, 0, 0, 250}));
  EXPECT_EQ(fates(group(ask({"diff", "run.reel", filled_, replaced_, "--reachable"}), item)),
            (Json{400, 400, 600, 0}));

  const auto total = [&](const std::string& state) {
    return ask({"heap", "run.reel", "--at", state})["total"]["bytes"];
  };
  EXPECT_EQ(diff["died"]["bytes"].get<int>() + diff["survived"]["bytes"].get<int>(), total(filled_));
  EXPECT_EQ(diff["born"]["bytes"].get<int>() + diff["survived"]["bytes"].get<int>(), total(replaced_));
  EXPECT_EQ(ask({"verify", "run.reel"})["ok"], true);
}

using Queries = CliTest;

TEST_F(Queries, GiveTheSameAnswersOnAnyNumberOfThreads) {
  record_replace();
  for (const Words& query : {Words{"gcs", "run.reel"}, Words{"objects", "run.reel", "--at", "before:2"},
                             Words{"heap", "run.reel", "--at", "before:-2", "--by", "site,age,space,class"},
                             Words{"diff", "run.reel", "first", "last", "--by", "class,site,thread"}}) {
    const RunResult alone = heapreel(query + Words{"--format", "jsonl", "-j", "1"});
    ASSERT_EQ(alone.status, 0) << alone.err;
    EXPECT_TRUE(heapreel(query + Words{"--format", "jsonl", "-j", "7"}).out == alone.out) << query[0];
  }
}

TEST_F(Queries, AgreeWithEachOther) {
  record_replace();
  const Json info = ask({"info", "run.reel"}), collections = ask({"gcs", "run.reel"});
  EXPECT_EQ(info["collector"], "Serial");
  EXPECT_EQ(info["complete"], true);
  EXPECT_EQ(info["gaps"], Json::array());
  ASSERT_EQ(info["collections"], collections.size());
  EXPECT_EQ(collections.back()["requested_by_recorder"], true);

  const Json heap = ask({"heap", "run.reel", "--at", "BEFORE:1"});
  EXPECT_EQ(heap["total"], collections[1]["before"]);
  EXPECT_EQ(heap["total"]["objects"], ask({"objects", "run.reel", "--at", "before:1"}).size());
  EXPECT_EQ(heap["reachable"], ask({"heap", "run.reel", "--at", "before:1", "--reachable"})["total"]);
  EXPECT_GT(heap["unreachable"]["bytes"], 5'000'000);
}

// G1 leaves nearly full regions in place, and what is dead in them shows only beside the state before.
TEST_F(Queries, SeeTheSameHeapFromAKeyframeAsFromTheStart) {
  for (const Jvm& jvm : jvms_with("G1")) {
    jvm_ = jvm;
    heapreel(Words{"shell", "-o", "dense.reel", "--force", "--"} + java({"Server", "stay"}),
             "run Task leak 200000\ngc\n");
    const Json quick = ask({"heap", "dense.reel"}), replayed = ask({"heap", "dense.reel", "--by", "age"});
    EXPECT_EQ(group(quick, {"Server$Leaked"})["objects"], 200000) << jvm;
    for (const char* key : {"total", "reachable", "filler_bytes"})
      EXPECT_EQ(quick[key], replayed[key]) << jvm;
  }
}

TEST_F(Queries, NameTheSiteAndThreadOfEachObjectWhenAllAreSampled) {
  record_replace({"--sites", "all"});
  const Json heap = ask({"heap", "run.reel", "--by", "class,thread,site,loader,kind"});
  const std::string loader = "jdk.internal.loader.ClassLoaders$AppClassLoader";
  EXPECT_EQ(heap["estimated"], false);
  EXPECT_EQ(
      group(heap, item + Words{"=Größe", "Replace.replace (Replace.java:18)", loader, "instance"})["objects"],
      400);
  EXPECT_TRUE(has(heapreel({"heap", "run.reel", "--by", "thread", "--format", "csv"}).out, "\n'=Größe,"));
}

TEST_F(Queries, SayThatSampledSitesAreEstimates) {
  record_replace();
  const Words query{"diff", "run.reel", filled_, replaced_, "--by", "class,site"};
  EXPECT_TRUE(has(heapreel(query).out, "is an estimate"));
  const Json diff = ask(query);
  EXPECT_EQ(diff["estimated"], true);
  EXPECT_NEAR(
      group(diff, {"byte[]", "Replace.churn (Replace.java:23)"})["temporary"]["objects"].get<double>(),
      40'000, 2'000);
}

TEST_F(Queries, FollowOneObjectThroughItsLife) {
  record_replace();
  const Json array = ask({"objects", "run.reel", "--at", filled_, "--class", "[LReplace$Item;"}).at(0);
  ASSERT_EQ(array["refs"].size(), 1000);
  EXPECT_EQ(array["refs"][7]["slot"], 7);
  const auto life = [&](int slot) {
    std::string events;
    const Json history = ask({"history", "run.reel", array["refs"][slot]["id"].dump()});
    for (const Json& event : history["events"])
      events += event["event"] == "moved" ? "" : event["event"].get<std::string>() + " ";
    return events;
  };
  EXPECT_EQ(life(0), "born promoted unreachable reclaimed ");
  EXPECT_EQ(life(999), "born promoted ");

  Json references = Json::array();
  for (const Json& object : ask({"objects", "run.reel", "--class", "Replace$Item", "--reachable"})) {
    references.insert(references.end(), object["refs"].begin(), object["refs"].end());
  }
  EXPECT_EQ(references,
            (Json::array({{{"slot", "Replace$Item.previous"}, {"id", array["refs"][998]["id"]}}})));
}

TEST_F(Queries, TakeHeapDumps) {
  record_replace({"--no-final-gc"}, {"-XX:+HeapDumpAfterFullGC", "-XX:HeapDumpPath=dump"});
  EXPECT_EQ(heapreel({"verify", "run.reel", "--against", "dump", "--at", filled_}).status, 0);
  const RunResult wrong = heapreel({"verify", "run.reel", "--against", "dump", "--at", replaced_});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_TRUE(has(wrong.out, "FAILED"));

  EXPECT_EQ(group(ask({"heap", "dump", "--reachable"}), item)["objects"], 1000);
  const RunResult diff = heapreel({"diff", "dump", "dump.1", "--reachable", "--format", "json"});
  EXPECT_TRUE(has(diff.err, "no identity"));
  EXPECT_EQ(group(Json::parse(diff.out), item)["change_objects"], 0);
  EXPECT_TRUE(refuses(heapreel({"gcs", "dump"}), 3, "is a heap dump"));
  EXPECT_TRUE(refuses(heapreel({"heap", "dump", "--at", "after:3"}), 2, "has one state"));
  EXPECT_TRUE(refuses(heapreel({"heap", "dump", "--by", "age"}), 2, "takes a recorded trace"));
}

TEST_F(Queries, WarnOfATraceThatIsCutShortOrDamaged) {
  record_replace();
  std::string bytes = read_file(folder_ / "run.reel");
  write_file(folder_ / "cut.reel", bytes.substr(0, bytes.size() * 3 / 4));
  const RunResult cut = heapreel({"heap", "cut.reel"});
  EXPECT_EQ(cut.status, 0);
  EXPECT_TRUE(has(cut.err, "cut short"));
  EXPECT_EQ(ask({"info", "cut.reel"})["complete"], false);

  for (const std::size_t offset : {bytes.size() / 2, std::size_t{100}}) {
    std::string damaged = bytes;
    damaged[offset] ^= 1;
    write_file(folder_ / "damaged.reel", damaged);
    EXPECT_NE(heapreel({"verify", "damaged.reel"}).status, 0) << offset;
  }
}

TEST_F(Queries, RefuseEachKindOfBadInputInOneLine) {
  record_replace();
  write_file(folder_ / "empty.reel", "");
  write_file(folder_ / "notes.reel", "These are my notes, and no trace at all.");
  std::filesystem::create_directory(folder_ / "folder");
  const std::vector<std::tuple<Words, int, std::string>> cases{
      {{"heap", "missing.reel"}, 3, "No such file"},
      {{"heap", "empty.reel"}, 3, "is empty"},
      {{"info", "notes.reel"}, 3, "not a heapreel trace"},
      {{"verify", "folder"}, 3, "no .reel segments"},
      {{"heap", "run.reel", "--at", "after:999"}, 2, "out of range"},
      {{"heap", "run.reel", "--at", "7"}, 2, "not a state"},
      {{"heap", "run.reel", "--reachble"}, 2, "unknown option '--reachble': did you mean '--reachable'?"},
      {{"heap", "run.reel", "--by", "colour"}, 2, "cannot group by 'colour'"},
      {{"heap", "run.reel", "--by"}, 2, "--by"},
      {{"heap", "run.reel", "--format", "xml"}, 2, "choose from text"},
      {{"heap", "run.reel", "-n", "many"}, 2, "not a whole number"},
      {{"heap", "run.reel", "-j", "0"}, 2, "--jobs"},
      {{"heap", "run.reel", "last"}, 2, "unexpected argument 'last'"},
      {{"heap", "run.reel", "-o", "notes.reel"}, 2, "--force"},
      {{"heap", "run.reel", "-o", "run.reel", "--force"}, 2, "is an input"},
      {{"heap", "run.reel", "-o", "nowhere/out"}, 3, "cannot write"},
      {{"heap"}, 2, "needs TRACE"},
      {{"haep"}, 2, "did you mean 'heap'?"},
      {{"diff", "run.reel", "first"}, 2, "two states"},
      {{"diff", "run.reel", "last", "first"}, 2, "earlier state first"},
      {{"history", "run.reel", "Item"}, 2, "not an id"},
      {{"history", "run.reel", "9000000000000"}, 2, "no object"},
      {{"record"}, 2, "needs a command"},
      {{"record", "-o", "run.reel", "--", "java"}, 2, "--force"},
      {{"record", "--sites", "some", "--", "java"}, 2, "--sites cannot be 'some'"},
      {{"record", "--max-size", "big", "--", "java"}, 2, "--max-size"},
      {{"record", "--", "./no-such-program"}, 3, "cannot run"}};
  for (const auto& [words, status, cause] : cases)
    EXPECT_TRUE(refuses(heapreel(words), status, cause)) << cause;
}

TEST_F(Queries, WriteToAFileWhatTheyWouldPrint) {
  record_replace();
  const Words query{"heap", "run.reel", "--format", "CSV", "-n", "3"};
  EXPECT_EQ(heapreel(query + Words{"-o", "heap.csv"}).out, "");
  EXPECT_EQ(read_file(folder_ / "heap.csv"), heapreel(query).out);
  EXPECT_TRUE(has(heapreel(query).out, "class,objects,bytes\n"));
}

TEST_F(Queries, ExplainThemselves) {
  EXPECT_TRUE(has(heapreel({"--version"}).out, "(trace format "));
  EXPECT_TRUE(has(heapreel({"--help"}).out, "\n  history "));
  EXPECT_TRUE(has(heapreel({"diff", "--help"}).out, "usage: heapreel diff TRACE FROM [TO]"));
  EXPECT_EQ(heapreel({}).status, 2);
}

}  // namespace
}  // namespace heapreel::test
