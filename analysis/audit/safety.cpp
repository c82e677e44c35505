#include "analysis/audit/safety.h"

#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/audit/slot_names.h"
#include "analysis/graph/reachability.h"

namespace heapreel {
namespace {

/// Which objects of one state certain roots hold strongly. The tracker does not tell those from the ones that
/// only a stack word holds, and knows nothing of the states before collections.
class CertainlyStrong {
 public:
  CertainlyStrong(Replay& replay, State state) {
    replay.seek(state);
    const Snapshot heap = replay.snapshot();
    const std::vector<Reach> reach = reachability(HeapGraph(heap));
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      if (reach[object] == Reach::strong) addresses_.push_back(heap.address(object));
    }
  }

  bool contains(Address object) const { return std::ranges::binary_search(addresses_, object); }

 private:
  std::vector<Address> addresses_;
};

/// A certain root that does not plainly hold the same object as before the collection.
struct ChangedRoot {
  const RootEvent* root = nullptr;
  Place now;  ///< False if the root is gone.
};

/// Judges what one collection changed. Objects are named by their positions before it.
class SafetyJudge {
 public:
  SafetyJudge(const ReachTracker& reach, std::optional<Replay>& second_replay, Safety& safety)
      : reach_(reach),
        view_(reach.view()),
        source_(view_.source()),
        catalog_(*source_.recording().catalog()),
        graph_(source_, before(view_.collection()),
               [&](Position position) { return view_.earlier_object(position); }),
        second_replay_(second_replay),
        safety_(safety) {}

  void run(std::vector<ChangedEdge> edges) {
    const std::vector<ChangedRoot> roots = compare_roots();
    find_later_places(roots, edges);
    add_lost_class_edges(edges);
    if (view_.rebuilder().totals().unidentified.objects > 0) list_unidentified();
    for (const ChangedRoot& root : roots) judge(root);
    std::ranges::sort(
        edges, {}, [](const ChangedEdge& edge) { return std::tuple(edge.holder, edge.slot, edge.target); });
    for (ChangedEdge& edge : edges) {
      if (!view_.earlier_object(edge.target)) edge.target = null_position;
      if (is_gone(edge.target) || !is_same(later(edge.target), edge.now)) judge(edge);
    }
  }

 private:
  static bool is_same(Place left, Place right) {
    return left && right ? left.number() == right.number() : !left && !right;
  }
  Position position_of(Address address) const { return source_.scale().position(address); }
  const ClassInfo& class_of(Position object) const { return catalog_[view_.earlier_object(object).type()]; }
  std::pair<ClassId, std::uint32_t> shape_of(Place object) const {
    return {object.type(), object.block->length(object.entry, source_.classes())};
  }

  /// The object afterwards. `find_later_places` must have looked for it.
  Place later(Position object) const {
    if (view_.dropped().block_at(object) != nullptr) return later_places_.at(object);
    const Place kept = view_.heap().object_at(object);
    return kept && !view_.is_added(*kept.block) ? kept : Place{};
  }
  bool is_gone(Position object) const { return !later(object) && view_.earlier_object(object); }
  bool is_unidentified(Place now) const { return now && view_.earlier_position(now) == null_position; }
  /// Whether a vanished object could be one of the unidentified.
  bool may_live_on(Position object) const {
    return is_gone(object) && unidentified_shapes_.contains(shape_of(view_.earlier_object(object)));
  }

  bool is_certainly_strong(Position object, Side side = Side::before) {
    if (!second_replay_) second_replay_.emplace(source_.recording(), ReplayOptions{.identity = false});
    const CertainlyStrong& strong =
        strong_.try_emplace(side, *second_replay_, State{view_.collection(), side}).first->second;
    return strong.contains(source_.scale().address(object));
  }

