// The follower gets every zone's moves exactly once, whether its own thread or a pause copies them.
#include "runtime/capture/cycle_follower.h"

#include <gtest/gtest.h>

#include <thread>

namespace heapreel::test {
namespace {

constexpr Address heap_start{1ULL << 32};
constexpr unsigned zones = 8;

Range zone(unsigned index) {
  return {heap_start + index * zone_granule_bytes, heap_start + (index + 1) * zone_granule_bytes};
}

Encoding encoding() {
  Encoding encoding;
  encoding.reserved = {heap_start, zone(zones).begin};
  encoding.alignment = 8;
  return encoding;
}

/// Moves the object at byte 16 of one zone to the same place in another.
ZoneSource evacuation(unsigned from, unsigned to, bool is_readable_while_running) {
  return {
      zone(from), 1, [=](ReadTime time) -> std::optional<ZoneReport> {
        if (time == ReadTime::running && !is_readable_while_running) return std::nullopt;
        return ZoneReport{.moves = {{zone(from).begin + 16, zone(to).begin + 16}}, .lists_all_copies = true};
      }};
}

class Follower : public testing::Test {
 protected:
  Follower() {
    follower_.add_step([](ObjectTracks& tracks) {
      tracks.add_samples(std::vector<Allocation>{{heap_start + 16, SiteId{7}, ThreadId{3}},
                                                 {heap_start + 64, SiteId{8}, ThreadId{3}}});
    });
  }

  void pause(PauseNews news = {.expired = all_deadlines}) { follower_.follow(news); }

  std::vector<Allocation> samples() {
    EXPECT_TRUE(follower_.hold(true));
    return follower_.catch_up().take_samples();
  }

  CycleFollower follower_{encoding()};
};

TEST_F(Follower, FollowsAnObjectThroughReusedZonesWhoeverCopiesItsMoves) {
  constexpr unsigned cycles = 203;
  for (unsigned cycle = 0; cycle < cycles; ++cycle) {
    follower_.evacuate({evacuation(cycle % zones, (cycle + 1) % zones, cycle % 3 != 0)});
    if (cycle % 5 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    pause();
  }
  const std::vector<Allocation> left = samples();
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(left[0].object, zone(cycles % zones).begin + 16);
  EXPECT_EQ(left[0].site, SiteId{7});
}

TEST_F(Follower, ForgetsTheObjectsOfAFreedZone) {
  pause({.freed = {zone(0)}});
  EXPECT_TRUE(samples().empty());
}

TEST_F(Follower, ForgetsAllAtACompaction) {
  follower_.evacuate({evacuation(0, 1, false)});
  pause({.compacted = true, .expired = all_deadlines});
  EXPECT_TRUE(samples().empty());
}

TEST_F(Follower, AStepThatFailsInAPauseLeavesNothingToWaitFor) {
  ASSERT_TRUE(follower_.hold(true));
  follower_.add_step([](ObjectTracks&) { throw std::runtime_error("the disk is full"); });
  EXPECT_THROW(follower_.catch_up(), std::runtime_error);
  EXPECT_TRUE(follower_.hold(false));
  EXPECT_THROW(follower_.catch_up(), std::runtime_error);
}

TEST_F(Follower, APauseDoesNotWaitForASlowStep) {
  std::atomic<bool> has_begun = false;
  std::atomic<bool> may_end = false;
  follower_.add_step([&](ObjectTracks&) {
    has_begun = true;
    while (!may_end) std::this_thread::yield();
  });
  while (!has_begun) std::this_thread::yield();
  follower_.evacuate({evacuation(0, 1, false)});
  pause();
  EXPECT_FALSE(follower_.hold(false));
  may_end = true;
  const std::vector<Allocation> left = samples();
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(left[0].object, zone(1).begin + 16);
}

}  // namespace
}  // namespace heapreel::test
