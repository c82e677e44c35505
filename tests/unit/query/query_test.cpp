// What the query layer adds to the analyses: kept results, caveats, and answers that own their rows.
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "analysis/diff/cohorts.h"
#include "analysis/output/readable.h"
#include "analysis/query/audit_query.h"
#include "analysis/query/diff_query.h"
#include "analysis/query/graph_query.h"
#include "analysis/query/heap_query.h"
#include "analysis/query/trace_query.h"
#include "tests/support/fake_run.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string written(const Answer& answer, Format format) {
  std::ostringstream out;
  write_answer(answer, {format}, out);
  return out.str();
}

std::vector<Amount> amounts_of(const Fates& fates) {
  return {fates.born, fates.died, fates.survived, fates.temporary};
}

std::map<Labels, std::vector<Amount>> groups_of(const Diff& diff) {
  std::map<Labels, std::vector<Amount>> groups;
  for (const DiffGroup& group : diff.groups) groups[group.key] = amounts_of(group.fates);
  return groups;
}

void record_one_observation(const std::string& path, std::uint32_t seed, const TraceEnd& end) {
  NameRegistry names;
  FakeHeap heap(names, seed);
  std::filesystem::remove(path);
  BackgroundWriter output(TraceWriter(path, {.start_unix_ns = seed,
                                             .reserved = heap.encoding().reserved,
                                             .alignment = heap.encoding().alignment,
                                             .reference_bytes = heap.encoding().reference_bytes}));
  Recorder recorder(heap, names, output, {});
  heap.mutate(100);
  recorder.observe({});
  output.finish(end);
}

class Query : public testing::Test {
 protected:
  std::string record(FakeRunOptions options = {}) {
    run_.emplace(7, options).collect(30);
    run_->finish();
    return run_->path();
  }

  std::optional<FakeRun> run_;
};

TEST_F(Query, KeepsStatesAndResultsForTheNextQuestion) {
  std::size_t steps = 0;
  Input input(record(), {.progress = [&](const std::string& /*work*/) -> Progress {
                return [&](std::size_t /*done*/, std::size_t /*total*/) { ++steps; };
              }});
  ask(input, TopQuery{after(GcIndex{9})});
  ask(input, AuditQuery{});
  ask(input, CollectionsQuery{});
  ASSERT_GT(std::exchange(steps, 0), 60U);

  ask(input, HeapQuery{after(GcIndex{9})});
  ask(input, AuditQuery{GcIndex{3}, AuditList::classes});
  ask(input, CollectionsQuery{});
  EXPECT_EQ(steps, 0U);
}

TEST_F(Query, ForgetsItsResultsWhenTheTraceGrows) {
  const std::filesystem::path whole = record();
  const ScratchFolder folder;
  const std::string bytes = read_file(whole);
  write_file(folder / "growing.reel", bytes.substr(0, bytes.size() / 2));
  Input input(folder / "growing.reel");
  const Answer early = ask(input, CollectionsQuery{});
  EXPECT_EQ(early.caveats.at(0).kind, CaveatKind::incomplete);

  std::ofstream(folder / "growing.reel", std::ios::app) << bytes.substr(bytes.size() / 2);
  input.refresh();
  Input at_once(whole);
  EXPECT_EQ(written(ask(input, CollectionsQuery{}), Format::csv),
            written(ask(at_once, CollectionsQuery{}), Format::csv));
  EXPECT_LT(early.table.row_count, input.recording().collections().size());
}

TEST_F(Query, ForgetsItsStatesWhenAnotherRecordingReplacesTheTrace) {
  const ScratchFolder folder;
  const std::string path = folder / "run.reel";
  const auto record_again = [&](std::uint32_t seed) {
    record_one_observation(path, seed, {});
    // Without its end, as after a JVM that was killed.
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  };
  record_again(1);
  Input input(path);
  const std::string first = written(ask(input, ObjectsQuery{}), Format::csv);
  record_again(2);
  input.refresh();
  Input at_once(path);
  const std::string second = written(ask(at_once, ObjectsQuery{}), Format::csv);
  ASSERT_NE(second, first);
  EXPECT_EQ(written(ask(input, ObjectsQuery{}), Format::csv), second);
}

