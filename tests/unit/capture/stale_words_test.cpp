#include <gtest/gtest.h>

#include "runtime/capture/stack_word_filter.h"

namespace heapreel::test {
namespace {

RootEvent stack_word(std::uint64_t slot, std::uint64_t target) {
  return {.slot = Address{slot}, .target = Address{target}, .kind = RootKind::stack, .certain = false};
}

std::size_t roots_left(StaleWords& stale, std::vector<RootEvent> roots) {
  RootSet set{std::move(roots)};
  stale.remove_from(set);
  return set.roots.size();
}

TEST(StaleWords, StayStaleUntilTheirValueChanges) {
  StaleWords stale;
  stale.add(stack_word(8, 800));
  EXPECT_EQ(roots_left(stale, {stack_word(8, 800)}), 0);
  EXPECT_EQ(roots_left(stale, {stack_word(8, 800), stack_word(16, 800)}), 1);
  EXPECT_EQ(roots_left(stale, {stack_word(8, 900)}), 1);
  EXPECT_EQ(roots_left(stale, {stack_word(8, 800)}), 1);
}

}  // namespace
}  // namespace heapreel::test
