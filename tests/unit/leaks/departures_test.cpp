#include "analysis/leaks/departures.h"

#include <gtest/gtest.h>

#include "tests/support/heap_builder.h"

namespace heapreel::test {
namespace {

TEST(Departures, KnowTheClassesOfTheObjectsThatDiedWithThem) {
  HeapBuilder builder;
  const ObjectIndex data = builder.bytes(8);
  const ObjectIndex item = builder.object("Item", {{"data", data}});
  const ObjectIndex box = builder.object("Box", {{"item", item}});
  const Snapshot heap = builder.build();
  const Structures structures(heap.catalog(), built_in_descriptions());
  RunClock clock(0, 2, ObjectId{1});
  clock.add_state(GcIndex{0}, 1, 0, ObjectId{1}, ObjectId{100});
  clock.add_state(GcIndex{1}, 2, 0, ObjectId{100}, ObjectId{200});

  Departures departures(clock, structures, heap.catalog());
  const auto die = [&](std::uint64_t id, ObjectIndex like, std::uint32_t depth, std::uint64_t holder) {
    departures.died({ObjectId{id},
                     heap.class_id(like),
                     16,
                     0,
                     GcIndex{0},
                     {ObjectId{holder}, heap.class_id(box)},
                     depth});
  };
  die(10, box, 0, 1);
  die(11, item, 1, 10);
  die(12, item, 1, 10);
  // This box was in no state, so it is left out. What it held still starts a group.
  die(150, box, 0, 2);
  die(13, item, 1, 150);
  die(14, data, 2, 13);

  std::vector<std::vector<ClassId>> groups;
  for (const Departure& departure : departures.all()) {
    const std::span<const ClassId> classes = departures.classes_with(departure);
    groups.emplace_back(classes.begin(), classes.end());
  }
  EXPECT_EQ(groups, (std::vector<std::vector<ClassId>>{{heap.class_id(box), heap.class_id(item)},
                                                       {heap.class_id(item), heap.class_id(data)}}));
}

TEST(Departures, FileAThreadUnderItsRootOnlyUntilItEnds) {
  HeapBuilder builder;
  const ObjectIndex data = builder.bytes(8);
  const ObjectIndex thread = builder.object("java.lang.Thread", {{"data", data}});
  const ObjectIndex box = builder.object("Box", {{"thread", thread}});
  const Snapshot heap = builder.build();
  const Structures structures(heap.catalog(), built_in_descriptions());
  RunClock clock(0, 3, ObjectId{1});
  for (std::uint32_t state = 0; state < 3; ++state)
    clock.add_state(GcIndex{state}, state + 1, 0, ObjectId{1 + 100 * state}, ObjectId{101 + 100 * state});

  Departures departures(clock, structures, heap.catalog());
  const auto dead = [&](std::uint64_t id, ObjectIndex like, std::uint32_t last_live,
                        const Referrer& referrer) {
    return DeadObject{ObjectId{id}, heap.class_id(like), 16, 0, GcIndex{last_live}, referrer};
  };
  const Referrer in_box{ObjectId{1}, heap.class_id(box)};
  const Referrer in_kept{ObjectId{20}, heap.class_id(thread)};
  for (const std::uint64_t id : {10, 20})
    departures.thread_ended(dead(id, thread, 0, {.root = RootKind::thread}));
  // The first dies as it ends. The second is kept, and drops one array as it ends and another later.
  departures.died(dead(10, thread, 0, in_box));
  departures.died(dead(21, data, 0, in_kept));
  departures.died(dead(22, data, 1, in_kept));
  departures.died(dead(20, thread, 1, in_box));

  std::vector<std::pair<ObjectId, bool>> slots;
  for (const Departure& departure : departures.all())
    slots.emplace_back(departure.anchor.referrer.id, departure.was_in_slot);
  const ObjectId root = ObjectId::none;
  EXPECT_EQ(slots, (std::vector<std::pair<ObjectId, bool>>{
                       {root, true}, {root, true}, {root, false}, {in_kept.id, true}, {in_box.id, true}}));
}

}  // namespace
}  // namespace heapreel::test
