#include "rebuild/lifetime/merlin.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "rebuild/lifetime/reclaimed.h"

namespace heapreel {
namespace {

struct IdHash {
  std::size_t operator()(ObjectId id) const { return (raw(id) * 0x9e3779b97f4a7c15U) >> 24; }
};

/// The object was live after `collection`, since `referrer` held it then.
struct Stamp {
  GcIndex collection{};
  Referrer referrer;

  /// The better stamp has the lower rank. Objects mostly hang on older ones, so preferring the oldest keeps
  /// the nodes of a doubly linked list from naming each other.
  auto rank() const { return std::pair(~raw(collection), raw(referrer.id) - 1); }
};

/// A dead object with a stamp of its own.
template <typename Object>
struct Seed {
  Object object;
  Stamp stamp;
};

/// The reclaimed objects of a replay, as `spread` sees dead objects.
struct InBlocks {
  using Object = Place;
  Reclaimed& reclaimed;

  static DeadObject describe(Place object) {
    return {object.block->id(object.entry), object.type(), object.block->bytes(object.entry)};
  }
  static ObjectId id(Place object) { return object.block->id(object.entry); }
  /// True the first time, for a dead object.
  bool claim(Place object) const { return reclaimed.claim(object); }
  bool is_dead(Place object) const { return reclaimed.contains(object); }
  template <typename Visit>
  void for_each_reference(Place object, const Visit& visit) const {
    const Block& block = *object.block;
    for (std::uint32_t slot = 0; slot < block.slot_count(object.entry); ++slot) {
      const Position position = block.slots[block.first_slot(object.entry) + slot];
      if (position == null_position) continue;
      const Place target = reclaimed.earlier_object(position);
      visit(slot, target ? std::optional(target) : std::nullopt);
    }
  }
};

/// The same for the dead objects of a snapshot.
struct InSnapshot {
  using Object = ObjectIndex;
  const Snapshot& snapshot;
  std::vector<std::uint8_t>& is_open;

  DeadObject describe(ObjectIndex object) const {
    return {snapshot.id(object), snapshot.class_id(object), snapshot.bytes(object)};
  }
  ObjectId id(ObjectIndex object) const { return snapshot.id(object); }
  bool claim(ObjectIndex object) const { return std::exchange(is_open[object], 0) != 0; }
  /// No stamp is passed on from a snapshot, so the live objects need not be told from the claimed ones.
  static bool is_dead(ObjectIndex /*object*/) { return true; }
  template <typename Visit>
  void for_each_reference(ObjectIndex object, const Visit& visit) const {
    const std::span<const ObjectIndex> slots = snapshot.slots(object);
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] != no_object) visit(slot, std::optional(slots[slot]));
    }
  }
};

}  // namespace

class Merlin::Stamps {
 public:
  void observe(const Rebuilder& rebuilder, DeathListener& listener) {
    const State state = rebuilder.state().value();
    if (ignored_slots_.empty()) describe_classes(rebuilder.source());
    if (state.side == Side::after) {
      report_reclaimed(rebuilder, listener);
      id_limits_.push_back(rebuilder.next_id());
      stamp_roots(rebuilder, state);
    } else if (rebuilder.source().stored(state.collection).header.gap.empty()) {
      stamp_overwritten(rebuilder, state.collection, listener);
    } else {
      stamps_.clear();
      named_.clear();
    }
  }

  void settle(const Snapshot& snapshot, const std::function<bool(ObjectIndex)>& is_dead,
              DeathListener& listener) const {
    constexpr std::size_t part_objects = 1 << 16;
    std::vector<std::uint8_t> is_open(snapshot.size());
    std::vector<std::vector<Seed<ObjectIndex>>> seeds(snapshot.size() / part_objects + 1);
    for_each_in_parallel(seeds.size(), [&](std::size_t part) {
      const std::size_t end = std::min<std::size_t>(snapshot.size(), (part + 1) * part_objects);
      for (ObjectIndex object = part * part_objects; object < end; ++object) {
        if (!is_dead(object)) continue;
        is_open[object] = 1;
        if (const auto found = stamps_.find(snapshot.id(object)); found != stamps_.end())
          seeds[part].push_back({object, found->second});
      }
    });
    spread(InSnapshot{snapshot, is_open}, seeds, listener, [](ObjectId, const Stamp&) { return false; });
  }

 private:
  /// The slots of a class that keep nothing alive.
  struct IgnoredSlots {
    std::uint32_t referent = ClassFacts::no_slot;
    std::uint32_t discovered = ClassFacts::no_slot;
  };

  void describe_classes(const EventSource& source) {
    const std::shared_ptr<const Catalog> catalog = source.recording().catalog();
    for (std::uint32_t type = 0; type < source.classes().size(); ++type) {
      const ClassFacts& facts = source.classes()[ClassId{type}];
      const bool is_soft = catalog->classes[type].referent_strength == Strength::soft;
      ignored_slots_.push_back({is_soft ? ClassFacts::no_slot : facts.referent_slot, facts.discovered_slot});
    }
  }

  bool keeps_alive(ClassId type, std::uint32_t slot) const {
    return slot != ignored_slots_[raw(type)].referent && slot != ignored_slots_[raw(type)].discovered;
  }

  /// True if this is the object's best stamp so far.
  bool stamp(ObjectId id, const Stamp& stamp) {
    const auto [entry, is_first] = stamps_.try_emplace(id, stamp);
    if (!is_first && entry->second.rank() <= stamp.rank()) return false;
    entry.value() = stamp;
    return true;
  }

