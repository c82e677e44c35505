#include "tests/unit/lifetime/plain_audit.h"

#include <map>
#include <set>

#include "analysis/stats/lives.h"
#include "analysis/stats/succession.h"

namespace heapreel::test {
namespace {

std::string label_of(const Snapshot& heap, const Edge& edge) {
  const FieldInfo* field = edge.slot < vm_slot ? heap.field(edge.source, edge.slot) : nullptr;
  if (field != nullptr) return heap.field_name(*field);
  const char* prefix = edge.slot == class_slot ? "the class of "
                       : edge.slot == vm_slot  ? "the class data of "
                                               : "";
  return prefix + heap.class_of(edge.source).name;
}

void explain_survivors(const Lives& lives, GcKind kind, CollectionAudit& result) {
  const Snapshot& heap = lives.heap();
  std::vector<bool> is_open(heap.size());
  for (ObjectIndex object = 0; collects(kind) && object < heap.size(); ++object) {
    const SpaceKind space = lives.spaces_before()[object];
    is_open[object] =
        kind == GcKind::full ? space != SpaceKind::archive : lives.moved()[object] || is_young(space);
  }
  const std::vector<bool> is_survivor = is_open;
  const auto spread = [&](ObjectIndex start, Keeper keeper, std::optional<Strength> weakest) {
    DeadHolder found;
    for (std::vector<ObjectIndex> stack{start}; !stack.empty();) {
      const ObjectIndex object = stack.back();
      stack.pop_back();
      if (!is_open[object]) continue;
      is_open[object] = false;
      found.kept += {1, heap.bytes(object)};
      if (lives.milestones()[object].promoted == result.index) found.promoted += {1, heap.bytes(object)};
      lives.graph().for_each_edge(object, [&](const Edge& edge) {
        if (edge.strength <= weakest) stack.push_back(edge.target);
      });
    }
    result.kept_by.at(raw(keeper)) += found.kept;
    return found;
  };
  const auto for_each = [&](const auto& visit) {
    for (ObjectIndex object = 0; object < heap.size(); ++object) visit(object, lives.reach()[object]);
  };

  for (const Root& root : lives.graph().roots()) spread(root.object, Keeper::root, Strength::strong);
  for_each([&](ObjectIndex object, Reach reach) {
    if (is_open[object] && is_live(reach))
      spread(object, is_strong(reach) ? Keeper::live_old : Keeper::reference, {});
  });
  for_each([&](ObjectIndex object, Reach reach) {
    lives.graph().for_each_edge(object, [&](const Edge& edge) {
      if (is_live(reach) && is_open[edge.target]) spread(edge.target, Keeper::reference, Strength::phantom);
    });
  });
  std::map<std::string, std::pair<DeadHolder, std::uint64_t>> fields;
  for_each([&](ObjectIndex object, Reach /*reach*/) {
    lives.graph().for_each_edge(object, [&](const Edge& edge) {
      if (is_survivor[object] || !is_open[edge.target]) return;
      const DeadHolder found = spread(edge.target, Keeper::dead_old, Strength::phantom);
      auto& [holder, most] = fields[label_of(heap, edge)];
      holder.kept += found.kept;
      holder.promoted += found.promoted;
      if (found.kept.bytes <= most) return;
      most = found.kept.bytes;
      holder = {label_of(heap, edge), heap.id(object), heap.class_id(object), holder.kept, holder.promoted};
    });
  });
  for (const auto& [field, entry] : fields) result.dead_holders.push_back(entry.first);
  for (const Root& root : heap.roots()) {
    if (root.holder != no_object && !is_weak(root.kind)) spread(root.object, Keeper::root, Strength::phantom);
  }
  for_each([&](ObjectIndex object, Reach /*reach*/) {
    if (is_open[object]) spread(object, Keeper::unknown, {});
  });
}

/// The heap on both sides of one collection.
class PlainCollection {
 public:
  PlainCollection(const Snapshot& before, const Lives& lives, GcIndex index)
      : then_(before),
        graph_(before),
        reach_(reachability(graph_)),
        lives_(lives),
        now_(lives.heap()),
        index_(index),
        earlier_(predecessors(then_, now_, lives.moves())),
        later_(successors(earlier_, then_.size())) {}

  void count_outcomes(const std::vector<CollectionInfo>& infos, CollectionAudit& result) const {
    std::vector<std::uint32_t> ages(raw(index_) + 1);
    for (std::uint32_t birth = raw(index_); birth-- > 0;)
      ages[birth] = ages[birth + 1] + (infos[birth].is_observation() ? 0 : 1);
    std::map<std::pair<ClassId, std::uint32_t>, Outcomes> groups;
    for (ObjectIndex object = 0; object < then_.size(); ++object) {
      const Origin origin = then_.origin(object);
      const bool is_born = origin.arrival == Arrival::allocated;
      const Amount amount{1, then_.bytes(object)};
      if (is_born && origin.collection == index_) result.allocated += amount;
      const auto group = [&]() -> Outcomes& {
        return groups[{then_.class_id(object), is_born ? ages[raw(origin.collection)] : unknown_age}];
      };
      const ObjectIndex now = later_[object];
      if (now == no_object) group().freed += amount;
      if (now != no_object && lives_.moved()[now]) group().copied += amount;
      if (now != no_object && lives_.milestones()[now].promoted == index_) group().promoted += amount;
    }
    for (const auto& [key, outcomes] : groups) result.groups.push_back({outcomes, key.first, key.second});
    for (ObjectIndex object = 0; object < now_.size(); ++object) {
      const SpaceKind space = lives_.spaces()[object];
      if (!is_live(lives_.reach()[object]) && space != SpaceKind::eden && space != SpaceKind::archive)
        result.floating += {1, now_.bytes(object)};
    }
  }

