// The audit, held against programs with known faults and against what real JVMs do.
#include <gmock/gmock.h>

#include <regex>

#include "analysis/stats/succession.h"
#include "tests/research/study.h"

namespace heapreel::test {
namespace {

using testing::HasSubstr;

constexpr double kib = 1024, mib = 1024 * kib;

Words faults_of(const Json& audit) {
  Words kinds;
  for (const Json& finding : audit["findings"]) {
    if (finding["kind"] != "high_churn" && finding["kind"] != "gc_overhead") kinds.push_back(finding["kind"]);
  }
  return kinds;
}

double bytes(const Json& amount) { return amount["bytes"]; }

struct Case {
  std::string name;
  std::string collector;
  std::string leading_class;
  std::string advice;
};

using GcCase = testing::TestWithParam<Case>;
INSTANTIATE_TEST_SUITE_P(, GcCase,
                         testing::Values(Case{"nepotism", "Serial", "LinkedQueueNode",
                                              "AtomicReference.value"},
                                         Case{"premature_promotion", "Parallel", "long[]", "-Xmn"},
                                         Case{"humongous_churn", "G1", "byte[]", "G1HeapRegionSize=2m"},
                                         Case{"explicit_gc", "Serial", "", "DisableExplicitGC"}),
                         [](const auto& which) { return which.param.name; });

TEST_P(GcCase, GetsItsFindingUntilItIsRepaired) {
  const Case& given = GetParam();
  const Jvm jvm = jvms_with(given.collector).back();
  const Study faulty(jvm, {"-Dflatout=true", dataset("cases/" + given.name)});
  const RunResult checked = faulty.heapreel({"audit", "--check", "--format", "json"});
  const Json audit = Json::parse(checked.out);
  EXPECT_EQ(checked.status, 1);
  ASSERT_EQ(faults_of(audit), Words{given.name});
  const Json& finding = audit["findings"][0];
  EXPECT_GT(finding["bytes"], 10 * mib);
  EXPECT_GT(finding["pause_ns"], 0);
  EXPECT_THAT(finding["classes"][0], HasSubstr(given.leading_class));
  EXPECT_THAT(finding["advice"], HasSubstr(given.advice));
  EXPECT_FALSE(finding["sites"].empty());
  if (given.name == "nepotism") {
    const Json history = faulty.ask({"history", finding["dead_object"].dump()});
    EXPECT_EQ(history["class"], finding["dead_class"]);
    EXPECT_NO_THROW(entry(history["events"], "event", "unreachable"));
  }

  const Study repaired(jvm, {"-Dflatout=true", "-Dvariant=1", dataset("cases/" + given.name)});
  const RunResult passed = repaired.heapreel({"audit", "--check"});
  EXPECT_EQ(passed.status, 0) << passed.out;
}

TEST(Audit, AdvisesG1InItsOwnFlagsAndNamesThePrice) {
  const Study study(first_jvm("G1"), {"-XX:MaxGCPauseMillis=300", "-Xms256m", "-Xmx256m", "-Xmn8m", "-cp",
                                      build_path("tests/research/classes"), "Window"});
  const std::string advice = entry(study.ask({"audit"})["findings"], "kind", "premature_promotion")["advice"];
  EXPECT_THAT(advice, HasSubstr("Try -XX:MaxGCPauseMillis=300 in place of -Xmn"));
  EXPECT_THAT(advice, HasSubstr("the longest pause of the whole run would go from"));
}

TEST(Audit, FindsNoFaultInHealthyPrograms) {
  // With small survivor spaces, sessions are promoted and die old, and their histories are true nepotism.
  const std::vector<Words> controls{{dataset("cases/control_sawtooth")},
                                    {dataset("cases/control_lru")},
                                    {"-XX:SurvivorRatio=2", dataset("cases/control_sessions")}};
  std::size_t turn = 0;
  for (const Jvm& jvm : some_jvms(1)) {
    const Study healthy(jvm, Words{"-Dflatout=true"} + controls[turn++ % controls.size()]);
    EXPECT_EQ(faults_of(healthy.ask({"audit"})), Words{}) << jvm;
  }
}

TEST(Audit, SaysWhyEachSurvivorSurvivedAndHowLongGarbageWaited) {
  // A frame that is compiled in mid-loop may take over stale words, which would count as roots.
  const Study study(first_jvm("Serial"), Words{"-Xint"} + own_program("Generations"));
  const Json young = study.ask({"audit", "--gc", "1"});
  const Json& kept = young["kept_by"];
  EXPECT_NEAR(bytes(kept["root"]), 320'016, 20'000);
  EXPECT_NEAR(bytes(kept["live_old"]), 160'016, 20'000);
  EXPECT_EQ(bytes(kept["reference"]), 80'016);
  // The JDK may add a few nodes, which the table that one of its maps has outgrown still leads to.
  EXPECT_NEAR(bytes(kept["dead_old"]), 240'016, 1000);
  EXPECT_EQ(bytes(young["dead_holders"][0]["kept"]), 240'016);
  EXPECT_EQ(bytes(kept["unknown"]), 0);
  EXPECT_EQ(young["dead_holders"][0]["field"], "Generations$Holder.held");
  const Json brief = entry(young["groups"], "class", "Generations$Brief");
  EXPECT_EQ(brief["age"], 0);
  EXPECT_EQ(brief["freed"]["objects"], 500);
  EXPECT_NEAR(bytes(young["most_floating"]), 240'032, 20'000);

  const Json full = study.ask({"audit", "--gc", "-2"});
  EXPECT_NEAR(bytes(full["wait"]["reclaimed"]), 240'032, 20'000);
  EXPECT_EQ(full["wait"]["longest_collections"], 2);
  EXPECT_EQ(entry(full["groups"], "freed", {{"objects", 1}, {"bytes", 240'016}})["age"], 2);

  const Json events = study.ask({"history", young["dead_holders"][0]["object"].dump()})["events"];
  EXPECT_EQ(entry(events, "event", "unreachable")["state"], "before:1");
  EXPECT_EQ(entry(events, "event", "reclaimed")["state"], "after:3");

  const RunResult beyond = study.heapreel({"audit", "--gc", "99"});
  EXPECT_EQ(beyond.status, 2);
  EXPECT_THAT(beyond.err, HasSubstr("5 collections"));
  const RunResult too_short = study.heapreel({"simulate"});
  EXPECT_EQ(too_short.status, 3);
  EXPECT_THAT(too_short.err, HasSubstr("too few"));
}

TEST(Audit, DoesNotCallOneStrayNepotismHoweverOftenItIsCopied) {
  const Study study(first_jvm("Serial"),
                    Words{"-Xint", "-Dyoung=8", "-XX:TargetSurvivorRatio=90"} + own_program("Generations"));
  const Json audit = study.ask({"audit"});
  EXPECT_GE(bytes(audit["kept_by"]["dead_old"]), 8 * 240'016);
  EXPECT_EQ(faults_of(audit), Words{});
}

/// What the log says of one young collection, in bytes.
struct Logged {
  double freed = 0;
  double promoted = 0;
};

std::vector<Logged> young_collections_in(const std::string& log) {
  const std::regex space(R"((DefNew|PSYoungGen|Tenured|ParOldGen): (\d+)K(?:\(\d+K\))?->(\d+)K)");
  const std::regex old_regions(R"(Old regions: (\d+)->(\d+))"), pause(R"(Pause (\w+) .* (\d+)M->(\d+)M)");
  std::vector<Logged> collections;
  Logged next;
  std::smatch found;
  const auto fall = [&](int first) { return std::stod(found[first]) - std::stod(found[first + 1]); };
  for (const std::string& line : split(log, '\n')) {
    if (std::regex_search(line, found, space)) {
      next.freed += kib * fall(2);
      if (found[1] == "Tenured" || found[1] == "ParOldGen") next.promoted = -kib * fall(2);
    } else if (std::regex_search(line, found, old_regions)) {
      next.promoted = -mib * fall(1);
    } else if (std::regex_search(line, found, pause)) {
      if (next.freed == 0) next.freed = mib * fall(2);
      if (found[1] == "Young") collections.push_back(next);
      next = {};
    }
  }
  return collections;
}

void expect_agreement(const Study& study, const Jvm& jvm) {
  const Json audit = study.ask({"audit"}), gcs = study.ask({"gcs"});
  EXPECT_EQ(audit["safety"]["violations"], 0) << audit["safety"];
  EXPECT_GT(audit["safety"]["checked"], 100'000);
  const Recording recording(study.path());
  const std::vector<Logged> logged = young_collections_in(read_file(study.path("gc.log")));
  // G1 logs whole megabytes, and counts the unused ends of its regions. Its old regions are not all full.
  const double unit = jvm.collector == "G1" ? 2 * mib : 8 * kib;
  std::size_t next = 0;
  double promoted = 0, logged_promoted = 0, most_fillers = 0;
  for (std::size_t index = 0; index < gcs.size(); ++index) {
    const Json &ours = audit["collections"][index], &totals = gcs[index];
    EXPECT_EQ(ours["freed"], totals["died"]);
    EXPECT_EQ(ours["copied"], totals["moved"]);
    EXPECT_EQ(ours["promoted"], totals["promoted"]);
    if (ours["kind"] != "young") continue;
    double fillers = totals["filler_bytes_before"].get<double>() - totals["filler_bytes_after"].get<double>();
    // Serial and Parallel may serve the failed allocation after they log, but before the agent looks.
    for (const Space& space : spaces_at(recording, after(static_cast<GcIndex>(index))))
      fillers += space.kind == SpaceKind::eden ? static_cast<double>(space.used().bytes()) : 0;
    EXPECT_NEAR(bytes(ours["freed"]) + fillers, logged.at(next).freed, unit) << "collection " << index;
    most_fillers = std::max(most_fillers, totals["filler_bytes_after"].get<double>());
    promoted += bytes(ours["promoted"]);
    logged_promoted += logged.at(next++).promoted;
  }
  EXPECT_GE(next, 3U);
  // On 17 and 21, Parallel scavenges in the same stop as the last full collection.
  EXPECT_EQ(next + (jvm.collector == "Parallel" && jvm.major < 25 ? 1 : 0), logged.size());
  // The log counts fillers, such as the spare copy when two threads promote one array, and G1's whole
  // regions.
  const double unused = (jvm.collector == "G1" ? mib * next : mib) + most_fillers;
  EXPECT_NEAR(promoted, logged_promoted, jvm.collector == "Serial" ? unit * next : unused);
}

const Words workloads{"xalan", "lucene", "ecj", "h2", "fop", "sunflow"};

TEST(Audit, AgreesWithTheLogOfEachCollector) {
  std::size_t turn = 0;
  for (const Jvm& jvm : some_jvms(2)) {
    const std::string& name = workloads[turn++ % workloads.size()];
    SCOPED_TRACE(name + " on " + testing::PrintToString(jvm));
    const Study study = run_workload(jvm, name, "16m", "0.08");
    expect_agreement(study, jvm);
    EXPECT_EQ(study.ask({"stats"})["allocated"], study.ask({"audit"})["allocated"]);
    for (const std::string format : {"hprof", "sqlite", "pprof", "folded"}) {
      study.text({"export", "--as", format, "-o", study.path(format)});
      EXPECT_GT(std::filesystem::file_size(study.path(format)), 100) << format;
    }
  }
}

}  // namespace
}  // namespace heapreel::test
