#include "rebuild/hprof/marking.h"

#include <map>

namespace heapreel::hprof {
namespace {

/// `Reference.discovered` is the collector's own list, and is no firmer than the weakest reference.
Strength strength_of(const ClassInfo& type, std::size_t slot) {
  const FieldRole role = slot < type.fields.size() ? type.fields[slot].role : FieldRole::plain;
  if (role == FieldRole::referent) return type.referent_strength;
  return role == FieldRole::discovered ? Strength::phantom : Strength::strong;
}

}  // namespace

std::vector<bool> mark(const Snapshot& heap, Strength weakest, bool only_certain_roots) {
  std::vector<bool> marked(heap.size());
  std::vector<ObjectIndex> pending;
  const auto reach = [&](ObjectIndex object) {
    if (object == no_object || marked[object]) return;
    marked[object] = true;
    pending.push_back(object);
  };
  std::multimap<ObjectIndex, ObjectIndex> held_outside_heap;
  for (const Root& root : heap.roots()) {
    if (is_weak(root.kind) || (only_certain_roots && !root.certain)) continue;
    if (root.holder == no_object) {
      reach(root.object);
    } else {
      held_outside_heap.emplace(root.holder, root.object);
    }
  }
  while (!pending.empty()) {
    const ObjectIndex object = pending.back();
    pending.pop_back();
    const std::span<const ObjectIndex> slots = heap.slots(object);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      if (strength_of(heap.class_of(object), slot) <= weakest) reach(slots[slot]);
    }
    reach(heap.data().class_objects[raw(heap.class_id(object))]);
    for (auto [entry, end] = held_outside_heap.equal_range(object); entry != end; ++entry)
      reach(entry->second);
  }
  return marked;
}

}  // namespace heapreel::hprof
