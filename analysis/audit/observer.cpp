#include "analysis/audit/observer.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <unordered_set>

#include "analysis/audit/findings.h"
#include "analysis/audit/keepers.h"
#include "analysis/audit/slot_names.h"
#include "analysis/audit/startup.h"

namespace heapreel {
namespace {

/// An object that dies within so many collections of its promotion or birth has died soon.
constexpr std::uint32_t soon_collections = 2;

/// Garbage in eden has not met a collection that could free it, and archived objects never will.
bool can_float(SpaceKind space) { return space != SpaceKind::eden && space != SpaceKind::archive; }

Sample sample_of(const SampleRecord& record) {
  return {no_object, record.site, record.thread, record.weight};
}

}  // namespace

AuditObserver::AuditObserver(const Recording& recording, LifeTracker& lives)
    : recording_(recording), infos_(recording.collections()), ages_(infos_), lives_(lives), collected_{0} {
  audit_.collections.resize(infos_.size());
  evidence_.collections.resize(infos_.size());
  for (const CollectionInfo& info : infos_)
    collected_.push_back(collected_.back() + (collects(info.kind) ? 1 : 0));
  lives.on_end([this](const Life& life) { note_life(life); });
  if (why_no_demand(recording).empty()) demand_.emplace(recording, lives);
}

void AuditObserver::observe(Replay& replay) {
  if (demand_) demand_->observe(replay);
  const auto [collection, side] = replay.state();
  if (side == Side::before) {
    counter_.emplace(replay, lives_, ages_);
    samples_ = replay.samples();
    return;
  }
  CollectionAudit& result = audit_.collections[raw(collection)];
  result.index = collection;
  result.allocated = counter_->allocated();
  result.unidentified = replay.totals().unidentified;
  const BlockList& heap = replay.rebuilder().heap();
  std::uint64_t& live_bytes = evidence_.live_bytes.emplace_back(replay.totals().after.bytes);
  for (std::size_t index = 0; index < heap.size(); ++index) {
    if (can_float(heap[index].space)) result.floating += lives_.dead_in(index);
    live_bytes -= lives_.dead_in(index).bytes;
  }
  // Only the safety check reads the objects of the dropped blocks, some of which it decodes.
  tbb::parallel_invoke([&] { note_keepers(result); },
                       [&] {
                         note_outcomes(result);
                         note_sites(replay);
                       },
                       [&] { safety_.check(lives_.reach(), audit_.safety); });
}

Audit AuditObserver::result() const {
  Audit audit = audit_;
  const Demand* demand = demand_ ? &demand_->result() : nullptr;
  audit.end_of_startup = end_of_startup(recording_, evidence_.live_bytes);
  audit.findings = draw_findings({audit_, evidence_, recording_, demand, audit.end_of_startup});
  audit.findings_with_startup = draw_findings({audit_, evidence_, recording_, demand, GcIndex{0}});
  return audit;
}

void AuditObserver::note_outcomes(CollectionAudit& result) {
  CollectionEvidence& evidence = evidence_.collections[raw(result.index)];
  counter_->add_survivors(evidence.copied);
  result.groups = counter_->groups();
  for (const OutcomeGroup& group : result.groups) {
    result += group;
    evidence.copied.add(group.type, group.copied);
    if (group.age == 0) evidence.short_lived.add(group.type, group.freed);
  }
}

/// Of the objects that were new in this collection, and that it freed.
void AuditObserver::note_sites(const Replay& replay) {
  const GcIndex collection = replay.state().collection;
  for (const SampleRecord& record : samples_) {
    const Sample sample = sample_of(record);
    if (lives_.sample(record.id) == nullptr && replay.origins().of(record.id).collection == collection)
      evidence_.collections[raw(collection)].short_lived.add_sample(&sample, record.bytes);
  }
  if (counter_->humongous().empty()) return;
  const Rebuilder& rebuilder = replay.rebuilder();
  std::unordered_set<ObjectId> survivors;
  for (const Space& space : rebuilder.checkpoint().spaces) {
    if (space.kind == SpaceKind::humongous)
      survivors.insert(rebuilder.heap().id_at(rebuilder.source().scale().position(space.bottom)));
  }
  for (const ObjectRecord& object : counter_->humongous()) {
    if (survivors.contains(object.id) || lives_.sample(object.id) != nullptr) continue;
    const auto found = std::ranges::lower_bound(samples_, object.id, {}, &SampleRecord::id);
    const bool is_sampled = found != samples_.end() && found->id == object.id;
    const Sample sample = is_sampled ? sample_of(*found) : Sample{};
    note_humongous(collection, object.type, object.bytes, is_sampled ? &sample : nullptr);
  }
}

void AuditObserver::note_keepers(CollectionAudit& result) {
  const ReachTracker& reach = lives_.reach();
  const Keepers keepers = find_keepers(reach);
  result.kept_by = keepers.amounts;
  std::map<std::string, std::pair<DeadHolder, std::uint64_t>> fields;  // With the most that one slot keeps.
  for (const auto& [dead, slot, objects] : keepers.kept_by_dead) {
    const std::string field = slot_label(reach.view().source(), reach.graph(), dead, slot);
    auto& [holder, largest] = fields[field];
    Blame& blame = evidence_.collections[raw(result.index)].kept_by_field[field];
    const std::uint64_t kept_earlier = holder.kept.bytes;
    for (const Place object : objects) {
      const Amount amount{1, object.block->bytes(object.entry)};
      holder.kept += amount;
      if (lives_.milestones(object).promoted == result.index) holder.promoted += amount;
      blame.add(object.type(), amount);
      blame.add_sample(lives_.sample(object.block->id(object.entry)), amount.bytes);
    }
    if (holder.kept.bytes - kept_earlier <= largest) continue;
    largest = holder.kept.bytes - kept_earlier;
    holder = {field, dead.block->id(dead.entry), dead.type(), holder.kept, holder.promoted};
  }
  for (const auto& [field, entry] : fields) result.dead_holders.push_back(entry.first);
  std::ranges::stable_sort(result.dead_holders, std::greater(),
                           [](const DeadHolder& holder) { return holder.kept.bytes; });
}

void AuditObserver::note_humongous(GcIndex birth, ClassId type, std::uint64_t bytes, const Sample* sample) {
  Blame& blame = evidence_.collections[raw(birth)].humongous;
  blame.add(type, {1, bytes});
  blame.add_sample(sample, bytes);
  ++evidence_.collections[raw(birth)].humongous_counts[bytes];
}

/// Pauses that only mark do not count. At the recorder's last collection the program has let go of all.
bool AuditObserver::dies_soon_after(GcIndex collection, const Life& life) const {
  if (life.death() == never) return false;
  const std::uint32_t death = raw(ages_.collection_from(life.death()));
  return death < infos_.size() && !infos_[death].requested_by_recorder &&
         collected_[death] < collected_[raw(collection) + 1] + soon_collections;
}

void AuditObserver::note_wait(const Life& life) {
  if (life.unreachable == never || life.reclaimed == never || !can_float(life.object.space)) return;
  const std::uint32_t collections = ages_.between(life.unreachable, life.reclaimed);
  if (collections == 0) return;  // Only observations saw it dead.
  const std::uint64_t since = infos_[raw(ages_.collection_from(life.unreachable))].start_ns;
  const std::uint64_t ns = std::max(since, infos_[raw(life.reclaimed)].start_ns) - since;
  for (Wait* wait : {&audit_.wait, &audit_.collections[raw(life.reclaimed)].wait})
    wait->add(life.object.bytes, collections, ns);
}

void AuditObserver::note_life(const Life& life) {
  const ObjectRecord& object = life.object;
  const bool is_allocated = life.origin.arrival == Arrival::allocated;
  if (life.reclaimed != never) {
    counter_->add_freed(life);
    // It outlasted only observations.
    if (is_allocated && ages_.between(life.origin.collection, life.reclaimed) == 0)
      evidence_.collections[raw(life.reclaimed)].short_lived.add_sample(life.sample, object.bytes);
  }
  note_wait(life);
  if (life.promoted != never && dies_soon_after(life.promoted, life)) {
    CollectionEvidence& evidence = evidence_.collections[raw(life.promoted)];
    Blame& blame = life.death() <= life.promoted ? evidence.promoted_dead : evidence.promoted_in_vain;
    blame.add(object.type, {1, object.bytes});
    blame.add_sample(life.sample, object.bytes);
  }
  if (object.space == SpaceKind::humongous && is_allocated) {
    const GcIndex birth = ages_.collection_from(life.origin.collection);
    if (dies_soon_after(birth, life)) note_humongous(birth, object.type, object.bytes, life.sample);
  }
}

}  // namespace heapreel
