// `leaks` on heap dumps: one, several, and those that `--by-dumps` takes. And keys in a trace with values.
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "tests/cli/cli_fixture.h"
#include "tests/support/old_jvms.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

class Suspects : public CliTest {
 protected:
  /// With no flag that JDK 8 lacks.
  Words piles(const std::string& scenario, const Words& flags = {}) const {
    return Words{jvm_.tool("java"), "-XX:+Use" + jvm_.collector + "GC", "-XX:TieredStopAtLevel=1",
                 "-XX:-UsePerfData", "-Xmx64m"} +
           flags + Words{"-cp", HEAPREEL_CONTENTS, "Piles", scenario};
  }

  std::unique_ptr<Process> start_piles(const std::string& scenario, const Words& flags = {}) const {
    auto process = std::make_unique<Process>(piles(scenario, flags), options());
    if (process->read_line() != "ready") throw std::runtime_error(process->wait().err);
    return process;
  }

  /// Each dump but the first has 10,000 more orders behind it.
  Words dumps_of(const std::string& scenario, int count, const Words& flags = {}) const {
    const std::unique_ptr<Process> piles = start_piles(scenario, flags);
    Words dumps;
    for (int number = 1; number <= count; ++number) {
      dumps.push_back(folder_ / (scenario + std::to_string(number) + ".hprof"));
      run({"jattach", std::to_string(piles->pid()), "dumpheap", dumps.back()});
      piles->write("\n");
      piles->read_line();
    }
    return dumps;
  }

  Json first_suspect(const std::string& scenario) const {
    return ask(Words{"leaks"} + dumps_of(scenario, 1))["suspects"].at(0);
  }
};

