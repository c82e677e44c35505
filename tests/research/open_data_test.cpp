// Statistics and exports, on a program whose counts are known.
#include <gmock/gmock.h>

#include <map>
#include <protozero/pbf_reader.hpp>
#include <set>

#include "analysis/stats/survival.h"
#include "tests/research/study.h"

namespace heapreel::test {
namespace {

class OpenData : public testing::Test {
 protected:
  Json query(const std::string& sql) const {
    const RunResult result = run({"sqlite3", "-json", "-bail", study_.path("run.db")}, {.input = sql});
    if (result.status != 0) throw std::runtime_error(result.err);
    return result.out.empty() ? Json::array() : Json::parse(result.out);
  }
  Json single(const std::string& sql) const { return query(sql).at(0).front(); }

  Json sum(const std::string& key, const std::string& measure) const {
    std::uint64_t total = 0;
    for (const Json& collection : gcs_) total += collection[key][measure].get<std::uint64_t>();
    return total;
  }

  const Study study_{
      first_jvm("Serial"), Words{"-XX:MaxTenuringThreshold=1"} + own_program("Busy"), {"--sites", "all"}};
  const Json gcs_ = study_.ask({"gcs"});
};

TEST_F(OpenData, StatsCountWhatTheProgramMade) {
  const Json all = study_.ask({"stats"});
  EXPECT_EQ(all["allocated"]["objects"], sum("allocated", "objects"));
  EXPECT_EQ(all["instances"]["bytes"].get<double>() + all["arrays"]["bytes"].get<double>(),
            sum("allocated", "bytes"));
  EXPECT_EQ(all["with_site"]["objects"].get<int>() + all["unreported"]["objects"].get<int>(),
            sum("allocated", "objects"));
  EXPECT_GT(all["classes_loaded"], all["classes_initialized"]);
  EXPECT_EQ(all["rate"].size(), gcs_.size());
  EXPECT_GE(entry(all["sizes"], "from", 4096)["objects"], links + 2000);

  const Json chain = study_.ask({"stats", "--class", "Link"});
  EXPECT_EQ(chain["allocated"], (Json{{"objects", links}, {"bytes", 32 * links}}));
  EXPECT_EQ(chain["unreported"]["objects"], 0);
  EXPECT_EQ(chain["classes"][0]["live_at_end"]["objects"], links);
  EXPECT_EQ(chain["survival"].back()["percent_of_objects"], 100);
  EXPECT_EQ(entry(chain["in_degrees"], "from", 1)["objects"], links);
  EXPECT_EQ(entry(chain["out_degrees"], "from", 1)["objects"], links - 1);
  EXPECT_LT(study_.ask({"stats", "--class", "byte[]"})["survival"][1]["percent_of_bytes"], 2);
  EXPECT_EQ(study_.heapreel({"stats", "--class", "Nothing"}).status, 2);
}

TEST_F(OpenData, StatsGiveLifetimesByAnyClassifier) {
  const Json plain = study_.ask({"stats"}), by_class = study_.ask({"stats", "--by", "class"});
  EXPECT_EQ(by_class["allocated"], plain["allocated"]);
  for (const Json& type : plain["classes"]) {
    const Json group = entry(by_class["groups"], "key", Json::array({type["class"]}));
    for (const char* key : {"objects", "bytes", "survived", "live_at_end"})
      EXPECT_EQ(group[key], type[key]) << type["class"];
  }
  EXPECT_EQ(entry(by_class["groups"], "key", {"byte[]"})["survival"],
            study_.ask({"stats", "--class", "byte[]"})["survival"]);

  const Json sites = study_.ask({"stats", "--by", "site,class"});
  EXPECT_EQ(sites["estimated"], false);
  const Json kept = entry(sites["groups"], "key", Json::array({"Busy.main (Busy.java:24)", "Busy$Link"}));
  EXPECT_EQ(kept["live_at_end"], (Json{{"objects", links}, {"bytes", 32 * links}}));
  EXPECT_EQ(kept["median_age"], nullptr);
  const Json waste = entry(sites["groups"], "key", Json::array({"Busy.main (Busy.java:29)", "byte[]"}));
  EXPECT_EQ(waste["objects"], links);
  EXPECT_EQ(waste["median_age"], 0);
  EXPECT_LT(waste["percent_survived"], 1);

  std::map<std::string, int> links_by_root;
  for (const Json owners = study_.ask({"stats", "--by", "root,age", "--class", "Link"});
       const Json& group : owners["groups"]) {
    EXPECT_NE(group["key"][1], "0");
    links_by_root[group["key"][0]] += group["objects"].get<int>();
  }
  // The collection that meets a link first finds it in `main`, or in the static field.
  EXPECT_THAT(
      links_by_root,
      testing::Each(testing::Key(testing::AnyOf("local variable in thread main", "static Busy.head"))));
  EXPECT_EQ(links_by_root["local variable in thread main"] + links_by_root["static Busy.head"], links);
  EXPECT_THAT(study_.text({"stats", "--by", "site", "--show", "survival", "--format", "csv"}),
              testing::StartsWith("site,age,percent_of_objects"));
  EXPECT_EQ(study_.heapreel({"stats", "--by", "site", "--show", "rate"}).status, 2);
}

TEST(Lifetimes, BySiteAreEstimatedFromSamples) {
  const Study study(first_jvm("Serial"), own_program("Window"), {"--sample-interval", "64k"});
  const Json sites = study.ask({"stats", "--by", "site"});
  EXPECT_EQ(sites["estimated"], true);
  const Json held = entry(sites["groups"], "key", {"Window.main (Window.java:8)"});
  EXPECT_NEAR(held["objects"], 400'000, 40'000);
  const Json exact = entry(study.ask({"stats", "--by", "class"})["groups"], "key", {"long[]"});
  EXPECT_NEAR(held["percent_survived"], exact["percent_survived"], 5);
  EXPECT_LT(entry(sites["groups"], "key", {"Window.main (Window.java:9)"})["percent_survived"], 1);
}

TEST(Survival, DoesNotCountTheUnfinishedAsDead) {
  const std::vector<CollectionInfo> collections{{.start_ns = 100}, {.start_ns = 200}, {.start_ns = 300}};
  const Ages ages(collections);
  LifeTable table;
  const auto outlast = [&](std::uint32_t birth, GcIndex reclaimed) {
    table.correct(
        {.object = {.bytes = 8}, .origin = {GcIndex{birth}}, .last_seen = GcIndex{2}, .reclaimed = reclaimed},
        ages, {1, 8});
  };
  table.add_allocated({6, 48}, GcIndex{0}, ages);
  table.add_allocated({2, 16}, GcIndex{2}, ages);
  outlast(0, GcIndex{1});
  outlast(0, never);
  outlast(2, never);
  outlast(2, never);
  const std::vector<SurvivalStep> curve = table.curve();
  ASSERT_EQ(curve.size(), 4U);
  EXPECT_EQ(curve[1].object_share, 0.5);
  EXPECT_EQ(curve[1].reached.objects, 4U);
  EXPECT_EQ(curve[1].longest_ns, 200U);
  EXPECT_EQ(curve[2].object_share, 0.25);
  EXPECT_EQ(curve[3].object_share, 0.25);
}

TEST_F(OpenData, EventsRebuildTheLastHeap) {
  std::map<std::string, std::map<std::string, std::string>> heap;
  std::map<std::string, std::uint64_t> counts;
  for (const Event& event : events_of(study_, {})) {
    ASSERT_EQ(event.cells.size(), 12U);
    ++counts[event.kind()];
    if (event.kind() == "alloc" || event.kind() == "present") heap[event.id()];
    if (event.kind() == "free") heap.erase(event.id());
    if (event.kind() == "pointer") heap.at(event.id())[event.cells[8]] = event.value();
    if (event.thread().find("walker") != std::string::npos) {
      ASSERT_EQ(event.thread(), R"('=walker\u0009\u001b[2J'); DROP TABLE objects;--)");
    }
  }
  EXPECT_EQ(counts["gc"], gcs_.size());
  EXPECT_EQ(counts["alloc"], sum("allocated", "objects"));
  EXPECT_EQ(counts["promote"], sum("promoted", "objects"));
  EXPECT_EQ(counts["promote"] + counts["move"], sum("moved", "objects"));
  const Json objects = study_.ask({"objects"});
  ASSERT_EQ(heap.size(), objects.size());
  for (const Json& object : objects) {
    std::multiset<std::string> expected, rebuilt;
    for (const Json& ref : object["refs"]) expected.insert(ref["id"].dump());
    for (const auto& [slot, target] : heap.at(object["id"].dump())) rebuilt.insert(target);
    rebuilt.erase("-");
    ASSERT_EQ(rebuilt, expected) << object["class"];
  }
}

TEST_F(OpenData, SqliteHasEveryLifeAndAnswersTheDocumentedQueries) {
  study_.text({"export", "--as", "sqlite", "-o", "run.db"});
  EXPECT_EQ(single("SELECT count(born) FROM objects"), sum("allocated", "objects"));
  EXPECT_EQ(single("SELECT sum(bytes) FROM objects WHERE reclaimed NOT NULL"), sum("died", "bytes"));
  EXPECT_EQ(single("SELECT sum(bytes) FROM objects WHERE promoted NOT NULL"), sum("promoted", "bytes"));
  EXPECT_EQ(single("SELECT sum(freed_bytes) FROM collections"), sum("died", "bytes"));
  EXPECT_EQ(single("SELECT count(*) FROM heap JOIN objects ON id = object"), gcs_.back()["after"]["objects"]);
  EXPECT_EQ(single("SELECT name FROM threads WHERE name LIKE '%walker%'"), walker);

  std::vector<Json> answers;
  const std::string manual = read_file(source_path("docs/research.md")), opening = "```sql\n";
  for (std::size_t at = manual.find(opening); at != std::string::npos; at = manual.find(opening, at)) {
    at += opening.size();
    answers.push_back(query(manual.substr(at, manual.find("```", at) - at)));
  }
  ASSERT_EQ(answers.size(), 5U);
  EXPECT_EQ(entry(answers[0], "name", "Busy$Link")["percent_surviving"], 100);
  EXPECT_FALSE(answers[1].empty());
  EXPECT_NEAR(answers[2][0]["bytes"], 32 * links, 200);  // That line also loads the class.
  EXPECT_EQ(entry(answers[3], "field", "Busy$Link.next")["refs"], links - 1);
  EXPECT_GT(entry(answers[4], "kind", "thread")["objects"], 1);

  study_.text(
      {"export", "--as", "sqlite", "--objects", "survivors", "--at", "before:1", "-o", "run.db", "--force"});
  EXPECT_EQ(single("SELECT count(*) FROM heap JOIN objects ON id = object"), gcs_[1]["before"]["objects"]);
  EXPECT_EQ(single("SELECT count(*) FROM refs WHERE target NOT IN (SELECT object FROM heap)"), 0);
  EXPECT_EQ(study_.heapreel({"export", "--as", "sqlite"}).status, 2);
}

TEST_F(OpenData, FlameGraphsAddUp) {
  const auto folded = [&](const Words& options) {
    std::map<std::string, std::uint64_t> stacks;
    for (const std::string& line : split(study_.text(Words{"export", "--as", "folded"} + options), '\n')) {
      const std::uint64_t value = std::stoull(line.substr(line.rfind(' ')));
      stacks[line.substr(0, line.rfind(' '))] = value;
      stacks["total"] += value;
    }
    return stacks;
  };
  const Json live_bytes = study_.ask({"heap"})["reachable"]["bytes"];
  EXPECT_EQ(folded({})["total"], sum("allocated", "bytes"));
  EXPECT_EQ(folded({"--measure", "objects"})["Busy.main;Busy$Link"], std::uint64_t{links});
  EXPECT_EQ(folded({"--of", "live"})["Busy.main;Busy$Link"], 32U * links);
  EXPECT_EQ(folded({"--at", "last"})["total"], live_bytes);

  study_.text({"export", "--as", "pprof", "-o", "run.pb.gz"});
  const std::string profile = run({"gzip", "-dc", study_.path("run.pb.gz")}).out;
  std::array<std::uint64_t, 4> totals{};
  Words strings;
  for (protozero::pbf_reader message(profile); message.next();) {
    if (message.tag() == 6) {
      strings.push_back(message.get_string());
    } else if (message.tag() == 2) {
      protozero::pbf_reader sample = message.get_message();
      ASSERT_TRUE(sample.next(2));
      std::size_t index = 0;
      for (const std::uint64_t value : sample.get_packed_uint64()) totals.at(index++) += value;
    } else {
      message.skip();
    }
  }
  EXPECT_EQ(strings.at(0), "");
  EXPECT_THAT(strings, testing::IsSupersetOf({"alloc_space", "inuse_space", "Busy.main", "Busy.java"}));
  EXPECT_EQ(totals[0], sum("allocated", "objects"));
  EXPECT_EQ(totals[3], live_bytes);
}

}  // namespace
}  // namespace heapreel::test
