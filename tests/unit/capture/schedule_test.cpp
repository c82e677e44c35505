// When observations are due, on a made-up clock.
#include <gtest/gtest.h>

#include <vector>

#include "runtime/agent/observation_schedule.h"

namespace heapreel::test {
namespace {

using agent::ObservationSchedule;
using Time = ObservationSchedule::Time;
using namespace std::chrono_literals;

/// When each observation begins, if each takes `cost`.
std::vector<Time> automatic_times(Time run, Time cost) {
  std::vector<Time> times;
  for (ObservationSchedule schedule; schedule.next() < run; schedule.note_state(times.back() + cost, cost))
    times.push_back(schedule.next());
  return times;
}

TEST(Schedule, SpreadsADozenStatesOverAnyRun) {
  for (const Time run : std::vector<Time>{500ms, 3s, 10min, 48h}) {
    const std::vector<Time> times = automatic_times(run, 1ms);
    for (std::size_t index = 1; index < times.size(); ++index)
      EXPECT_LE(times[index] - times[index - 1], run / 12);
    EXPECT_GE(times.size(), 12);
    EXPECT_LT(times.size(), 250);
  }
}

TEST(Schedule, SpendsATenthOfTheTimeAtMostAfterTheFirstState) {
  EXPECT_LE((std::ssize(automatic_times(60s, 500ms)) - 2) * 500ms, 6s);
}

TEST(Schedule, IsPutOffByACollection) {
  ObservationSchedule schedule(1s);
  schedule.note_state(0s, 5ms);
  EXPECT_EQ(schedule.next(), 1s);
  schedule.note_state(700ms);
  EXPECT_EQ(schedule.next(), 1700ms);
}

TEST(Schedule, WaitsForACollectionWhileALightRecordingSkipsThem) {
  ObservationSchedule schedule(10s);
  schedule.note_state(0s);
  schedule.note_skipped(8s);
  EXPECT_FALSE(schedule.wants_state(9s));
  EXPECT_TRUE(schedule.wants_state(11s));
  EXPECT_EQ(schedule.next(), 18s);
}

TEST(Schedule, GivesALightRecordingEarlyStatesOnlyWhereTheyAreCheap) {
  for (const bool hashes_all : {false, true}) {
    ObservationSchedule schedule = ObservationSchedule::for_light();
    schedule.note_state(0s, 500ms);
    schedule.note_state(1s, 10ms, hashes_all);
    schedule.note_skipped(2s);
    EXPECT_FALSE(schedule.wants_state(3s));
    schedule.note_skipped(3s);
    EXPECT_EQ(schedule.wants_state(4s), !hashes_all);
    EXPECT_TRUE(schedule.wants_state(31s));
  }
}

TEST(Schedule, HurriesOnlyForItsFirstTwoSecondsOfPauses) {
  ObservationSchedule schedule;
  schedule.hurry_at_first();
  schedule.note_state({});
  std::vector<Time> spacings;
  for (int state = 0; state < 4; ++state) {
    const Time now = schedule.next();
    schedule.note_state(now, 800ms);
    spacings.push_back(schedule.next() - now);
  }
  EXPECT_EQ(spacings[1], 2400ms);
  EXPECT_EQ(spacings[2], 7200ms);
  EXPECT_EQ(spacings[3], 7200ms);
}

}  // namespace
}  // namespace heapreel::test
