// The value readers on dumps that no JVM at hand writes: old, of another processor, inconsistent or damaged.
#include <gtest/gtest.h>

#include <random>

#include "analysis/values/rules.h"
#include "tests/fuzz/read_values.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/small_dump.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

class SmallDump : public testing::TestWithParam<StringLayout> {
 protected:
  Values open(const std::string& bytes) const {
    write_file(folder_ / "dump", bytes);
    return open_values(folder_ / "dump");
  }

  /// In brief, what a path leads to from the class `App`.
  static std::string at(const Values& values, const std::string& path) {
    const std::vector<PathStep> steps = parse_path(path);
    ObjectIndex object = static_target(values.heap(), "App." + steps[0].word);
    for (const PathStep& step : std::span(steps).subspan(1)) {
      const std::optional<Content> next = take_step(values, object, step);
      if (!next) return "nowhere";
      object = next->object;
    }
    return values.brief(object);
  }

  ScratchFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(, SmallDump,
                         testing::Values(StringLayout::shared_chars, StringLayout::little_endian,
                                         StringLayout::big_endian));

TEST_P(SmallDump, HasItsTextsAndItsStack) {
  for (const int id_bytes : {4, 8}) {
    const Values values = open(small_dump(GetParam(), id_bytes));
    EXPECT_EQ(at(values, "latin"), "\"café\"");
    EXPECT_EQ(at(values, "wide"), "\"Ω1\"");
    EXPECT_EQ(at(values, "map[Ω1][1]"), "-5");
    ASSERT_EQ(values.source().stacks().size(), 1);
    const StackFrame& frame = values.source().stacks()[0].frames.at(0);
    EXPECT_EQ(to_string(*frame.location), "App.run(App.java:17)");
    EXPECT_EQ(frame.locals, std::vector{static_target(values.heap(), "App.list")});
  }
}

TEST_P(SmallDump, HasCollectionsThatEndWhateverTheirFieldsSay) {
  const Values values = open(small_dump(GetParam()));
  EXPECT_EQ(at(values, "map[absent]"), "nowhere");
  EXPECT_EQ(at(values, "liar"), "3 elements");
  EXPECT_EQ(at(values, "circle"), "");
}

TEST_P(SmallDump, WastesAStringsArrayOnlyIfNoOtherStringNeedsIt) {
  const Values values = open(small_dump(GetParam()));
  const Snapshot& heap = values.heap();
  const HeapGraph graph(heap);
  const Structures structures(heap.catalog());
  const OwnerTree tree(graph, structures);
  const Waste worst = find_waste(values, Holders(tree)).at(0);
  const ObjectIndex again = static_target(heap, "App.again");
  const std::uint64_t array_bytes =
      GetParam() == StringLayout::shared_chars ? 0 : heap.bytes(target_named(heap, again, "value"));
  EXPECT_EQ(worst.example, again);
  EXPECT_EQ(worst.wasted, (Amount{1, heap.bytes(again) + array_bytes}));
}

TEST_P(SmallDump, IsReadOrRefusedWhenDamaged) {
  const std::string whole = small_dump(GetParam(), 4);
  std::mt19937 random(1);
  int refused = 0;
  constexpr int rounds = 300;
  for (int round = 0; round < rounds; ++round) {
    std::string damaged = whole;
    for (int count = 0; count < 2; ++count) damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      read_all(open(damaged));
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds * 3 / 4);
}

}  // namespace
}  // namespace heapreel::test
