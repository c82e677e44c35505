#include "analysis/leaks/accounts.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "analysis/leaks/parameters.h"
#include "rebuild/heap/fields.h"

namespace heapreel {
namespace {

bool is_of_a_stack(RootKind kind) {
  return kind == RootKind::stack || kind == RootKind::jni_local || kind == RootKind::vm_handle;
}

/// Fills in the place of each id that the snapshot has.
void locate(const Snapshot& snapshot, tsl::robin_pg_map<ObjectId, ObjectIndex>& places) {
  if (places.empty()) return;
  tbb::parallel_for(tbb::blocked_range<ObjectIndex>(0, snapshot.size()), [&](const auto& range) {
    for (ObjectIndex object = range.begin(); object < range.end(); ++object) {
      if (snapshot.slots(object).empty()) continue;
      if (const auto found = places.find(snapshot.id(object)); found != places.end()) found.value() = object;
    }
  });
}

}  // namespace

Accounts::Accounts(Holders& holders, const Schedule& schedule, Departures& departures,
                   const NewClasses& classes)
    : holders_(holders),
      schedule_(schedule),
      departures_(departures),
      classes_(classes),
      first_new_id_(schedule.clock[schedule.window.start].id_limit),
      has_origins_(tree().snapshot().data().origins.of(schedule.clock.points().back().id_limit) != Origin{}),
      is_new_thread_(tree().snapshot().catalog().threads.size()),
      marks_(tree().snapshot().size(), no_account) {
  for (const Root& root : tree().roots()) {
    if (root.kind == RootKind::thread && root.thread != ThreadId::none && is_new(root.object))
      is_new_thread_[raw(root.thread)] = true;
  }
  DoubtfulPaths paths;
  for (const ObjectIndex object : tree().order()) {
    place(object);
    count_if_doubtful(object, paths);
  }
  for (ObjectIndex object = 0; object < marks_.size(); ++object) {
    if (of(object) != no_account) charge(object);
  }
  charge_dead();
}

PointIndex Accounts::birth(ObjectIndex object) const {
  const Snapshot& snapshot = tree().snapshot();
  const PointIndex point = schedule_.clock.birth_of(snapshot.id(object));
  return point > 0 && has_origins_ && snapshot.origin(object).arrival != Arrival::allocated ? 0 : point;
}

AccountId Accounts::open(const Holder& holder, AccountId above) {
  std::string context;
  if (above != no_account && holder.kind == Holder::Kind::field) {
    const Account& upper = accounts_[above];
    if (upper.holder.name == holder.name) return above;
    const bool is_programs =
        upper.holder.declared_by != ClassId::none && !tree().structures()[upper.holder.declared_by].platform;
    context = is_programs ? upper.holder.name : upper.context;
  }
  const auto [entry, added] = by_name_.try_emplace({holder.name, context}, accounts_.size());
  if (added) accounts_.push_back({holder, context, above});
  return entry->second;
}

AccountId Accounts::open(HolderId holder, AccountId above) {
  const std::uint64_t key = std::uint64_t{raw(holder)} << 32 | above;
  const auto found = by_holder_and_above_.find(key);
  return found != by_holder_and_above_.end() ? found->second
                                             : by_holder_and_above_[key] = open(holders_[holder], above);
}

// What the stack of a new thread holds is that thread's doing.
AccountId Accounts::open_for_root(const Root& root) {
  const bool is_of_new_thread =
      is_of_a_stack(root.kind) && root.thread != ThreadId::none && is_new_thread_[raw(root.thread)];
  return open(holders_.of(is_of_new_thread ? Root{root.object, RootKind::thread} : root), no_account);
}

void Accounts::place(ObjectIndex object) {
  const Snapshot& snapshot = tree().snapshot();
  const ObjectIndex parent = tree().parent(object);
  if (parent == no_object) {
    marks_[object] = open_for_root(tree().root_at(object)) | head_mark | structure_mark;
    return;
  }
  // A class that is never unloaded is as good as old, whenever it was loaded.
  const auto is_permanent_class = [&] {
    return tree().parent(parent) == no_object && tree().root_at(parent).kind == RootKind::class_data &&
           snapshot.class_of(parent).shape == Shape::class_object &&
           tree().edge_to(object).slot >= snapshot.class_of(parent).fields.size();
  };
  if (holders_.of(object) != holders_.of(parent) && tree().holds_strongly(object) &&
      (!is_new(parent) || !is_new(object) || is_permanent_class())) {
    marks_[object] = open(holders_.of(object), of(parent)) | head_mark | structure_mark;
    return;
  }
  const bool continues =
      is_in_structure(parent) &&
      tree().structures().continues(snapshot.catalog(), snapshot.class_id(parent),
                                    tree().edge_to(object).slot, snapshot.class_id(object));
  marks_[object] = of(parent) | (continues ? structure_mark : 0);
}

/// For a strongly held reference object.
void Accounts::count_reference(ObjectIndex object, bool is_young) {
  const Snapshot& snapshot = tree().snapshot();
  Account& account = accounts_[of(object)];
  const auto field = [&](std::string_view name) {
    return target_of(snapshot, object, "java.lang.ref.Reference", name);
  };
  const ObjectIndex referent = field("referent");
  if (referent != no_object && tree().parent(referent) != object) {
    account.live_references += tree().holds_strongly(referent) ? 1 : 0;
  } else if (snapshot.class_of(object).referent_strength == Strength::final) {
    if (referent == no_object) return;
    account.new_finalizable += is_young ? 1 : 0;
    account.stale_references += tree().holds_strongly(referent) ? 1 : 0;
  } else if (referent == no_object && is_in_structure(object)) {
    // One that is still on the collector's list was cleared just now, so the program has had no chance at it.
    if (field("discovered") == no_object) {
      ++account.stale_references;
    } else if (is_young) {
      ++account.new_references;
    }
  }
}

void Accounts::charge(ObjectIndex object) {
  const Snapshot& snapshot = tree().snapshot();
  Account& account = accounts_[of(object)];
  const PointIndex born = birth(object);
  const bool is_young = schedule_.is_new(born);
  const ObjectIndex parent = tree().parent(object);
  if (!tree().holds_strongly(object)) {
    const std::uint64_t soft = tree().strength(object) == Strength::soft ? snapshot.bytes(object) : 0;
    account.soft_bytes += soft;
    account.new_soft_bytes += is_young ? soft : 0;
    if (parent != no_object && tree().holds_strongly(parent) && is_in_structure(parent) && is_new(parent))
      ++account.new_references;
    if (tree().strength(object) == Strength::final)
      account.history.add(schedule_, {.amount = {1, snapshot.bytes(object)}}, false, born,
                          schedule_.clock.last());
    return;
  }
  if (snapshot.class_of(object).referent_strength != Strength::strong) count_reference(object, is_young);
  const bool is_array = snapshot.class_of(object).shape == Shape::reference_array;
  const std::span<const ObjectIndex> slots = snapshot.slots(object);
  const auto references = is_array ? slots.size() - std::ranges::count(slots, no_object) : 0;
  const Weight weight = weight_of(tree().structures(), snapshot.catalog(), snapshot.class_id(object),
                                  snapshot.bytes(object), references);
  account.history.add(schedule_, weight, is_in_structure(object), born, schedule_.clock.last());
  if (is_young && is_in_structure(object)) account.new_entries += weight.entries;

  if (const ClassId type = is_young && weight.classes > 0 ? snapshot.class_stood_for(object) : ClassId::none;
      type != ClassId::none)
    account.new_generated_classes += classes_.is_namesake(type) ? 1 : 0;

  if (parent == no_object) {
    if (is_young && tree().root_at(object).kind == RootKind::thread) ++account.threads_gained;
  } else if (is_head(object)) {
    ++account.heads;
    account.owner_class = snapshot.class_id(parent);
    account.array_slots += is_array && !is_young ? slots.size() : 0;
    account.array_slots_taken += is_young ? 0 : references;
    if (is_young) ++account.slots_filled;
  } else if (is_young && is_in_structure(object)) {
    // A chain can go on from any slot.
    account.can_expand |= tree().structures().link(snapshot, tree().edge_to(object)) == Link::chain;
    if (is_new(parent)) return;
    const bool is_in_bare_array = is_head(parent) && snapshot.class_of(parent).is_array();
    account.slots_filled += is_in_bare_array ? 1 : 0;
    account.added_to_taken_slots += is_in_bare_array ? 0 : 1;
  }
}

void Accounts::count_if_doubtful(ObjectIndex object, DoubtfulPaths& paths) {
  Account& account = accounts_[of(object)];
  if (account.holder.kind != Holder::Kind::local || !tree().holds_strongly(object) || !is_new(object)) return;
  const PointIndex own_state = schedule_.clock.state_after(birth(object) - 1);
  const ObjectIndex parent = tree().parent(object);
  if (parent == no_object) {
    if (!tree().root_at(object).certain) paths[object] = {own_state, 0};
  } else if (const auto above = paths.find(parent); above != paths.end()) {
    const DoubtfulPath path{above->second.first_state, above->second.length + 1};
    if (own_state > path.first_state && path.length > leak_parameters::deepest_tree)
      account.doubtful_bytes += tree().snapshot().bytes(object);
    paths[object] = path;
  }
}

/// The account, and the structure mark, of what the anchor's slot held. `source` is the anchor's object.
std::uint32_t Accounts::mark_at(const Anchor& anchor, ObjectIndex source) {
  const Snapshot& snapshot = tree().snapshot();
  const Structures& structures = tree().structures();
  const Referrer& referrer = anchor.referrer;
  if (referrer.id == ObjectId::none) {
    const Holder holder =
        is_of_a_stack(referrer.root)
            ? Holder{"local variable of type " + structures[anchor.target].name, Holder::Kind::local}
            : holders_[holders_.of(Root{.kind = referrer.root})];
    return open(holder, no_account) | structure_mark;
  }
  if (source == no_object || of(source) == no_account || !tree().holds_strongly(source)) return no_account;
  const std::span<const ObjectIndex> slots = snapshot.slots(source);
  const FieldInfo* field = referrer.slot < slots.size() ? snapshot.field(source, referrer.slot) : nullptr;
  if (field != nullptr && field->role == FieldRole::referent) return no_account;
  const Link link = structures.link(snapshot.catalog(), referrer.type, referrer.slot, anchor.target);
  if (field != nullptr && link != Link::inside && link != Link::chain) {
    const ObjectIndex now = slots[referrer.slot];
    const bool is_static = referrer.slot >= snapshot.class_of(source).fields.size();
    if (now != no_object && tree().contains({source, now, referrer.slot})) {
      if (is_head(now)) return marks_[now];
    } else if (!is_new(source) || is_static) {
      const Holder holder{structures[field->declared_by].name + "." + field->name,
                          is_static ? Holder::Kind::static_field : Holder::Kind::field, field->declared_by};
      return open(holder, of(source)) | head_mark | structure_mark;
    }
  }
  const bool continues = is_in_structure(source) && structures.continues(snapshot.catalog(), referrer.type,
                                                                         referrer.slot, anchor.target);
  return of(source) | (continues ? structure_mark : 0);
}

void Accounts::charge_dead() {
  const Snapshot& snapshot = tree().snapshot();
  const RunClock& clock = schedule_.clock;
  tsl::robin_pg_map<ObjectId, ObjectIndex> places;
  const auto want = [&](const std::optional<Anchor>& anchor) {
    if (anchor) places.try_emplace(anchor->referrer.id, no_object);
  };
  for (const Departure& departure : departures_.all()) want(departures_.resolve(departure.anchor));
  for (const ArrayChange& change : departures_.array_changes()) {
    const auto dead = departures_.anchor_of(change.array);
    want(dead ? departures_.resolve(dead->first) : Anchor{{change.array}});
  }
  locate(snapshot, places);
  const auto mark_of = [&](const std::optional<Anchor>& anchor) {
    if (!anchor) return no_account;
    const std::uint32_t mark = mark_at(*anchor, places.at(anchor->referrer.id));
    return anchor->in_structure ? mark : mark & ~structure_mark;
  };

  departure_accounts_.reserve(departures_.all().size());
  for (const Departure& departure : departures_.all()) {
    const std::optional<Anchor> anchor = departures_.resolve(departure.anchor);
    const std::uint32_t mark = mark_of(anchor);
    departure_accounts_.push_back(mark & no_account);
    if (!anchor || (mark & no_account) == no_account) continue;
    Account& account = accounts_[mark & no_account];
    account.history.add(schedule_, departure.weight, (mark & structure_mark) != 0, departure.birth,
                        departure.last_state);
    account.dead_objects += departure.weight.amount.objects;
    const Referrer& slot = departure.anchor.referrer;
    if (!departure.was_in_slot || anchor->referrer.id != slot.id) continue;
    const bool is_of_array = slot.id != ObjectId::none && snapshot.catalog()[slot.type].is_array();
    account.can_expand |= (mark & head_mark) != 0 && departure.weight.array_bytes > 0 &&
                          snapshot.catalog()[departure.anchor.target].is_array();
    if (schedule_.is_new(departure.birth) || departure.last_state < schedule_.window.start) continue;
    if (slot.id == ObjectId::none && slot.root == RootKind::thread) --account.threads_gained;
    if ((mark & head_mark) != 0 || is_of_array) --account.slots_filled;
  }

  for (const ArrayChange& change : departures_.array_changes()) {
    std::uint32_t mark = no_account;
    ClassId type = ClassId::none;
    if (const auto dead = departures_.anchor_of(change.array)) {
      mark = mark_of(departures_.resolve(dead->first));
      type = dead->second;
    } else if (const ObjectIndex array = places.at(change.array);
               array != no_object && tree().holds_strongly(array)) {
      mark = marks_[array];
      type = snapshot.class_id(array);
    }
    if ((mark & no_account) == no_account || (mark & structure_mark) == 0 ||
        tree().structures()[type].is_array_of_nodes)
      continue;
    const PointIndex born = clock.birth_of(change.array);
    const PointIndex state = clock.state_after(clock.state_until(GcIndex{raw(change.collection) - 1}));
    if (born < state && state <= clock.last())
      accounts_[mark & no_account].history.add_array_change(schedule_, born, state, change.gained);
  }
}

}  // namespace heapreel
