// One state of the heap, with the results that are computed from the whole of it. Each result is computed on
// first use and then kept. One thread at a time may ask for them; any number may read what it gets.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/cache/digest.h"
#include "analysis/graph/dominators.h"
#include "analysis/graph/holders.h"
#include "analysis/graph/reachability.h"

namespace heapreel {

class DiskCache;

class LoadedState {
 public:
  /// With a `key`, the reachability and the dominators are also kept in `cache`.
  explicit LoadedState(std::shared_ptr<const Snapshot> snapshot, std::shared_ptr<DiskCache> cache = {},
                       std::optional<Digest> key = {})
      : snapshot_(std::move(snapshot)), cache_(std::move(cache)), key_(key) {}
  LoadedState(const LoadedState&) = delete;
  LoadedState& operator=(const LoadedState&) = delete;

  const Snapshot& snapshot() const { return *snapshot_; }
  /// For an owner that needs the snapshot alone, and should not keep the results alive.
  const std::shared_ptr<const Snapshot>& shared_snapshot() const { return snapshot_; }

  const HeapGraph& graph();
  /// One entry an object.
  const std::vector<Reach>& reach();
  const Dominators& dominators();
  /// Each object's holder, and through `tree()` its best path from a root. They are kept for one Structures
  /// at a time: asking with another ends the earlier reference.
  Holders& holders(const std::shared_ptr<const Structures>& structures);

  /// Frees all but the snapshot and the graph. References to the other results end here.
  void drop_results();

 private:
  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<DiskCache> cache_;
  std::optional<Digest> key_;
  std::optional<HeapGraph> graph_;
  std::optional<std::vector<Reach>> reach_;
  std::shared_ptr<const Dominators> dominators_;
  std::shared_ptr<const Structures> structures_;
  std::optional<OwnerTree> owner_tree_;
  std::optional<Holders> holders_;
};

}  // namespace heapreel
