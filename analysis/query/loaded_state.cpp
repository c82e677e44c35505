#include "analysis/query/loaded_state.h"

namespace heapreel {

const HeapGraph& LoadedState::graph() {
  if (!graph_) graph_.emplace(*snapshot_);
  return *graph_;
}

const std::vector<Reach>& LoadedState::reach() {
  if (!reach_) reach_ = reachability(graph());
  return *reach_;
}

const Dominators& LoadedState::dominators() {
  if (!dominators_) dominators_.emplace(graph());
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
