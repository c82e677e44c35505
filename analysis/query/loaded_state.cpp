#include "analysis/query/loaded_state.h"

#include "analysis/cache/content_keys.h"
#include "analysis/cache/disk_cache.h"
#include "analysis/cache/stored_types.h"

namespace heapreel {

const HeapGraph& LoadedState::graph() {
  if (!graph_) graph_.emplace(*snapshot_);
  return *graph_;
}

const std::vector<Reach>& LoadedState::reach() {
  if (!reach_ && key_) reach_ = cache_->load<std::vector<Reach>>(key_of_result(*key_, "reach"));
  if (reach_) return *reach_;
  reach_ = reachability(graph());
  if (key_) cache_->store(key_of_result(*key_, "reach"), *reach_);
  return *reach_;
}

const Dominators& LoadedState::dominators(const Progress& progress) {
  if (!dominators_ && key_) {
    if (auto columns = cache_->load<DominatorColumns>(key_of_result(*key_, "dominators")))
      dominators_ = std::make_shared<const Dominators>(std::move(*columns));
  }
  if (dominators_) return *dominators_;
  dominators_ = std::make_shared<const Dominators>(graph(), progress);
  if (key_) cache_->store(key_of_result(*key_, "dominators"), dominators_->columns(), dominators_);
  return *dominators_;
}

void LoadedState::keep_for(const std::shared_ptr<const Structures>& structures) {
  if (structures == structures_) return;
  freed_by_field_.clear();
  owner_index_.reset();
  holders_.reset();
  owner_tree_.reset();
  structures_ = structures;
}

Holders& LoadedState::holders(const std::shared_ptr<const Structures>& structures, const Progress& progress) {
  keep_for(structures);
  if (!holders_)
    holders_.emplace(owner_tree_.emplace(graph(), *structures_, OwnerTreeOptions{.progress = progress}));
  return *holders_;
}

const OwnerIndex& LoadedState::owner_index(const std::shared_ptr<const Structures>& structures) {
  const OwnerTree& tree = holders(structures).tree();
  if (!owner_index_) owner_index_.emplace(tree);
  return *owner_index_;
}

FreedByField& LoadedState::freed_by_field(const std::shared_ptr<const Structures>& structures) {
  keep_for(structures);
  return freed_by_field_;
}

void LoadedState::drop_results() {
  keep_for(nullptr);
  dominators_.reset();
  reach_.reset();
}

}  // namespace heapreel
