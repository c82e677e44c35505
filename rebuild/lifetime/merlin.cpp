#include "rebuild/lifetime/merlin.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "rebuild/lifetime/block_graph.h"
#include "rebuild/lifetime/id_hash.h"
#include "rebuild/lifetime/reclaimed.h"
#include "rebuild/lifetime/skipped_stores.h"

namespace heapreel {
namespace {

/// The object was live after `collection`, since `referrer` held it then.
struct Stamp {
  GcIndex collection{};
  Referrer referrer;
  bool was_in_transit = false;             ///< The referrer had let go of it, and a stack held it.
  std::uint32_t collections_on_stack = 0;  ///< For how long, if it is an array.

  /// The better stamp has the lower rank. Objects mostly hang on older ones, so preferring the oldest keeps
  /// the nodes of a doubly linked list from naming each other.
  auto rank() const {
    return std::tuple(~raw(collection), referrer.id == ObjectId::none, was_in_transit, referrer.id);
  }
};

/// A dead object with a stamp of its own.
template <typename Object>
struct Seed {
  Object object;
  Stamp stamp;
};

/// An edge that the VM keeps outside the heap.
struct HiddenReference {
  Referrer referrer;
  ObjectId target{};
  Position source = null_position;

  auto key() const { return std::tuple(referrer.id, referrer.slot, target); }
};

/// The reclaimed objects of a replay, as `spread` sees dead objects.
struct InBlocks {
  using Object = Place;
  Reclaimed& reclaimed;
  const BlockGraph& graph;  ///< After the previous collection.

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
    graph.for_each_other_edge(object.type(), object.position(), [&](const BlockEdge& edge) {
      if (const Place target = reclaimed.earlier_object(edge.target)) visit(edge.slot, std::optional(target));
    });
  }
};

/// The same for the dead objects of a snapshot.
struct InSnapshot {
  using Object = ObjectIndex;
  const Snapshot& snapshot;
  std::vector<std::uint8_t>& is_open;
  const BlockGraph& graph;
  PositionScale scale;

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
    const Position position = scale.position(snapshot.address(object));
    graph.for_each_other_edge(snapshot.class_id(object), position, [&](const BlockEdge& edge) {
      const ObjectIndex target = snapshot.find(scale.address(edge.target));
      if (target != no_object) visit(edge.slot, std::optional(target));
    });
  }
};

}  // namespace