TEST_F(Suspects, JointOwnersAreOneSuspectAndFreeWhatWhatifSays) {
  const std::string dump = dumps_of("joint", 1)[0];
  const Json answer = ask({"leaks", dump});
  EXPECT_EQ(answer["verdict"], "inconclusive");
  EXPECT_TRUE(has(answer["doubt"], "size and not growth"));
  const Json suspect = answer["suspects"].at(0);
  EXPECT_THAT(suspect["holders"].get<Words>(), testing::UnorderedElementsAre("Piles.byId", "Piles.inOrder"));
  EXPECT_EQ(suspect["class"], "Piles$Order");
  EXPECT_EQ(suspect["objects"], 10'000);
  EXPECT_EQ(suspect["keys"]["pattern"], "acme/order-*");
  EXPECT_EQ(suspect["bytes"],
            ask({"whatif", dump, "--cut", "Piles.byId", "Piles.inOrder"})["freed"]["bytes"]);
  EXPECT_EQ(suspect["freed_alone"][0], ask({"whatif", dump, "--cut", suspect["holders"][0]})["freed"]);

  EXPECT_EQ(heapreel({"leaks", dump, "--check"}).status, 0);
  EXPECT_EQ(heapreel({"leaks", dump, "--check=strict"}).status, 1);
  EXPECT_TRUE(has(heapreel({"leaks", dump}).out, "acme/order-*"));
  for (const char* format : {"text", "json"})
    EXPECT_FALSE(has(heapreel({"leaks", dump, "--no-values", "--format", format}).out, "acme"));
}

TEST_F(Suspects, TheHolderThatMultipliesMostIsNamed) {
  const Json outer = first_suspect("many_sessions");
  EXPECT_EQ(outer["holders"], Json({"Piles.sessions"}));
  EXPECT_EQ(outer["inner_holder"], "Piles$Order.payload");
  EXPECT_EQ(first_suspect("pool")["holders"], Json({"Piles.pending"}));
  const Json inner = first_suspect("few_sessions");
  EXPECT_EQ(inner["holders"], Json({"Piles$Session.history"}));
  EXPECT_EQ(inner["keys"]["source"], "Piles$Order.id");
}

TEST_F(Suspects, KeysStayText) {
  const std::string dump = dumps_of("hostile", 1)[0];
  EXPECT_EQ(ask({"leaks", dump})["suspects"][0]["keys"]["pattern"], "=\x1b[2J<b>\u20ac/*");
  EXPECT_TRUE(has(heapreel({"leaks", dump}).out, "=\\u001b[2J<b>\u20ac/*"));
  for (const char* format : {"text", "csv", "jsonl"})
    EXPECT_FALSE(has(heapreel({"leaks", dump, "--format", format}).out, "\x1b"));
}

TEST_F(Suspects, SeveralDumpsBlameWhatGrowsAndNotWhatIsLarge) {
  const Words dumps = dumps_of("many_sessions", 3, {"-Dprices=20000", "-Xmx128m"});
  EXPECT_EQ(ask({"leaks", dumps[2]})["suspects"][0]["holders"], Json({"Piles.prices"}));
  const Json answer = ask({"leaks", dumps[2], dumps[0], dumps[1]});
  EXPECT_EQ(answer["verdict"], "leak");
  EXPECT_EQ(answer["has_identity"], false);
  EXPECT_TRUE(has(answer["caveats"].dump(), "order in which they were written"));
  ASSERT_EQ(answer["findings"].size(), 1);
  EXPECT_EQ(answer["findings"][0]["holders"], Json({"Piles.sessions"}));
  EXPECT_EQ(heapreel(Words{"leaks", "--check"} + dumps).status, 1);

  const Json two = ask({"leaks", dumps[0], dumps[1]});
  EXPECT_EQ(two["verdict"], "inconclusive");
  EXPECT_EQ(two["suspects"].at(0)["holders"], Json({"Piles.sessions"}));

  EXPECT_TRUE(refuses(heapreel({"leaks", dumps[0], dumps[0]}), 2, "given twice"));
  EXPECT_TRUE(refuses(heapreel({"leaks", dumps[0], "missing.hprof"}), 3, "missing.hprof"));
  EXPECT_TRUE(refuses(heapreel({"leaks", dumps[0], dumps[1], "--force", "-o", dumps[1]}), 2, "is an input"));
  fs::resize_file(dumps[0], fs::file_size(dumps[0]) / 2);
  EXPECT_EQ(ask(Words{"leaks"} + dumps)["verdict"], "inconclusive");
}

TEST_F(Suspects, AMapThatTurnsOverIsClean) {
  EXPECT_EQ(ask(Words{"leaks"} + dumps_of("healthy", 3))["verdict"], "clean");
}

TEST_F(Suspects, EveryPublicDumpHasOne) {
  const char* folder = std::getenv("HEAPREEL_TEST_DUMPS");
  if (folder == nullptr) GTEST_SKIP() << "HEAPREEL_TEST_DUMPS does not name the folder of public dumps";
  for (const char* name : {"openjdk_jdk11_04_x64.hprof.gz", "oracle_jdk7_21_hprofagent.hprof",
                           "small_heap.bin", "sun_jdk5_64bit.hprof", "sun_jdk6_32bit.hprof"}) {
    const Json answer = ask({"leaks", fs::absolute(folder) / name});
    EXPECT_FALSE(answer["suspects"].at(0)["holders"].empty()) << name;
    std::uint64_t held = 0;
    for (const Json& suspect : answer["suspects"]) held += suspect["held_bytes"].get<std::uint64_t>();
    EXPECT_LE(held, answer["live"]["bytes"]) << name;
    EXPECT_NE(answer["suspects"][0]["holders"][0], "loaded classes") << name;
  }
}

class SuspectsOnEachJdk : public Suspects, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    const std::optional<std::string> home = jdk_home(GetParam());
    if (!home) GTEST_SKIP() << "there is no JDK " << GetParam();
    jvm_ = {*home, GetParam(), "Serial"};
  }
};

TEST_P(SuspectsOnEachJdk, AnOutOfMemoryErrorShowsTheFrameThatHoldsTheList) {
  run(piles("local",
            {"-Xms24m", "-Xmx24m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=full.hprof"}),
      options());
  const Json suspect = ask({"leaks", "full.hprof"})["suspects"].at(0);
  EXPECT_EQ(suspect["holders"], Json({"local variable of type java.util.ArrayList"}));
  EXPECT_GT(suspect["share"], 0.8);
  EXPECT_EQ(suspect["keys"]["pattern"], "acme/order-*");
  const Json& thread = suspect["thread"];
  EXPECT_EQ(thread["name"], "main");
  EXPECT_TRUE(
      has(thread["frames"].at(thread["holding_frame"].get<std::size_t>()), "Piles.fillUp(Piles.java:"));
}