TEST_F(Query, SaysHowMuchTimeAMissingLastStateLeavesOut) {
  const ScratchFolder folder;
  const std::string path = folder / "run.reel";
  record_one_observation(path, 1, {});
  ASSERT_THAT(Input(path).caveats(), testing::IsEmpty());

  record_one_observation(path, 1, {.duration_ns = 30'000'000'000, .lacks_last_state = true});
  Input input(path);
  const std::uint64_t last_state_ns = input.recording().collections().back().start_ns;
  const Caveats caveats = ask(input, HeapQuery{}).caveats;
  ASSERT_EQ(caveats.size(), 1U);
  EXPECT_EQ(caveats[0].kind, CaveatKind::incomplete);
  EXPECT_THAT(caveats[0].text,
              HasSubstr("has no state of its last " + readable(Nanoseconds{30'000'000'000 - last_state_ns})));
}

TEST_F(Query, FollowsAFolderThatDropsSegments) {
  FakeRun run(7, {.max_bytes = 60 << 10, .steps = 200});
  run.collect(2);
  run.flush();
  Input input(run.path());
  for (int round = 0; round < 5; ++round) {
    run.collect(6);
    run.flush();
    input.refresh();
    Input at_once(run.path());
    EXPECT_EQ(written(ask(input, ObjectsQuery{}), Format::csv),
              written(ask(at_once, ObjectsQuery{}), Format::csv));
    EXPECT_EQ(written(ask(input, CollectionsQuery{}), Format::csv),
              written(ask(at_once, CollectionsQuery{}), Format::csv));
  }
  EXPECT_GT(input.recording().dropped_collections(), 0U);
}

TEST_F(Query, AnAnswerOutlivesItsInput) {
  const std::string path = record();
  const auto answers = [](Input& input) {
    return std::vector{ask(input, TopQuery{}), ask(input, ObjectsQuery{}), ask(input, WhyQuery{"*"}),
                       ask(input, AuditQuery{.rows = AuditList::collections}),
                       ask(input, CollectionsQuery{})};
  };
  auto gone = std::make_unique<Input>(path);
  const std::vector<Answer> orphans = answers(*gone);
  gone.reset();
  Input input(path);
  const std::vector<Answer> expected = answers(input);
  for (std::size_t index = 0; index < expected.size(); ++index) {
    for (const Format format : {Format::text, Format::json})
      EXPECT_EQ(written(orphans[index], format), written(expected[index], format));
  }
}

TEST_F(Query, CaveatsReachJsonWhereItIsAnObject) {
  Input input(record({.gaps = true}));
  ASSERT_FALSE(input.recording().gaps().empty());
  const Answer diff = ask(input, DiffQuery{State{}, input.last_state()});
  EXPECT_THAT(written(diff, Format::json), HasSubstr(R"("caveats":[{"kind":"gap","text":"the trace has )"));
  EXPECT_THAT(written(diff, Format::jsonl), Not(HasSubstr("caveats")));
  EXPECT_THAT(written(ask(input, CollectionsQuery{}), Format::json), testing::StartsWith("["));
  EXPECT_THAT(written(ask(input, InfoQuery{}), Format::json), HasSubstr(R"("caveats":[])"));
  EXPECT_THAT(written(ask(input, InfoQuery{}), Format::csv), Not(HasSubstr("caveats")));
}

TEST_F(Query, NamesStatesByTheirLastingNumbers) {
  const Recording recording(record({.max_bytes = 60 << 10}));
  ASSERT_GT(recording.dropped_collections(), 0U);
  const std::string first = "before:" + std::to_string(recording.dropped_collections());
  EXPECT_EQ(state_name(recording, state_named(recording, "first")), first);
  EXPECT_EQ(state_named(recording, first), State{});
  EXPECT_EQ(state_named(recording, "last"), state_named(recording, "after:-1"));
  EXPECT_THROW(state_named(recording, "after:0"), UsageError);
  EXPECT_THAT([&] { state_named(recording, "after:30"); },
              testing::ThrowsMessage<UsageError>(
                  HasSubstr("it has " + std::to_string(recording.dropped_collections()) + " to 29")));
}

TEST_F(Query, ADiffIsTheSameWithOneSnapshotAtATime) {
  Replay replay{Recording(record())};
  const Chain chain = chain_of({"class", "space", "age"});
  for (const Scope scope : {Scope::everything, Scope::reachable}) {
    const Diff both = diff_states(replay, before(GcIndex{4}), after(GcIndex{21}), chain, scope);
    EXPECT_GT(both.total.died.objects, 0U);
    EXPECT_EQ(groups_of(diff_states(replay, before(GcIndex{4}), after(GcIndex{21}), chain, scope, {}, 0)),
              groups_of(both));
  }
}

TEST_F(Query, CohortsGiveTheDiffOfAnyTwoStates) {
  Input input(record({.gaps = true}));
  std::vector<GcIndex> marks;
  std::vector<std::shared_ptr<LoadedState>> states;
  std::vector<CohortCensus> censuses;
  for (const std::uint32_t collection : {0, 3, 4, 12, 13, 25}) {
    marks.push_back(GcIndex{collection});
    LoadedState& state = *states.emplace_back(input.load(after(marks.back()), Identity::needed));
    censuses.push_back(count_cohorts(state.snapshot(), state.reach(), marks,
                                     classifier_named("class").make({input.catalog(), &state.snapshot()})));
    for (std::size_t earlier = 0; earlier < marks.size(); ++earlier) {
      const Diff diff = diff_snapshots(states[earlier]->snapshot(), state.snapshot(), chain_of({"class"}));
      ASSERT_FALSE(diff.groups.empty());
      for (const auto& [key, fates] : diff.groups) {
        EXPECT_EQ(amounts_of(fates_of(censuses[earlier].groups[key[0]], marks[earlier],
                                      censuses.back().groups[key[0]])),
                  amounts_of(fates));
      }
    }
  }
}

}  // namespace
}  // namespace heapreel::test
