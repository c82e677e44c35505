// One heap, summed by the chain of holders that leads to each object, as a profiler sums time by the chain of
// calls. All the `attributes` of all the sessions in `Manager.sessions` are one node, below that field's.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/leaks/entries.h"

namespace heapreel {

using NodeId = std::uint32_t;
inline constexpr NodeId no_node = std::numeric_limits<NodeId>::max();
using UseId = std::uint32_t;
inline constexpr UseId no_use = std::numeric_limits<UseId>::max();

/// With fewer objects than this, a holder is no multitude: what hangs below it answers for itself.
inline constexpr double several = 5;

/// How many objects share some bytes, counted so that a few that have nearly all of them count as a few. This
/// is the inverse of Simpson's index: sizes of 1, 1, 1 give 3, and sizes of 98, 1, 1 give 1.04.
struct Spread {
  double sum = 0;
  double sum_of_squares = 0;

  void add(double bytes) {
    sum += bytes;
    sum_of_squares += bytes * bytes;
  }
  double count() const { return sum == 0 ? 0 : sum * sum / sum_of_squares; }
};

struct HolderSize {
  Amount own;  ///< Without what has other holders.
  std::uint64_t heads = 0;
  std::uint64_t elements = 0;

  HolderSize& operator+=(const HolderSize& other);
};

struct HolderNode {
  HolderId holder = HolderId::none;
  NodeId parent = no_node;  ///< It is lower than the node's own id. A local variable's is its thread's.
  UseId use = no_use;
  bool is_in_class =
      false;  ///< A static field itself, and not the thread-local values that one is the key of.
  HolderSize size;
  Spread heads;
  Spread elements;
};

/// The nodes that a developer would call one thing: a field of the program wherever it is; a field of the
/// platform or of a library below one field of the program; the threads that are named alike.
struct HolderUse {
  HolderId holder = HolderId::none;
  std::string context;  ///< That field of the program, or the pattern of the threads' names.
  HolderSize size;
};

/// Only what is strongly held. Linear in the heap, at 9 bytes an object. The holders must outlive it.
class HolderTree {
 public:
  explicit HolderTree(Holders& holders);

  Holders& holders() const { return holders_; }
  const OwnerTree& tree() const { return holders_.tree(); }
  std::span<const HolderNode> nodes() const { return nodes_; }
  std::span<const HolderUse> uses() const { return uses_; }
  bool is_threads(HolderId holder) const { return holders_[holder].kind == Holder::Kind::threads; }
  Amount total() const { return total_; }

  /// `no_node` for an object that is not strongly held. The other two are for those that are.
  NodeId node_of(ObjectIndex object) const { return node_of_[object]; }
  /// Where a field leads back into itself, as in a tree, the inner heads count as elements.
  Part part(ObjectIndex object) const { return parts_[object]; }
  /// The bytes at and below the object, apart from what hangs there by chance: see `several`.
  float weight(ObjectIndex object) const { return weights_[object]; }
  /// Frees the weights.
  void drop_weights() { weights_ = {}; }

 private:
  void place_objects();
  NodeId child_of(NodeId parent, HolderId holder);
  NodeId node_of_root(const Root& root);
  void count();
  void weigh();
  void find_uses();

  Holders& holders_;
  std::vector<HolderNode> nodes_;
  std::vector<HolderUse> uses_;
  std::map<std::string, NodeId> thread_nodes_;  ///< By the pattern of their names.
  Amount total_;
  Column<NodeId> node_of_;
  Column<Part> parts_;
  Column<float> weights_;
};

}  // namespace heapreel
