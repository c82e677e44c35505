// The dominator tree of what the roots hold strongly, and what each object retains.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "analysis/graph/heap_graph.h"
#include "rebuild/heap/progress.h"

namespace heapreel {

/// What the tree is made of, so that it can be stored. Objects are numbered from 1, depth first.
struct DominatorColumns {
  Column<std::uint32_t> numbers;  ///< By object. The other columns are by number.
  Column<ObjectIndex> objects;
  Column<std::uint32_t> dominators;
  Column<std::uint32_t> counts;
  Column<std::uint64_t> bytes;
};

/// Lengauer and Tarjan's algorithm without recursion: O(edges * log objects) time, 32 bytes an object, and 16
/// for each edge that is not the first to its target. Immutable.
class Dominators {
 public:
  explicit Dominators(const HeapGraph& graph) : Dominators(graph, {}) {}
  Dominators(const HeapGraph& graph, const Progress& progress);
  explicit Dominators(DominatorColumns columns) : columns_(std::move(columns)) {}
  const DominatorColumns& columns() const { return columns_; }

  bool reaches(ObjectIndex object) const { return columns_.numbers[object] != top; }
  /// The nearest object that all paths to this one pass through; `no_object` if there is none or no path.
  ObjectIndex immediate(ObjectIndex object) const {
    return columns_.objects[columns_.dominators[columns_.numbers[object]]];
  }
  /// The object and all that only it keeps alive; nothing if it is not strongly held.
  Amount retained(ObjectIndex object) const {
    return reaches(object) ? retained_at(columns_.numbers[object]) : Amount{};
  }
  /// All that is strongly held.
  Amount total() const { return retained_at(top); }

  /// Up to `count` objects, in descending order of retained bytes. With `under`, which may be `no_object`,
  /// only those that have it as their immediate dominator. Linear, as is `count_under`.
  std::vector<ObjectIndex> largest(std::size_t count, std::optional<ObjectIndex> under = {}) const;
  std::size_t count_under(ObjectIndex object) const;

 private:
  /// The number of the vertex that stands for all roots.
  static constexpr std::uint32_t top = 0;
  class Solver;

  Amount retained_at(std::uint32_t number) const { return {columns_.counts[number], columns_.bytes[number]}; }
  bool is_under(std::uint32_t number, ObjectIndex object) const {
    return columns_.objects[columns_.dominators[number]] == object;
  }

  DominatorColumns columns_;
};

}  // namespace heapreel
