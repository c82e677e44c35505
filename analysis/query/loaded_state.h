// One state of the heap, with the results that are computed from the whole of it. Each result is computed on
// first use and then kept. One thread at a time may ask for them; any number may read what it gets.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/cache/digest.h"
#include "analysis/graph/dominators.h"
#include "analysis/graph/holders.h"
#include "analysis/graph/owners.h"
#include "analysis/graph/reachability.h"
#include "analysis/graph/what_if.h"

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
  const Dominators& dominators(const Progress& progress = {});

  // These are kept for one Structures at a time: asking with another ends the earlier references.
  /// Each object's holder, and through `tree()` its best path from a root.
  Holders& holders(const std::shared_ptr<const Structures>& structures, const Progress& progress = {});
  const OwnerIndex& owner_index(const std::shared_ptr<const Structures>& structures);
  /// Null unless `owner_index` has made it.
  const OwnerIndex* kept_owner_index(const Structures& structures) const {
    return owner_index_ && structures_.get() == &structures ? &*owner_index_ : nullptr;
  }
  /// For `what_if` to fill.
  FreedByField& freed_by_field(const std::shared_ptr<const Structures>& structures);

  /// Frees all but the snapshot and the graph. References to the other results end here.
  void drop_results();

 private:
  void keep_for(const std::shared_ptr<const Structures>& structures);

  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<DiskCache> cache_;
  std::optional<Digest> key_;
  std::optional<HeapGraph> graph_;
  std::optional<std::vector<Reach>> reach_;
  std::shared_ptr<const Dominators> dominators_;
  std::shared_ptr<const Structures> structures_;
  std::optional<OwnerTree> owner_tree_;
  std::optional<Holders> holders_;
  std::optional<OwnerIndex> owner_index_;
  FreedByField freed_by_field_;
};

}  // namespace heapreel
