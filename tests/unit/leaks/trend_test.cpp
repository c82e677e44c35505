#include "analysis/leaks/trend.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "analysis/leaks/run_clock.h"

namespace heapreel::test {
namespace {

constexpr int last_step = 24;

std::vector<Reading> readings_of(const std::function<double(int)>& level) {
  std::vector<Reading> readings;
  for (int step = 0; step <= last_step; ++step) readings.push_back({1.0 * step, std::floor(level(step))});
  return readings;
}

Trend read(const std::function<double(int)>& level) { return trend_of(readings_of(level)); }
Course read_steps(const std::function<double(int)>& level) {
  return trend_of_steps(readings_of(level), last_step / 3).course;
}

TEST(Trend, GivesTheRateWithAnInterval) {
  const Trend trend = trend_of(std::vector<Reading>{{0, 0}, {1, 10}, {2, 21}, {3, 30}, {4, 39}});
  EXPECT_EQ(trend.course, Course::steady);
  EXPECT_DOUBLE_EQ(trend.rate, 9.75);
  EXPECT_NEAR(trend.margin, 2.8, 0.05);
  EXPECT_EQ(trend.periods, 4);
}

TEST(Trend, FindsGrowthThatIsSteadyOrQuickens) {
  EXPECT_EQ(read([](int t) { return (t + 12) * (t + 12); }).course, Course::steady);
  EXPECT_EQ(read([](int t) { return 100 * t + (t % 3 == 1 ? 5000 : 0); }).course, Course::steady);
}

TEST(Trend, TellsWhatIsNoLastingGrowth) {
  EXPECT_EQ(read([](int t) { return t < 12 ? 0 : 5000; }).course, Course::unproven);
  EXPECT_EQ(read([](int t) { return 100 * std::min(t, 20); }).course, Course::stopped);
  EXPECT_EQ(read([](int t) { return 1e4 * (1 - std::exp(-t / 20.0)); }).course, Course::slowing);
  EXPECT_EQ(read([](int t) { return 1e3 * std::sqrt(t + 12); }).course, Course::slowing);
  for (int period = 2; period <= 16; ++period)
    EXPECT_NE(read([&](int t) { return t % period * 100; }).course, Course::steady) << period;
}

TEST(Trend, DoesNotReadSlowingIntoAFewLumps) {
  // Three lumps, of which the second arrives in two parts. A falling line fits the lows almost exactly.
  const Trend trend = trend_of(std::vector<Reading>{{122, 0},
                                                    {155, 0},
                                                    {173, 231},
                                                    {192, 302},
                                                    {241, 453},
                                                    {270, 604},
                                                    {320, 605},
                                                    {383, 629},
                                                    {388, 810}});
  EXPECT_GT(trend.fall, 2);
  EXPECT_GT(trend.fall_error, 1);
  EXPECT_NE(trend.course, Course::slowing);
}

TEST(Trend, TrustsTheTimingOfAFewRegularSteps) {
  const Trend trend = trend_of_steps(readings_of([](int t) { return t / 6; }), last_step / 3);
  EXPECT_EQ(trend.course, Course::steady);
  EXPECT_LT(trend.fall_error, 0.1);
}

TEST(Trend, IsNotFooledByNoise) {
  std::mt19937 random(1);
  int missed = 0;
  for (int round = 0; round < 2000; ++round) {
    ASSERT_NE(read([&](int /*t*/) { return 1000 + random() % 300; }).course, Course::steady) << round;
    missed += read([&](int t) { return 100 * t + random() % 100; }).course == Course::steady ? 0 : 1;
  }
  EXPECT_LT(missed, 20);
}

TEST(RunClock, IsReadBetweenStatesOnlyWhereIdsAreInTheOrderOfAllocation) {
  for (const bool is_ordered : {true, false}) {
    RunClock clock(0, 3, ObjectId{1});
    for (std::uint32_t state = 0; state < 3; ++state) {
      clock.add_state(GcIndex{state}, state + 1, 8000.0 * (state + 1), ObjectId{1 + 1000 * state},
                      ObjectId{1001 + 1000 * state}, is_ordered || state < 2);
    }
    EXPECT_TRUE(clock.window(0).is_sparse);
    EXPECT_EQ(clock.window(0).is_read_between_states, is_ordered);
  }
}

TEST(Trend, ReadsAnArrayThatDoubles) {
  const auto capacity = [](double content) { return std::exp2(std::ceil(std::log2(content + 1))); };
  int found = 0;
  for (int rate = 1000; rate < 2000; rate += 10) {
    found += read_steps([&](int t) { return capacity(rate * (t + 1)); }) == Course::steady ? 1 : 0;
    EXPECT_NE(read_steps([&](int t) { return capacity(rate * std::min(t, 8)); }), Course::steady) << rate;
  }
  EXPECT_GE(found, 90);
}

TEST(Trend, AllowsForTheTimeBetweenReadingsWhenAnArrayDoubles) {
  // It doubles at 2, 4, 8 and 16. The readings see the first three promptly, and the last one late.
  const std::vector<Reading> readings{{0, 0},   {1.9, 0}, {2.1, 2}, {3.9, 2}, {4.1, 4},
                                      {7.9, 4}, {8.1, 8}, {12, 8},  {20, 16}, {24, 16}};
  const Trend trend = trend_of_steps(readings, 5, StepTime::between_readings);
  EXPECT_EQ(trend.course, Course::steady);
  EXPECT_NEAR(trend.rate, 1, 0.01);
  EXPECT_NEAR(trend.margin, 4.1 / 14, 0.01);

  const std::vector<Reading> ever_later{{0, 0},  {1, 2},  {2, 2},   {3, 4},  {10, 4},
                                        {11, 8}, {42, 8}, {43, 16}, {50, 16}};
  EXPECT_NE(trend_of_steps(ever_later, 5, StepTime::between_readings).course, Course::steady);
}

TEST(Trend, ReadsAnArrayThatIsCaughtAsItIsCopied) {
  const auto capacity = [](int t) { return t < 2 ? 0 : std::exp2(std::floor(std::log2(t))); };
  const std::vector<Reading> readings = readings_of([&](int t) { return capacity(t) + (t == 8 ? 4 : 0); });
  EXPECT_EQ(trend_of_steps(readings, 8, StepTime::between_readings).course, Course::steady);
}

TEST(Trend, SeesThatABufferHasStoppedDoubling) {
  std::vector<Reading> readings{{0, 0}, {1, 16}, {2, 32}, {3, 64}, {4, 64}, {5, 64}};
  for (int time = 6; time <= 13; ++time) readings.push_back({1.0 * time, 128});
  EXPECT_EQ(trend_of_steps(readings, 4, StepTime::between_readings).course, Course::stopped);
}

TEST(Trend, ReadsBurstsButNotOnesThatHaveStopped) {
  const auto bursts_at = [](const std::vector<int>& times) {
    return read_steps(
        [&](int t) { return 500 * std::ranges::count_if(times, [&](int time) { return time <= t; }); });
  };
  EXPECT_EQ(bursts_at({1, 7, 13, 19}), Course::steady);
  EXPECT_EQ(bursts_at({3, 5, 7, 9}), Course::stopped);
}

}  // namespace
}  // namespace heapreel::test