  void check_safety(Safety& safety) {
    for (ObjectIndex object = 0; object < now_.size(); ++object) {
      if (!is_unidentified(object)) continue;
      unidentified_shapes_.emplace(now_.class_id(object), now_.length(object));
      if (lives_.reach()[object] != Reach::none) safety.unproven += now_.slots(object).size();
    }
    check_roots(safety);
    for (ObjectIndex holder = 0; holder < then_.size(); ++holder) {
      if (is_gone(holder) || lives_.reach()[later_[holder]] == Reach::none) continue;
      const ClassInfo& type = then_.class_of(holder);
      const std::size_t slots =
          type.shape == Shape::stack_chunk ? type.fields.size() : then_.slots(holder).size();
      safety.checked += slots;
      for (std::uint32_t slot = 0; slot < slots; ++slot)
        check_edge({holder, then_.slots(holder)[slot], slot}, now_.slots(later_[holder])[slot], safety);
      graph_.for_each_edge(holder, [&](const Edge& edge) {
        if (edge.slot >= vm_slot && is_gone(edge.target)) check_edge(edge, no_object, safety);
      });
    }
  }

 private:
  ObjectIndex later(ObjectIndex object) const { return object == no_object ? no_object : later_[object]; }
  bool is_unidentified(ObjectIndex now) const { return now != no_object && earlier_[now] == no_object; }
  bool is_gone(ObjectIndex object) const { return object != no_object && later_[object] == no_object; }
  bool is_unproven(ObjectIndex then, ObjectIndex now) const {
    return is_unidentified(now) ||
           (is_gone(then) && unidentified_shapes_.contains({then_.class_id(then), then_.length(then)}));
  }
  bool is_reference(ObjectIndex object) const {
    return then_.class_of(object).referent_strength != Strength::strong;
  }

  void report(ObjectIndex holder, ObjectIndex target, Safety& safety) const {
    const auto id = [&](ObjectIndex object) {
      return object == no_object ? ObjectId::none : then_.id(object);
    };
    const bool is_freed = is_gone(target) && reach_[target] == Reach::strong;
    if (safety.violations++ >= Safety::most_examples) return;
    safety.examples.push_back(
        {.kind = is_freed ? ViolationKind::freed_reachable : ViolationKind::changed_reference,
         .collection = index_,
         .holder = id(holder),
         .target = id(target)});
  }

  void check_roots(Safety& safety) const {
    std::map<Address, ObjectIndex> targets;
    for (const Root& root : lives_.graph().roots()) {
      if (root.certain && root.slot != Address::null) targets.emplace(root.slot, root.object);
    }
    for (const Root& root : graph_.roots()) {
      if (!root.certain) continue;
      const ObjectIndex now = targets.contains(root.slot) ? targets[root.slot] : later(root.object);
      ++(is_unproven(root.object, now) ? safety.unproven : safety.checked);
      const bool may_change = root.kind == RootKind::vm_global && is_reference(root.object);
      if (!is_unproven(root.object, now) &&
          (is_gone(root.object) || (now != later(root.object) && !may_change)))
        report(no_object, root.object, safety);
    }
  }

  bool is_allowed(const Edge& edge, ObjectIndex now) const {
    if (now == later(edge.target) && !is_gone(edge.target)) return true;
    const FieldInfo* field = edge.slot < vm_slot ? then_.field(edge.source, edge.slot) : nullptr;
    if (field == nullptr || field->role == FieldRole::discovered) return field != nullptr;
    if (field->role == FieldRole::referent && now == no_object)
      return is_gone(edge.target) ||
             std::max(reach_[edge.target], lives_.reach()[later(edge.target)]) != Reach::strong;
    return field->name == "next" && is_reference(edge.source) && edge.target == no_object &&
           now == later(edge.source);
  }

  void check_edge(const Edge& edge, ObjectIndex now, Safety& safety) const {
    if (is_allowed(edge, now)) return;
    if (is_unproven(edge.target, now)) {
      --safety.checked;
      ++safety.unproven;
    } else if (now != no_object || reach_[edge.source] == Reach::strong) {
      report(edge.source, edge.target, safety);
    }
  }

  const Snapshot& then_;
  const HeapGraph graph_;
  const std::vector<Reach> reach_;
  const Lives& lives_;
  const Snapshot& now_;
  GcIndex index_;
  Column<ObjectIndex> earlier_;
  Column<ObjectIndex> later_;
  std::set<std::pair<ClassId, std::uint32_t>> unidentified_shapes_;
};

}  // namespace

Audit plain_audit(const Recording& recording) {
  Audit audit;
  Replay replay(recording);
  Lives lives(replay, [](const Life&) {});
  for (const CollectionInfo& info : recording.collections()) {
    const auto index = static_cast<GcIndex>(audit.collections.size());
    replay.seek(before(index));
    const Snapshot opening = replay.snapshot();
    lives.step(index);
    CollectionAudit& result = audit.collections.emplace_back();
    result.index = index;
    explain_survivors(lives, info.kind, result);
    PlainCollection collection(opening, lives, index);
    collection.count_outcomes(recording.collections(), result);
    if (!info.is_observation()) collection.check_safety(audit.safety);
  }
  return audit;
}

}  // namespace heapreel::test
