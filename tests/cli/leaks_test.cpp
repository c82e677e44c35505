// Runs the programs of datasets/cases, and checks the verdict against each one's known answer.
#include <fnmatch.h>
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <algorithm>
#include <iostream>

#include "tests/cli/leak_cases.h"
#include "tracing/format/jvm_names.h"

namespace heapreel::test {
namespace {

class LeakTest : public CliTest {
 protected:
  void record(const CaseRun& setup) {
    const RunResult result = heapreel(
        Words{"record", "-o", "run.reel"} +
        // The line that inserts is known only if one of the container's nodes is sampled.
        (setup.leak_case.answer.contains("inserted_at") ? Words{"--sample-interval", "16k"} : Words{}) +
        (setup.way == Way::recorded ? Words{"--"} : Words{"--no-final-gc", "--"}) +
        setup.jvm.command(Words{"-XX:TieredStopAtLevel=1"} + setup.arguments()));
    ASSERT_EQ(result.status, setup.leak_case.answer.value("out_of_memory", false) ? 1 : 0) << result.err;
  }

  Json judge_with_default_flags(const CaseRun& setup) {
    const RunResult result =
        heapreel(Words{"leaks", "--format", "json", "-o", "answer.json", "--force", "--"} +
                 setup.jvm.command(setup.arguments()));
    if (!setup.leak_case.answer.value("out_of_memory", false)) {
      EXPECT_EQ(result.status, 0) << result.err;
      EXPECT_TRUE(has(result.out, "done "));
    }
    return Json::parse(read_file(folder_ / "answer.json"));
  }

