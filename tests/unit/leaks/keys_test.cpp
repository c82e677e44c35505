#include "analysis/leaks/keys.h"

#include <gtest/gtest.h>

namespace heapreel::test {
namespace {

using Texts = std::vector<std::string>;

Texts numbered(const std::string& before, const std::string& after = "") {
  Texts texts;
  for (int number = 100; number < 150; ++number)
    texts.push_back((before + std::to_string(number)).append(after));
  return texts;
}

TEST(KeyPattern, KeepsWholeWordsAndNumbers) {
  EXPECT_EQ(common_pattern(numbered("acme/order-")).text, "acme/order-*");
  EXPECT_EQ(common_pattern(numbered("user", "@v2")).text, "user*@v2");
  EXPECT_EQ(common_pattern(Texts{"select a from t where id = 1 and n = 'bob'",
                                 "select a from t where id = 22 and n = 'eve'"})
                .text,
            "select a from t where id = * and n = '*'");
}

TEST(KeyPattern, IsEmptyWithoutASharedWord) {
  EXPECT_EQ(common_pattern(numbered("", "-0")).text, "");
  EXPECT_EQ(common_pattern(Texts{"red", "green", "", "blue"}).text, "");
  EXPECT_EQ(common_pattern(Texts{"a60e32b1", "e5a7b364", "9b2c44f0", "x1b2y3z4", "q7b8r9s0"}).text, "");
  EXPECT_EQ(common_pattern(Texts{"alone"}).text, "");
}

TEST(KeyPattern, LeavesOutAFewStraysWhereverTheyStand) {
  for (std::size_t place = 0; place < 50; ++place) {
    Texts texts = numbered("/shop/item?id=");
    texts[place] = "favicon";
    const TextPattern pattern = common_pattern(texts);
    EXPECT_EQ(pattern.text, "/shop/item?id=*") << place;
    EXPECT_EQ(pattern.matching, 49) << place;
  }
}

TEST(Keys, ComeFromTheSourceThatTellsEntriesApart) {
  const Texts texts{"id", "id", "id", "id", "7", "8", "9", "10", "t-a", "t-b", "t-c", "t-d"};
  const auto four_from = [](std::uint64_t first) {
    return std::vector{Address{first}, Address{first + 1}, Address{first + 2}, Address{first + 3}};
  };
  const std::vector<KeySource> sources{
      {"keys", true, four_from(0)}, {"Row.number", false, four_from(4)}, {"Row.tenant", false, four_from(8)}};
  const Keys keys = choose_keys(sources, [&](Address at) { return Text{texts[raw(at)]}; }).value_or(Keys{});
  EXPECT_EQ(keys.source, "Row.tenant");
  EXPECT_EQ(keys.samples, (Texts{"t-a", "t-b", "t-c", "t-d"}));
  EXPECT_EQ(keys.pattern, "t-*");
  EXPECT_FALSE(choose_keys(sources, [](Address) { return std::nullopt; }));
}

}  // namespace
}  // namespace heapreel::test