  /// Counts those that plainly hold the same object.
  std::vector<ChangedRoot> compare_roots() {
    const auto is_compared = [](const RootEvent& root) { return root.certain && !is_weak(root.kind); };
    std::vector<const RootEvent*> after;
    for (const RootEvent& root : reach_.graph().roots()) {
      if (is_compared(root) && root.slot != Address::null) after.push_back(&root);
    }
    // The roots mostly keep their order, and only where they do not is the table needed.
    tsl::robin_map<Address, std::size_t, IdHash> by_slot;
    std::size_t next = 0;
    const auto target_of = [&](Address slot) -> Place {
      if (next == after.size() || after[next]->slot != slot) {
        for (std::size_t index = by_slot.empty() ? 0 : after.size(); index < after.size(); ++index)
          by_slot.try_emplace(after[index]->slot, index);
        const auto found = by_slot.find(slot);
        if (found == by_slot.end()) return {};
        next = found->second;
      }
      return view_.heap().object_at(position_of(after[next++]->target));
    };
    std::vector<ChangedRoot> changed;
    for (const RootEvent& root : graph_.roots()) {
      if (!is_compared(root) || root.target == Address::null) continue;
      const Place now = target_of(root.slot);
      if (now && view_.earlier_position(now) == position_of(root.target)) {
        ++safety_.checked;
      } else {
        changed.push_back({&root, now});
      }
    }
    return changed;
  }

  /// A replay knows where each object came from, not where it went, so this reads the sources of all.
  void find_later_places(const std::vector<ChangedRoot>& roots, const std::vector<ChangedEdge>& edges) {
    const auto want = [&](Position object) {
      if (view_.dropped().block_at(object) != nullptr) later_places_.try_emplace(object);
    };
    for (const ChangedRoot& root : roots) want(position_of(root.root->target));
    for (const ChangedEdge& edge : edges) want(edge.target);
    for (const HiddenEdge& hidden : graph_.hidden_edges()) {
      want(hidden.source);
      want(hidden.edge.target);
    }
    for (std::uint32_t type = 0; type < catalog_.classes.size(); ++type)
      want(graph_.class_edge(ClassId{type}));
    if (later_places_.empty()) return;
    const std::span<Block* const> added = view_.rebuilder().added();
    for_each_in_parallel(added.size(), [&](std::size_t index) {
      for (Place now{added[index], 0}; now.entry < now.block->size(); ++now.entry) {
        const auto found = later_places_.find(now.block->sources[now.entry]);
        if (found != later_places_.end() && now.block->is_object(now.entry)) found.value() = now;
      }
    });
    std::set<Block*> undecoded;
    for (const auto& [object, now] : later_places_) {
      if (!view_.dropped().block_at(object)->is_decoded()) undecoded.insert(view_.dropped().block_at(object));
    }
    source_.decode(std::vector(undecoded.begin(), undecoded.end()), view_.dropped());
  }

  /// The edges outside slots whose target is gone, although their holder is still reachable.
  void add_lost_class_edges(std::vector<ChangedEdge>& edges) const {
    for (const auto& [source, edge] : graph_.hidden_edges()) {
      if (is_gone(edge.target) && later(source) && reach_.hold(later(source)) != Hold::none)
        edges.push_back({source, edge.slot, edge.target});
    }
    std::vector<bool> is_unloaded(catalog_.classes.size());
    for (std::uint32_t type = 0; type < is_unloaded.size(); ++type) {
      const Position class_object = graph_.class_edge(ClassId{type});
      is_unloaded[type] = class_object != null_position && is_gone(class_object);
    }
    if (std::ranges::count(is_unloaded, true) == 0) return;
    for (const auto& block : view_.heap()) {
      const std::span<const Hold> holds = reach_.holds(*block);
      for (Place now{block.get(), 0}; now.entry < holds.size(); ++now.entry) {
        if (holds[now.entry] != Hold::none && is_unloaded[raw(now.type())] && !is_unidentified(now))
          edges.push_back({view_.earlier_position(now), BlockEdge::to_class, graph_.class_edge(now.type())});
      }
    }
  }

