// An object's age counts collections, and no observations.
#include <gtest/gtest.h>

#include "analysis/classify/by_age.h"
#include "tests/support/heap_builder.h"

namespace heapreel::test {
namespace {

TEST(Age, LeavesOutObservations) {
  const std::vector<CollectionInfo> pauses = {{.kind = GcKind::observed},
                                              {.kind = GcKind::young},
                                              {.kind = GcKind::observed},
                                              {.kind = GcKind::full},
                                              {.kind = GcKind::observed}};
  SnapshotData data = HeapBuilder().build().data();
  data.state = after(GcIndex{4});
  data.origins = {};
  data.origins.begin(ObjectId{1}, {GcIndex{0}, Arrival::preexisting});
  for (std::uint32_t born = 0; born < pauses.size(); ++born)
    data.origins.begin(ObjectId{10 + born}, {GcIndex{born}, Arrival::allocated});
  const Snapshot heap(std::move(data));
  const Classifier counting_all = classifier_named("age").make({heap.catalog(), &heap});
  const Classifier age = ignoring_observations(chain_of({"age"}), pauses).at(0).make({heap.catalog(), &heap});

  std::vector<std::string> ages;
  for (std::uint64_t id = 10; id < 15; ++id) ages.push_back(age.label(age.key({.id = ObjectId{id}})));
  EXPECT_EQ(ages, (std::vector<std::string>{"2", "2", "1", "1", "0"}));
  const Subject preexisting{.id = ObjectId{1}};
  EXPECT_EQ(age.label(age.key(preexisting)), counting_all.label(counting_all.key(preexisting)));
}

}  // namespace
}  // namespace heapreel::test
