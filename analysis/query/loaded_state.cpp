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

const Dominators& LoadedState::dominators() {
  if (!dominators_ && key_) {
    if (auto columns = cache_->load<DominatorColumns>(key_of_result(*key_, "dominators")))
      dominators_ = std::make_shared<const Dominators>(std::move(*columns));
  }
  if (dominators_) return *dominators_;
  dominators_ = std::make_shared<const Dominators>(graph());
  if (key_) cache_->store(key_of_result(*key_, "dominators"), dominators_->columns(), dominators_);
  return *dominators_;
}

Holders& LoadedState::holders(const std::shared_ptr<const Structures>& structures) {
  if (!holders_ || structures != structures_) {
    holders_.reset();
    structures_ = structures;
    holders_.emplace(owner_tree_.emplace(graph(), *structures_));
  }
  return *holders_;
}

void LoadedState::drop_results() {
  holders_.reset();
  owner_tree_.reset();
  dominators_.reset();
  reach_.reset();
}

}  // namespace heapreel