  /// What only the trace, or the answer as text, can show.
  void expect_of_trace(const Json& answer) {
    // A misspelt name would never be blamed. `whatif` refuses a field that does not exist.
    for (const std::string& innocent : answer.value("must_not_blame", Words{})) {
      EXPECT_EQ(heapreel({"whatif", "run.reel", "--cut", innocent}).status, 0) << innocent;
    }
    if (answer.value("out_of_memory", false)) {
      EXPECT_TRUE(has(heapreel({"leaks", "run.reel"}).out, "OutOfMemoryError"));
    }
    if (answer.value("rises", false)) {
      EXPECT_THAT(heapreel({"leaks", "run.reel"}).out,
                  testing::Not(testing::HasSubstr("othing keeps growing")));
    }
  }
};

class Cases : public LeakTest, public testing::WithParamInterface<CaseRun> {
 protected:
  void expect_known_answer();
};

/// Whether `found` is the answer's holder `wanted`, or the name that the answer counts as just as good.
bool is_holder(const std::string& found, const std::string& wanted, const Json& answer) {
  return fnmatch(wanted.c_str(), found.c_str(), 0) == 0 ||
         found == answer.value("as_good", Json::object()).value(wanted, "");
}

void expect_no_innocent_blamed(const Json& report, const Json& answer) {
  for (const std::string& innocent : answer.value("must_not_blame", Words{})) {
    for (const Json& finding : report["findings"]) {
      EXPECT_THAT(finding["holders"].get<Words>(), testing::Not(testing::Contains(innocent)));
    }
  }
}

/// Growth that is no leak is still shown: it is watched, or ruled out for a reason that admits it.
void expect_rise_admitted(const Json& report) {
  const auto admits_growth = [](const Json& each) {
    return each["reason"] == "bounded" || each["reason"] == "slowing";
  };
  EXPECT_TRUE(!report["watch"].empty() || std::ranges::any_of(report["ruled_out"], admits_growth));
}

void expect_pile(const Json& found, const Json& answer) {
  if (!answer["leaked_class"].is_null()) {
    EXPECT_EQ(found["class"], source_name(answer["leaked_class"].get<std::string>()));
  }
  if (!answer["count"].is_null()) {
    EXPECT_LE(found["objects"], answer["count"]);
    EXPECT_GE(found["objects"], 0.75 * answer["count"].get<double>());
  }
  if (answer.value("outside_heap", false)) {
    EXPECT_FALSE(found["outside_heap"].is_null());
  }
  if (answer.contains("inserted_at")) {
    EXPECT_TRUE(has(found["inserted_at"].dump(), answer["inserted_at"]));
  }
  EXPECT_GT(found["bytes"], 16 * found["objects"].get<int>());
}

/// One cause is one finding, led by the answer's first holder. Unrelated holders each lead one of their own.
void expect_findings(const Json& findings, const Json& answer) {
  const auto wanted = answer["holder"].get<Words>();
  const bool unrelated = answer.value("unrelated", false);
  ASSERT_EQ(findings.size(), unrelated ? wanted.size() : 1);
  for (std::size_t cause = 0; cause < findings.size(); ++cause) {
    const auto found = std::ranges::find_if(
        findings, [&](const Json& each) { return is_holder(each["holders"][0], wanted[cause], answer); });
    ASSERT_TRUE(found != findings.end()) << "no finding is led by " << wanted[cause];
    if (cause == 0) expect_pile(*found, answer);
  }
  if (answer.value("all_holders_required", false) && !unrelated) {
    EXPECT_EQ(findings[0]["holders"].get<Words>(), wanted);
  }
}

void Cases::expect_known_answer() {
  const CaseRun& setup = GetParam();
  const Json& answer = setup.leak_case.answer;
  Json report;
  if (setup.way == Way::default_flags) {
    report = judge_with_default_flags(setup);
  } else {
    ASSERT_NO_FATAL_FAILURE(record(setup));
    report = ask({"leaks", "run.reel"});
    expect_of_trace(answer);
  }
  for (const char* list : {"findings", "watch", "ruled_out"}) {
    for (Json& each : report[list]) each.erase("series");
  }
  SCOPED_TRACE(testing::Message() << setup.jvm << ": " << report.dump().substr(0, 2500));
  // Without a collection or an observation, one state can show a leak but cannot rule one out.
  const bool has_one_state =
      answer.value("never_collects", false) && setup.way == Way::recorded && !setup.jvm.is_concurrent();
  EXPECT_EQ(report["verdict"], answer["leak"] == true ? "leak" : has_one_state ? "inconclusive" : "clean");
  expect_no_innocent_blamed(report, answer);
  if (answer.value("rises", false)) expect_rise_admitted(report);
  if (answer["leak"] == true) expect_findings(report["findings"], answer);
}

// A verdict is an estimate from a run of two seconds, whose pace other processes can upset. So a case must be
// right in its first run, or else in both of two more.
TEST_P(Cases, GetTheKnownAnswer) {
  if (!GetParam().leak_case.is_built()) GTEST_SKIP() << "the case's jars are not installed";
  testing::TestPartResultArray failures;
  {
    const testing::ScopedFakeTestPartResultReporter first_run(&failures);
    expect_known_answer();
  }
  if (failures.size() == 0) return;
  std::cout << "The first run was wrong, so two more follow: " << failures.GetTestPartResult(0);
  for (int run = 0; run < 2; ++run) {
    std::filesystem::remove(folder_ / "run.reel");
    expect_known_answer();
  }
}

INSTANTIATE_TEST_SUITE_P(Leaks, Cases, testing::ValuesIn(case_runs()),
                         [](const auto& each) { return each.param.name(); });

TEST_F(LeakTest, TheGraphCommandsAgreeWithTheVerdict) {
  ASSERT_NO_FATAL_FAILURE(record({leak_case("two_owners"), jvms_with("G1").front()}));
  const RunResult check = heapreel({"leaks", "run.reel", "--check"});
  EXPECT_EQ(check.status, 1);
  EXPECT_TRUE(check.out.starts_with("LEAK: 1 finding."));
  EXPECT_LE(std::ranges::count(check.out, '\n'), 25);
  for (const char* part :
       {"Member: 4,500 objects", "none ever released", "static Presence.byRoom  (TreeMap of ArrayList)",
        "allocated at App.tick (App.java:", "Not leaks: Catalog.PRODUCTS",
        "Next: heapreel why run.reel Member"}) {
    EXPECT_TRUE(has(check.out, part));
  }

  const Json owners = ask({"why", "run.reel", "Member"})["owners"];
  EXPECT_EQ(owners[0]["path"], "static Directory.byId (HashMap) > Member");
  EXPECT_EQ(owners[1]["path"], "static Presence.byRoom (TreeMap of ArrayList) > Member");
  EXPECT_EQ(owners[1]["objects"], 4500);

  const Json both = ask({"whatif", "run.reel", "--cut", "Directory.byId", "Presence.byRoom"});
  EXPECT_EQ(both["freed"]["bytes"], ask({"leaks", "run.reel"})["findings"][0]["bytes"]);
  EXPECT_LT(both["cuts"][0]["freed_alone"]["bytes"], both["freed"]["bytes"].get<int>() / 10);
  EXPECT_TRUE(refuses(heapreel({"whatif", "run.reel", "--cut", "Directory.byName"}), 2, "Directory.byName"));

  const Json members = group(ask({"heap", "run.reel", "--retained"}), {"Member"});
  EXPECT_GT(members["retained_bytes"], 4500 * 1200);
  EXPECT_EQ(
      group(ask({"heap", "run.reel", "--by", "holder,class"}), {"Catalog.PRODUCTS", "long[]"})["objects"],
      50'000);
  EXPECT_EQ(group(ask({"heap", "run.reel", "--by", "root,class"}),
                  {"static Catalog.PRODUCTS", "Product"})["objects"],
            50'000);

  const Json top = ask({"top", "run.reel", "-n", "2"});
  EXPECT_EQ(top[1]["field"], "Catalog.PRODUCTS");
  EXPECT_EQ(top[1]["retained_bytes"],
            ask({"whatif", "run.reel", "--cut", "Catalog.PRODUCTS"})["freed"]["bytes"]);
  EXPECT_EQ(ask({"top", "run.reel", "--under", top[1]["id"].dump()})[0]["class"], "java.util.HashMap$Node[]");
}

TEST_F(LeakTest, AProgramThatIsRunFromItsSourceIsBlamedAndNotItsLoader) {
  write_file(folder_ / "Script.java", R"(public class Script {
    static final java.util.Map<Integer, byte[]> KEPT = new java.util.HashMap<>();
    public static void main(String[] args) throws Exception {
      for (int n = 0; n < 30_000; n++) {
        KEPT.put(n, new byte[200]);
        if (n % 10 == 0) Thread.sleep(1);
      }
    }
  })");
  const RunResult result =
      heapreel(Words{"leaks", "--format", "json", "--"} + jvms_with("G1").front().command({"Script.java"}));
  EXPECT_EQ(Json::parse(result.out)["findings"][0]["holders"], Json::array({"Script.KEPT"})) << result.out;
}

TEST_F(LeakTest, TheTimeToAFullHeapFollowsFromItsLimitUnderEveryCollector) {
  const double limit = 256 << 20;  // The case's -Xmx.
  std::vector<Jvm> jvms = {jvms_with("G1").front()};
  for (const Jvm& jvm : concurrent_jvms()) {
    if (jvm.collector != jvms.back().collector) jvms.push_back(jvm);
  }
  for (const Jvm& jvm : jvms) {
    std::filesystem::remove(folder_ / "run.reel");
    ASSERT_NO_FATAL_FAILURE(record({leak_case("two_owners"), jvm}));
    const Json found = ask({"leaks", "run.reel"})["findings"].at(0);
    const double room = found["seconds_to_full"].get<double>() * found["growth_bytes_per_s"].get<double>();
    EXPECT_THAT(room, testing::AllOf(testing::Gt(limit / 2), testing::Lt(limit))) << jvm;
  }
}

TEST_F(LeakTest, ATraceWithFewCollectionsIsInconclusive) {
  ASSERT_NO_FATAL_FAILURE(record_replace({}, {"-Xms256m", "-Xmx256m", "-Xmn128m"}));
  const RunResult check = heapreel({"leaks", "run.reel", "--check"});
  EXPECT_EQ(check.status, 0);
  EXPECT_TRUE(check.out.starts_with("INCONCLUSIVE"));
  EXPECT_TRUE(has(check.out, "heapreel leaks --pid"));
}

}  // namespace
}  // namespace heapreel::test