  void list_unidentified() {
    for (Block* block : view_.rebuilder().added()) {
      for (Place now{block, 0}; now.entry < block->size(); ++now.entry) {
        if (block->is_object(now.entry) && is_unidentified(now)) unidentified_shapes_.insert(shape_of(now));
      }
    }
  }

  void report(Position holder, const std::string& slot, Position target) {
    ++safety_.violations;
    if (safety_.examples.size() >= Safety::most_examples) return;
    const auto id = [&](Position position) {
      const Place object = view_.earlier_object(position);
      return object ? object.block->id(object.entry) : ObjectId::none;
    };
    const bool is_freed = is_gone(target) && is_certainly_strong(target);
    safety_.examples.push_back({is_freed ? ViolationKind::freed_reachable : ViolationKind::changed_reference,
                                view_.collection(), id(holder), slot, id(target),
                                target == null_position ? "" : class_of(target).name});
  }

  void judge(const ChangedRoot& changed) {
    const Position object = position_of(changed.root->target);
    if (!view_.earlier_object(object)) return;
    if (may_live_on(object) || is_unidentified(changed.now)) {
      ++safety_.unproven;
      return;
    }
    ++safety_.checked;
    const bool is_pending_list =
        changed.root->kind == RootKind::vm_global && class_of(object).referent_strength != Strength::strong;
    if (is_gone(object) || (changed.now && !is_pending_list))
      report(null_position, fmt::format("a {} root", name_of(changed.root->kind)), object);
  }

  bool is_allowed(const ChangedEdge& edge) {
    const Place holder = view_.earlier_object(edge.holder);
    const FieldInfo* field = field_of(source_, graph_, holder, edge.slot);
    if (field == nullptr) return false;
    if (field->role == FieldRole::referent && !edge.now) {
      // A referent that was strongly reachable and is gone shows at the strong reference to it.
      const Place referent = later(edge.target);
      return !referent || reach_.hold(referent) != Hold::strong || !is_certainly_strong(edge.target) ||
             !is_certainly_strong(referent.position(), Side::after);
    }
    return edge.target == null_position && edge.now && view_.earlier_position(edge.now) == edge.holder &&
           field->name == "next" && catalog_[holder.type()].referent_strength != Strength::strong;
  }

  void judge(const ChangedEdge& edge) {
    if (is_allowed(edge)) return;
    if (is_unidentified(edge.now) || may_live_on(edge.target)) {
      --safety_.checked;
      ++safety_.unproven;
      return;
    }
    // Without a certain root, the holder may be dead, and its slots left to dangle.
    if (!edge.now && !is_certainly_strong(edge.holder)) return;
    std::string slot = slot_label(source_, graph_, view_.earlier_object(edge.holder), edge.slot);
    if (class_of(edge.holder).is_array() && edge.slot < BlockEdge::in_vm)
      slot = fmt::format("element {} of {}", edge.slot, slot);
    report(edge.holder, slot, edge.target);
  }

  const ReachTracker& reach_;
  const CollectionView& view_;
  const EventSource& source_;
  const Catalog& catalog_;
  const BlockGraph graph_;  ///< Before the collection.
  std::optional<Replay>& second_replay_;
  Safety& safety_;
  tsl::robin_map<Position, Place, IdHash> later_places_;  ///< Of some objects of the dropped blocks.
  std::set<std::pair<ClassId, std::uint32_t>> unidentified_shapes_;
  std::map<Side, CertainlyStrong> strong_;
};

}  // namespace

void SafetyChecker::check(const ReachTracker& reach, Safety& safety) {
  SlotComparison comparison = slots_.compare(reach);
  if (reach.view().header().info.is_observation()) return;
  safety.checked += comparison.checked;
  safety.unproven += comparison.unproven;
  SafetyJudge(reach, second_replay_, safety).run(std::move(comparison.changed));
}

}  // namespace heapreel
