// Objects counted by class, by size and by their number of references.
#pragma once

#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "analysis/stats/stats.h"

namespace heapreel {

/// One entry for each ClassId, as in StatsOptions; empty selects all.
using ClassSelection = std::vector<std::uint8_t>;
inline bool is_selected(const ClassSelection& classes, ClassId type) {
  return classes.empty() || classes[raw(type)] != 0;
}

/// Has a bucket for 0, 1, 2 to 3, 4 to 7, and so on.
class Histogram {
 public:
  void add(std::uint64_t value, Amount amount) { amounts_[std::bit_width(value)] += amount; }
  void merge(const Histogram& other);
  std::vector<Bucket> buckets() const;

 private:
  std::array<Amount, 65> amounts_{};
};

struct ClassSizes {
  Amount amount;
  std::uint64_t smallest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t largest = 0;

  void merge(const ClassSizes& other) {
    amount += other.amount;
    smallest = std::min(smallest, other.smallest);
    largest = std::max(largest, other.largest);
  }
};

struct Population {
  explicit Population(std::size_t class_count = 0) : classes(class_count) {}

  std::vector<ClassSizes> classes;  ///< By ClassId.
  Histogram sizes;

  void add(ClassId type, std::uint64_t objects, std::uint64_t bytes_each) {
    const Amount amount{objects, objects * bytes_each};
    classes[raw(type)].merge({amount, bytes_each, bytes_each});
    sizes.add(bytes_each, amount);
  }
  void merge(const Population& other);
};

/// At `before:N`: the objects allocated since the previous collection.
Population count_allocated(const Rebuilder& rebuilder, const ClassSelection& classes = {});
/// At the first state, and the first after a gap: the objects whose birth was not recorded.
Population count_preexisting(const Rebuilder& rebuilder);

Degrees count_degrees(const Snapshot& heap, const ClassSelection& classes);
/// The same for the rebuilder's state, in 4 bytes an object and in parallel.
Degrees count_degrees(const Rebuilder& rebuilder, const ClassSelection& classes);

}  // namespace heapreel