class Merlin::Stamps {
 public:
  void observe(const Rebuilder& rebuilder, DeathListener& listener) {
    const State state = rebuilder.state().value();
    if (reference_slots_.empty()) describe_classes(rebuilder.source());
    if (state.side == Side::after) {
      const BlockGraph earlier = std::exchange(
          graph_, BlockGraph(rebuilder.source(), state,
                             [&](Position position) { return rebuilder.heap().object_at(position); }));
      Reclaimed reclaimed(rebuilder);
      stamp_lost_hidden_edges(rebuilder, reclaimed);
      if (rebuilder.source().stored(state.collection).header.info.lacks_before) {
        stamp_skipped_stores(rebuilder, reclaimed, listener);
      } else if (continues_) {
        stamp_cleared_referents(rebuilder, reclaimed);
      }
      report_ended_threads(rebuilder, state.collection, listener);
      report_reclaimed({reclaimed, earlier}, listener);
      id_limits_.push_back(rebuilder.next_id());
      continues_ = true;
      stamp_roots(rebuilder, state);
    } else if (continues_ && rebuilder.source().stored(state.collection).header.gap.empty()) {
      stamp_overwritten(rebuilder, state.collection, listener);
    } else {
      stamps_.clear();
      named_.clear();
      hidden_.clear();
      running_.clear();
      continues_ = false;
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
    spread(InSnapshot{snapshot, is_open, graph_, scale_}, seeds, listener,
           [](ObjectId, const Stamp&) { return false; });
  }

  bool is_left_on_stack(ObjectId id) const {
    const auto found = stamps_.find(id);
    return found != stamps_.end() && found->second.collections_on_stack > 0;
  }

 private:
  /// The slots of a reference class that are no plain references.
  struct ReferenceSlots {
    std::uint32_t referent = ClassFacts::no_slot;  ///< Unless it is soft.
    std::uint32_t discovered = ClassFacts::no_slot;
    std::uint32_t soft_referent = ClassFacts::no_slot;
  };

  void describe_classes(const EventSource& source) {
    const std::shared_ptr<const Catalog> catalog = source.recording().catalog();
    scale_ = source.scale();
    for (std::uint32_t type = 0; type < source.classes().size(); ++type) {
      const ClassFacts& facts = source.classes()[ClassId{type}];
      const bool is_soft = catalog->classes[type].referent_strength == Strength::soft;
      reference_slots_.push_back({is_soft ? ClassFacts::no_slot : facts.referent_slot, facts.discovered_slot,
                                  is_soft ? facts.referent_slot : ClassFacts::no_slot});
    }
  }

  bool keeps_alive(ClassId type, std::uint32_t slot) const {
    const ReferenceSlots& special = reference_slots_[raw(type)];
    return slot >= BlockEdge::in_vm || (slot != special.referent && slot != special.discovered);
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
    for (const RootEvent& root : graph_.roots()) {
      if (is_weak(root.kind)) continue;
      const Position position = source.scale().position(root.target);
      const ObjectId id = rebuilder.heap().id_at(position);
      if (id == ObjectId::none) continue;
      if (root.kind == RootKind::stack) {
        const Shape shape = source.classes()[rebuilder.heap().object_at(position).type()].shape;
        const bool is_array = shape == Shape::primitive_array || shape == Shape::reference_array;
        if (keeps_referrer(id, state.collection, is_array)) continue;
      }
      stamp(id, {state.collection, {.root = root.kind, .thread = root.thread}});
    }
  }

  /// Extends the stamp of an object that a stack holds, if a slot has let go of it since the previous
  /// collection. That of an array is extended for as long as a stack holds it.
  bool keeps_referrer(ObjectId id, GcIndex collection, bool is_array) {
    const auto found = stamps_.find(id);
    if (found == stamps_.end()) return false;
    Stamp& earlier = found.value();
    if (earlier.referrer.id == ObjectId::none || (earlier.was_in_transit && !is_array) ||
        raw(earlier.collection) + 1 != raw(collection))
      return false;
    earlier = {collection, earlier.referrer, true, is_array ? earlier.collections_on_stack + 1 : 0};
    return true;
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

  void stamp_skipped_stores(const Rebuilder& rebuilder, const Reclaimed& reclaimed, DeathListener& listener) {
    const std::vector<SkippedStore> stores = skipped_stores(rebuilder, reclaimed);
    std::int64_t gained = 0;
    for (std::size_t index = 0; index < stores.size(); ++index) {
      const SkippedStore& store = stores[index];
      const Referrer holder{InBlocks::id(store.holder), store.holder.type(), store.slot};
      if (store.was != ObjectId::none && keeps_alive(holder.type, store.slot)) stamp_lost(store.was, holder);
      if (rebuilder.source().classes()[holder.type].shape != Shape::reference_array) continue;
      gained += int{!store.is_null} - int{store.was != ObjectId::none};
      if (gained == 0 || (index + 1 < stores.size() && InBlocks::id(stores[index + 1].holder) == holder.id))
        continue;
      named_.insert(holder.id);
      listener.array_changed(holder.id, rebuilder.state().value().collection, std::exchange(gained, 0));
    }
  }

  /// For a reference that a holder lost since the previous collection, although the holder is still there.
  void stamp_lost(ObjectId target, const Referrer& holder) {
    if (stamp(target, {static_cast<GcIndex>(id_limits_.size() - 1), holder})) named_.insert(holder.id);
  }

  void stamp_lost_hidden_edges(const Rebuilder& rebuilder, const Reclaimed& reclaimed) {
    std::vector<HiddenReference> now;
    for (const auto& [source, edge] : graph_.hidden_edges()) {
      const Place holder = rebuilder.heap().object_at(source);
      now.push_back(
          {{InBlocks::id(holder), holder.type(), edge.slot}, rebuilder.heap().id_at(edge.target), source});
    }
    std::ranges::sort(now, {}, &HiddenReference::key);
    std::vector<HiddenReference> lost;
    std::ranges::set_difference(hidden_, now, std::back_inserter(lost), {}, &HiddenReference::key,
                                &HiddenReference::key);
    hidden_ = std::move(now);
    for (const HiddenReference& edge : lost) {
      const Place holder = reclaimed.earlier_object(edge.source);
      if (edge.target != ObjectId::none && holder && !reclaimed.contains(holder))
        stamp_lost(edge.target, edge.referrer);
    }
  }

  /// Soft references are the only ones that keep an object alive and that a collection clears.
  void stamp_cleared_referents(const Rebuilder& rebuilder, const Reclaimed& reclaimed) {
    const auto stamp_referent = [&](Place holder, std::uint32_t slot, Position referent) {
      if (const Place target = reclaimed.earlier_object(referent))
        stamp_lost(InBlocks::id(target), {InBlocks::id(holder), holder.type(), slot});
    };
    for (const Overwrite& store : rebuilder.changes().overwrites) {
      if (store.is == null_position && store.slot == reference_slots_[raw(store.holder.type())].soft_referent)
        stamp_referent(store.holder, store.slot, store.was);
    }
    std::vector<std::vector<Place>> empty(rebuilder.added().size());
    for_each_in_parallel(empty.size(), [&](std::size_t index) {
      Block& block = *rebuilder.added()[index];
      for (Entry entry = 0; entry < block.size(); ++entry) {
        if (!block.is_object(entry)) continue;
        const std::uint32_t slot = reference_slots_[raw(block.type(entry))].soft_referent;
        if (slot != ClassFacts::no_slot && block.slots[block.first_slot(entry) + slot] == null_position)
          empty[index].push_back({&block, entry});
      }
    });
    for (const std::vector<Place>& some : empty) {
      for (const Place is : some) {
        const Place was = reclaimed.earlier_object(is.block->sources[is.entry]);
        if (!was || was.type() != is.type()) continue;
        const std::uint32_t slot = reference_slots_[raw(was.type())].soft_referent;
        stamp_referent(was, slot, was.block->slots[was.block->first_slot(was.entry) + slot]);
      }
    }
  }

  void report_ended_threads(const Rebuilder& rebuilder, GcIndex collection, DeathListener& listener) {
    std::vector<DeadObject> now;
    for (const RootEvent& root : graph_.roots()) {
      if (root.kind != RootKind::thread) continue;
      const Position position = scale_.position(root.target);
      if (rebuilder.heap().id_at(position) == ObjectId::none) continue;
      DeadObject& thread = now.emplace_back(InBlocks::describe(rebuilder.heap().object_at(position)));
      thread.last_live = collection;
      thread.referrer = {.root = root.kind, .thread = root.thread};
    }
    std::ranges::sort(now, {}, &DeadObject::id);
    for (const DeadObject& thread : running_) {
      if (!std::ranges::binary_search(now, thread.id, {}, &DeadObject::id)) listener.thread_ended(thread);
    }
    running_ = std::move(now);
  }

  void report_reclaimed(const InBlocks& view, DeathListener& listener) {
    const Reclaimed& reclaimed = view.reclaimed;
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
    spread(view, seeds, listener, [&](ObjectId id, const Stamp& passed) { return stamp(id, passed); });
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
        dead.collections_on_stack = seed.stamp.collections_on_stack;
        dead.is_named = named_.contains(dead.id);
        view.for_each_reference(next.object, [&](std::uint32_t slot, std::optional<Object> target) {
          if (slot < BlockEdge::in_vm) ++dead.references;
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

  std::vector<ReferenceSlots> reference_slots_;  ///< By ClassId.
  std::vector<ObjectId> id_limits_;  ///< By GcIndex: the objects after that collection have lower ids.
  PositionScale scale_{Range{}};
  bool continues_ = false;  ///< There was an earlier collection, and no gap since.
  // After the last collection.
  BlockGraph graph_;
  std::vector<HiddenReference> hidden_;
  std::vector<DeadObject> running_;  ///< The threads, as they would be reported if they ended now.
  tsl::robin_map<ObjectId, Stamp, IdHash> stamps_;
  tsl::robin_set<ObjectId, IdHash> named_;
};

Merlin::Merlin() : stamps_(std::make_unique<Stamps>()) {}
Merlin::~Merlin() = default;

void Merlin::observe(const Replay& replay, DeathListener& listener) {
  stamps_->observe(replay.rebuilder(), listener);
}

bool Merlin::is_left_on_stack(ObjectId id) const { return stamps_->is_left_on_stack(id); }

void Merlin::settle(const Snapshot& snapshot, const std::function<bool(ObjectIndex)>& is_dead,
                    DeathListener& listener) const {
  stamps_->settle(snapshot, is_dead, listener);
}

}  // namespace heapreel
