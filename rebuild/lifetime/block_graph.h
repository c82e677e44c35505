// What keeps what alive in one state of a replay. It has the same roots and edges as the HeapGraph of that
// state's snapshot, without the snapshot. Making one costs the classes and roots. Any number of threads may
// read it.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "rebuild/replay/event_source.h"

namespace heapreel {

/// There may be no object at `target`: a dead object's slots can dangle.
struct BlockEdge {
  /// The `slot` of the edge from an object to its class, and from a class to its superclass.
  static constexpr std::uint32_t to_class = std::numeric_limits<std::uint32_t>::max();
  /// The `slot` of an edge that the VM keeps outside the heap, such as from a loader to its classes.
  static constexpr std::uint32_t in_vm = to_class - 1;

  Position target = null_position;
  std::uint32_t slot = 0;
  Strength strength = Strength::strong;
};

/// An edge that no slot shows, apart from that of an object to its class.
struct HiddenEdge {
  Position source = null_position;
  BlockEdge edge;
};

class BlockGraph {
 public:
  BlockGraph() = default;
  /// `object_at` finds the objects of that state.
  BlockGraph(const EventSource& source, State state, const std::function<Place(Position)>& object_at);

  /// The weak and the possible ones included. None depends on its `holder`.
  std::span<const RootEvent> roots() const { return roots_; }
  /// In ascending order of source.
  std::span<const HiddenEdge> hidden_edges() const { return hidden_edges_; }
  /// The target of the edge that each object of this class has. Null if the class cannot be unloaded.
  Position class_edge(ClassId type) const { return classes_[raw(type)].class_object; }
  /// The class that the `java.lang.Class` at `position` stands for, or `none`. Linear in the classes.
  ClassId class_stood_for(Address object) const;

  /// Its target is null if the slot is no edge.
  BlockEdge slot_edge(ClassId type, std::uint32_t slot, Position target) const {
    const ClassEdges& edges = classes_[raw(type)];
    return {slot == edges.discovered_slot ? null_position : target, slot,
            slot == edges.referent_slot ? edges.strength : Strength::strong};
  }

  /// `slots` are those of the object's block, now or at another time.
  template <typename Visit>
  void for_each_slot_edge(Place object, const PositionColumn& slots, const Visit& visit) const {
    const ClassId type = object.type();
    const std::uint32_t first = object.block->first_slot(object.entry);
    for (std::uint32_t slot = 0, count = object.block->slot_count(object.entry); slot < count; ++slot) {
      const BlockEdge edge = slot_edge(type, slot, slots[first + slot]);
      if (edge.target != null_position) visit(edge);
    }
  }

  template <typename Visit>
  void for_each_edge(Place object, const Visit& visit) const {
    for_each_slot_edge(object, object.block->slots, visit);
    for_each_other_edge(object.type(), object.position(), visit);
  }

  /// Those that are not in slots.
  template <typename Visit>
  void for_each_other_edge(ClassId type, Position object, const Visit& visit) const {
    const ClassEdges& edges = classes_[raw(type)];
    if (edges.class_object != null_position) visit(BlockEdge{edges.class_object, BlockEdge::to_class});
    if (!edges.has_hidden_edges) return;
    for (const HiddenEdge& hidden : hidden_edges_of(object)) visit(hidden.edge);
  }

 private:
  struct ClassEdges {
    Position class_object = null_position;
    std::uint32_t referent_slot = ClassFacts::no_slot;
    std::uint32_t discovered_slot = ClassFacts::no_slot;
    Strength strength = Strength::strong;
    bool has_hidden_edges = false;
  };

  void sort_roots(const EventSource& source, const std::function<Place(Position)>& object_at);
  void describe_classes(const EventSource& source, const std::function<Place(Position)>& object_at);
  std::span<const HiddenEdge> hidden_edges_of(Position source) const;

  std::vector<RootEvent> roots_;
  std::vector<Address> class_objects_;
  std::vector<ClassEdges> classes_;
  std::vector<HiddenEdge> hidden_edges_;
};

}  // namespace heapreel