  void stamp_roots(const Rebuilder& rebuilder, State state) {
    const EventSource& source = rebuilder.source();
    for (const RootEvent& root : source.roots(state).roots) {
      if (is_weak(root.kind) || root.holder != Address::null) continue;
      const ObjectId id = rebuilder.heap().id_at(source.scale().position(root.target));
      if (id != ObjectId::none) stamp(id, {state.collection, {.root = root.kind, .thread = root.thread}});
    }
  }

  void stamp_overwritten(const Rebuilder& rebuilder, GcIndex collection, DeathListener& listener) {
    const std::vector<Overwrite>& overwrites = rebuilder.changes().overwrites;
    std::int64_t gained = 0;
    for (std::size_t index = 0; index < overwrites.size(); ++index) {
      const Overwrite& store = overwrites[index];
      const Referrer holder{InBlocks::id(store.holder), store.holder.type(), store.slot};
      if (store.was != null_position && keeps_alive(holder.type, store.slot)) {
        const ObjectId id = rebuilder.heap().id_at(store.was);
        if (id != ObjectId::none && stamp(id, {GcIndex{raw(collection) - 1}, holder}))
          named_.insert(holder.id);
      }
      if (rebuilder.source().classes()[holder.type].shape != Shape::reference_array) continue;
      gained += int{store.is != null_position} - int{store.was != null_position};
      const bool is_last =
          index + 1 == overwrites.size() || overwrites[index + 1].holder.number() != store.holder.number();
      if (!is_last || gained == 0) continue;
      named_.insert(holder.id);
      listener.array_changed(holder.id, collection, std::exchange(gained, 0));
    }
  }

  void report_reclaimed(const Rebuilder& rebuilder, DeathListener& listener) {
    Reclaimed reclaimed(rebuilder);
    std::vector<std::vector<Seed<Place>>> seeds(reclaimed.blocks().size());
    std::vector<std::vector<ObjectId>> named(seeds.size());
    for_each_in_parallel(seeds.size(), [&](std::size_t index) {
      Block& block = *reclaimed.blocks()[index];
      for (Place object{&block, 0}; object.entry < block.size(); ++object.entry) {
        if (!block.is_object(object.entry) || !reclaimed.contains(object)) continue;
        const ObjectId id = block.id(object.entry);
        if (const auto found = stamps_.find(id); found != stamps_.end())
          seeds[index].push_back({object, found->second});
        if (named_.contains(id)) named[index].push_back(id);
      }
    });
    // What stays in the heap may be dead too, so it is stamped as if the reclaimed object had let go of it.
    spread(InBlocks{reclaimed}, seeds, listener,
           [&](ObjectId id, const Stamp& passed) { return stamp(id, passed); });
    for (const auto& some : seeds) {
      for (const Seed<Place>& seed : some) stamps_.erase(InBlocks::id(seed.object));
    }
    for (const std::vector<ObjectId>& some : named) {
      for (const ObjectId id : some) named_.erase(id);
    }
  }

  /// `pass_on(id, stamp)` is called for references to objects that are not dead, and says if it took the
  /// stamp.
  template <typename View, typename PassOn>
  void spread(const View& view, const std::vector<std::vector<Seed<typename View::Object>>>& parts,
              DeathListener& listener, const PassOn& pass_on) const {
    using Object = typename View::Object;
    std::vector<Seed<Object>> seeds;
    for (const auto& part : parts) seeds.insert(seeds.end(), part.begin(), part.end());
    std::ranges::stable_sort(seeds, {}, [](const Seed<Object>& seed) { return seed.stamp.rank(); });

    struct Pending {
      Object object;
      Referrer referrer;
      std::uint32_t depth;
    };
    std::vector<Pending> pending;
    for (const Seed<Object>& seed : seeds) {
      if (!view.claim(seed.object)) continue;
      const GcIndex last_live = seed.stamp.collection;
      pending.push_back({seed.object, seed.stamp.referrer, 0});
      while (!pending.empty()) {
        const Pending next = pending.back();
        pending.pop_back();
        DeadObject dead = view.describe(next.object);
        dead.last_live = last_live;
        dead.referrer = next.referrer;
        dead.depth = next.depth;
        dead.is_named = named_.contains(dead.id);
        view.for_each_reference(next.object, [&](std::uint32_t slot, std::optional<Object> target) {
          ++dead.references;
          if (!target || !keeps_alive(dead.type, slot)) return;
          const ObjectId id = view.id(*target);
          // A store just before the holder died may have put a younger object there.
          if (id >= id_limits_[raw(last_live)]) return;
          const Referrer referrer{dead.id, dead.type, slot};
          if (view.claim(*target)) {
            pending.push_back({*target, referrer, next.depth + 1});
          } else if (!view.is_dead(*target)) {
            dead.is_named |= pass_on(id, Stamp{last_live, referrer});
          }
        });
        listener.died(dead);
      }
    }
  }

  std::vector<IgnoredSlots> ignored_slots_;  ///< By ClassId.
  std::vector<ObjectId> id_limits_;  ///< By GcIndex: the objects after that collection have lower ids.
  tsl::robin_map<ObjectId, Stamp, IdHash> stamps_;
  tsl::robin_set<ObjectId, IdHash> named_;
};

Merlin::Merlin() : stamps_(std::make_unique<Stamps>()) {}
Merlin::~Merlin() = default;

void Merlin::observe(const Replay& replay, DeathListener& listener) {
  stamps_->observe(replay.rebuilder(), listener);
}

void Merlin::settle(const Snapshot& snapshot, const std::function<bool(ObjectIndex)>& is_dead,
                    DeathListener& listener) const {
  stamps_->settle(snapshot, is_dead, listener);
}

}  // namespace heapreel
