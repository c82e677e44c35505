#include "analysis/audit/outcome_counter.h"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "analysis/stats/succession.h"

namespace heapreel {

OutcomeCounter::OutcomeCounter(const Replay& replay, LifeTracker& lives, const Ages& ages)
    : lives_(lives), ages_(ages), collection_(replay.state().collection) {
  const Rebuilder& rebuilder = replay.rebuilder();
  allocated_ = enter(lives.allocated(), 0);
  if (!continues_earlier(replay.recording(), collection_)) enter(count_preexisting(rebuilder), unknown_age);
  for (const Block* block : rebuilder.added()) {
    if (block->header.restated || block->space != SpaceKind::humongous) continue;
    Block shapes = *block;
    if (!shapes.is_decoded()) rebuilder.source().decode_shapes(shapes);
    for (Entry entry = 0; entry < shapes.size(); ++entry) {
      if (shapes.is_object(entry))
        humongous_.push_back(
            {.id = shapes.id(entry), .type = shapes.type(entry), .bytes = shapes.bytes(entry)});
    }
  }
}

Amount OutcomeCounter::enter(const Population& population, std::uint32_t age) {
  Amount total;
  for (std::uint32_t type = 0; type < population.classes.size(); ++type) {
    const Amount amount = population.classes[type].amount;
    if (amount.objects != 0) groups_[{age, ClassId{type}}].freed += amount;
    total += amount;
  }
  return total;
}

void OutcomeCounter::add_survivors(Blame& copied) {
  const CollectionView& view = lives_.reach().view();
  std::vector<Block*> blocks;
  for (const auto& block : view.heap()) {
    if (view.is_new(*block) || view.is_touched(*block)) blocks.push_back(block.get());
  }
  std::mutex mutex;
  for_each_in_parallel(blocks.size(), [&](std::size_t index) {
    const Block& block = *blocks[index];
    // The age is in the key's high half. `freed` is what to take back.
    tsl::robin_map<std::uint64_t, Outcomes, IdHash> groups;
    Blame sites;
    view.for_each_survivor(*blocks[index], [&](const Survivor& survivor) {
      const ObjectId id = block.id(survivor.object.entry);
      const Origin origin = view.rebuilder().origins().of(id);
      const bool was_entered = origin.collection == collection_ && survivor.earlier != null_position;
      if (!was_entered && !survivor.has_moved() && !survivor.was_promoted()) return;
      Outcomes& outcomes = groups[std::uint64_t{age_of(origin)} << 32 | raw(survivor.object.type())];
      const Amount amount{1, block.bytes(survivor.object.entry)};
      if (was_entered) outcomes.freed += amount;
      if (survivor.was_promoted()) outcomes.promoted += amount;
      if (!survivor.has_moved()) return;
      outcomes.copied += amount;
      sites.add_sample(lives_.sample(id), amount.bytes);
    });
    const std::lock_guard lock(mutex);
    copied.merge(sites);
    for (const auto& [key, outcomes] : groups) {
      Outcomes& all = groups_[{key >> 32, static_cast<ClassId>(key)}];
      all.freed -= outcomes.freed;
      all += {.copied = outcomes.copied, .promoted = outcomes.promoted};
    }
  });
}

std::vector<OutcomeGroup> OutcomeCounter::groups() const {
  std::vector<OutcomeGroup> groups;
  for (const auto& [key, outcomes] : groups_) {
    if (outcomes.freed + outcomes.copied + outcomes.promoted != Amount{})
      groups.push_back({outcomes, key.second, key.first});
  }
  std::ranges::sort(groups, {}, [](const OutcomeGroup& group) {
    return std::tuple(~group.copied.bytes, ~group.freed.bytes, group.age != 0, group.type, group.age);
  });
  return groups;
}

}  // namespace heapreel
