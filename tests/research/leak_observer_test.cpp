// The verdict on a large heap takes each judged state from the replay. It must be the verdict on a copy.
#include <gtest/gtest.h>

#include <array>

#include "analysis/leaks/observer.h"
#include "analysis/output/formats.h"
#include "analysis/query/leaks_query.h"
#include "tests/research/study.h"

namespace heapreel::test {
namespace {

Json verdict_with(const Recording& recording, ObjectIndex most_objects_to_copy) {
  Replay replay(recording);
  LeakObserver observer(recording, built_in_descriptions(), {}, most_objects_to_copy);
  observe_trace(replay, std::array<Observer*, 1>{&observer});
  const Answer answer = leaks_answer(std::make_shared<const LeakReport>(observer.report()), recording);
  Record record = answer.table.summary;
  record.push_back({"findings", records_of(answer.table)});
  return Json::parse(to_json(record));
}

TEST(LeakObserver, GivesTheSameVerdictWhereItTakesItsStates) {
  // A leak is judged twice, before the program's tear-down and at its end, so the replay must start again.
  const Study study(first_jvm("G1"), {"-Dflatout=true", dataset("cases/two_owners")});
  const Recording recording(study.path());
  const Json copied = verdict_with(recording, no_object);
  EXPECT_EQ(copied["verdict"], "leak");
  EXPECT_EQ(verdict_with(recording, 0), copied);
}

}  // namespace
}  // namespace heapreel::test
