// What keeps what alive: a snapshot's references with their strengths, and the ties that no field shows.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "rebuild/heap/snapshot.h"

namespace heapreel {

/// The `slot` of the edge from an object to its class, and from a class to its superclass.
inline constexpr std::uint32_t class_slot = std::numeric_limits<std::uint32_t>::max();
/// The `slot` of an edge that the VM keeps outside the heap, such as from a loader to its classes.
inline constexpr std::uint32_t vm_slot = class_slot - 1;

struct Edge {
  ObjectIndex source = no_object;
  ObjectIndex target = no_object;
  std::uint32_t slot = 0;
  Strength strength = Strength::strong;

  friend bool operator==(const Edge&, const Edge&) = default;
};

/// A view of a snapshot, which must outlive it. Making one costs the classes and roots, not the objects.
/// Any number of threads may read it.
///
/// `Reference.discovered` is the collector's own list and is no edge. The JDK's own loaders are never
/// unloaded, so what they hold counts as a root, and edges to a class that is a root are left out.
class HeapGraph {
 public:
  explicit HeapGraph(const Snapshot& snapshot);

  const Snapshot& snapshot() const { return *snapshot_; }
  ObjectIndex size() const { return snapshot_->size(); }
  /// The roots that keep an object alive, possible ones included. None has a `holder`.
  std::span<const Root> roots() const { return roots_; }

  template <typename Visit>
  void for_each_edge(ObjectIndex source, Visit&& visit) const {
    const ClassEdges& type = classes_[raw(snapshot_->class_id(source))];
    const std::span<const ObjectIndex> slots = snapshot_->slots(source);
    for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] == no_object || slot == type.discovered_slot) continue;
      visit(Edge{source, slots[slot], slot, slot == type.referent_slot ? type.strength : Strength::strong});
    }
    if (type.class_object != no_object) visit(Edge{source, type.class_object, class_slot});
    if (!type.has_hidden_edges) return;
    for (const Edge& edge : hidden_edges(source)) visit(edge);
  }

  /// The edges of each of `sources` in turn. In a large heap each source misses the cache, and here the
  /// misses overlap.
  template <typename Visit>
  void for_each_edge_of(std::span<const ObjectIndex> sources, Visit&& visit) const {
    constexpr std::size_t ahead = 8;
    const SnapshotData& data = snapshot_->data();
    for (std::size_t index = 0; index < sources.size(); ++index) {
      if (index + 2 * ahead < sources.size()) {
        __builtin_prefetch(&data.classes[sources[index + 2 * ahead]]);
        __builtin_prefetch(&data.first_slot[sources[index + 2 * ahead]]);
        __builtin_prefetch(data.slots.data() + data.first_slot[sources[index + ahead]]);
      }
      for_each_edge(sources[index], visit);
    }
  }

  template <typename Visit>
  void for_each_strong_target(ObjectIndex source, Visit&& visit) const {
    for_each_edge(source, [&](const Edge& edge) {
      if (edge.strength == Strength::strong) visit(edge.target);
    });
  }

 private:
  struct ClassEdges {
    std::uint32_t referent_slot = class_slot;
    std::uint32_t discovered_slot = class_slot;
    ObjectIndex class_object = no_object;
    Strength strength = Strength::strong;
    bool has_hidden_edges = false;
  };

  void sort_roots();
  void describe_classes();
  std::span<const Edge> hidden_edges(ObjectIndex source) const;

  const Snapshot* snapshot_;
  std::vector<ClassEdges> classes_;
  std::vector<Root> roots_;
  std::vector<Edge> hidden_edges_;  ///< In ascending order of source.
};

}  // namespace heapreel