TEST_P(SuspectsOnEachJdk, ByDumpsSaysItsCostFirstAndFindsTheLeak) {
  const std::unique_ptr<Process> piles = start_piles("steady");
  const std::string pid = std::to_string(piles->pid());
  if (jvm_.major < 17) {
    const RunResult refusal = heapreel({"leaks", "--pid", pid});
    EXPECT_TRUE(refuses(refusal, 3, "--by-dumps"));
    EXPECT_TRUE(has(refusal.err, "is not supported"));
    EXPECT_TRUE(has(refusal.err, "of disk"));
  }
  const RunResult result =
      heapreel({"leaks", "--pid", pid, "--by-dumps", "--duration", "2s", "--format", "json"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_LT(result.err.find("of disk"), result.err.find("wrote run.dumps/1.hprof"));
  const Json answer = Json::parse(result.out);
  EXPECT_EQ(answer["dumps"].size(), 3);
  // On a busy machine the program may slow down, and then its map is rightly not called a leak.
  const Json grown =
      answer["findings"].empty() ? answer["ruled_out"].at(0)["holder"] : answer["findings"][0]["holders"][0];
  EXPECT_EQ(grown, "Piles.byId");
  EXPECT_TRUE(refuses(heapreel({"leaks", "--pid", pid, "--by-dumps", "--trace", "run.dumps"}), 2, "exists"));
}

INSTANTIATE_TEST_SUITE_P(, SuspectsOnEachJdk, testing::Values(8, 11, 17, 25),
                         testing::PrintToStringParamName());

class TraceWithValues : public Suspects, public testing::WithParamInterface<Jvm> {
 protected:
  TraceWithValues() { jvm_ = GetParam(); }

  int count(const std::string& rows) const {
    return ask({"sql", "run.reel", "SELECT count(*) AS n FROM " + rows}).at(0)["n"];
  }

  void expect_samples(std::size_t length) const {
    const Json answer = ask({"sql", "run.reel",
                             "SELECT text(e.value) AS text FROM classes c, entries e WHERE c.name = 'Piles' "
                             "AND e.object = ref(c.object, 'samples') ORDER BY text(e.key)"});
    Words texts;
    for (const Json& row : answer)
      texts.push_back(row["text"].is_null() ? "null" : row["text"].get<std::string>());
    EXPECT_THAT(
        texts, testing::ElementsAre("caf\u00e9", "\u20ac \U0001F600", std::string(length, 'x'),
                                    "-123456789012", "-1000", "-300", "-5", "1.5", "2.25", "true", "\u20ac"));
  }
};

TEST_P(TraceWithValues, AreTheProgramsAndGiveAFindingItsKeys) {
  const Words headers = jvm_.major >= 25 ? Words{"-XX:+UseCompactObjectHeaders"} : Words{};
  std::string rounds;
  for (int round = 0; round < 12; ++round) rounds += "\ngc\n";
  const RunResult result = heapreel(
      Words{"record", "--values=30", "--"} + piles("plain", headers + Words{"-Xmn4m", "-Xmx160m"}), rounds);
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(has(result.err, "holds program data"));
  EXPECT_EQ(ask({"info", "run.reel"})["value_length"], 30);
  EXPECT_TRUE(has(heapreel({"info", "run.reel"}).out, "holds program data"));
  EXPECT_EQ(heapreel({"verify", "run.reel"}).status, 0);
  expect_samples(30);

  const Json answer = ask({"leaks", "run.reel"});
  EXPECT_EQ(answer["holds_values"], true);
  EXPECT_EQ(answer["findings"].at(0)["keys"]["pattern"], "acme/order-*");
  EXPECT_FALSE(has(heapreel({"leaks", "run.reel", "--no-values"}).out, "acme"));
}

TEST_P(TraceWithValues, OfAnObservationLeaveOutEdensGarbage) {
  const std::unique_ptr<Process> process = start_piles("steady", {"-Xms256m", "-Xmx256m", "-Xmn200m"});
  const RunResult result = heapreel({"attach", std::to_string(process->pid()), "--values", "--light",
                                     "--observe-every", "100ms", "--duration", "1s"});
  ASSERT_EQ(result.status, 0) << result.err;
  expect_samples(100);
  EXPECT_EQ(count("objects WHERE class = 'Piles$Order' AND reach(id) = 'strong' AND value(id, 'id') NOT LIKE "
                  "'acme/order-%'"),
            0);
  // One order may be in its constructor, and one scratch string in a local variable, at each of the pauses.
  const int states = ask({"info", "run.reel"})["observations"];
  EXPECT_LE(count("objects WHERE class = 'Piles$Order' AND value(id, 'id') IS NULL"), states);
  EXPECT_LE(count("objects WHERE class = 'java.lang.String' AND text(id) LIKE 'scratch-%'"), 3 * states);
  EXPECT_GT(count("objects WHERE class = 'java.lang.String' AND text(id) IS NULL"), 10'000);
}

HEAPREEL_ON_EACH_JVM(TraceWithValues);

TEST_F(Suspects, AValueLengthHasALimit) {
  for (const char* option : {"--values=1001", "--values=long", "--values=-1"})
    EXPECT_TRUE(
        refuses(heapreel(Words{"record", option, "--"} + piles("plain")), 2, "up to 1000 characters"));
}

}  // namespace
}  // namespace heapreel::test
