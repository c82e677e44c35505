#include "analysis/simulate/dead_holders.h"

#include <map>
#include <vector>

namespace heapreel {
namespace {

struct LongerFirst {
  bool operator()(Lifespan left, Lifespan right) const {
    return std::pair(left.length(), left.death) > std::pair(right.length(), right.death);
  }
};

/// The objects that one collection is the first to find dead, until a holder claims them.
class NewlyDead {
 public:
  explicit NewlyDead(const LifeTracker& lives) : heap_(lives.reach().view().heap()), marks_(heap_.size()) {
    const ReachTracker& reach = lives.reach();
    const auto consider = [&](std::size_t index, Place object) {
      if (lives.milestones(object).unreachable != reach.view().collection()) return;
      marks_[index].resize(object.block->size());
      marks_[index][object.entry] = true;
      is_empty_ = false;
    };
    for (const HoldChange& change : reach.changes())
      consider(heap_.index_from(change.object.block->first), change.object);
    for (std::size_t index = 0; index < heap_.size(); ++index) {
      if (lives.dead_in(index).objects == 0 || !reach.is_renewed(heap_[index])) continue;
      for (Place object{&heap_[index], 0}; object.entry < object.block->size(); ++object.entry) {
        if (object.block->is_object(object.entry)) consider(index, object);
      }
    }
  }

  bool is_empty() const { return is_empty_; }
  /// False unless there is an unclaimed one.
  Place find(Position position) const {
    const std::size_t index = heap_.index_from(position);
    if (index == heap_.size() || marks_[index].empty()) return {};
    const Place object{&heap_[index], heap_[index].find_object(position)};
    return object && marks_[index][object.entry] ? object : Place{};
  }
  Place claim(Position position) {
    const Place object = find(position);
    if (object) marks_[heap_.index_from(position)][object.entry] = false;
    return object;
  }

 private:
  const BlockList& heap_;
  std::vector<std::vector<bool>> marks_;
  bool is_empty_ = true;
};

}  // namespace

void DeadHolderFinder::observe(Replay& replay) {
  if (replay.state().side == Side::before) return;
  NewlyDead newly_dead(lives_);
  if (newly_dead.is_empty()) return;
  const ReachTracker& reach = lives_.reach();
  const BlockList& heap = reach.view().heap();
  const auto lifespan = [&](Place object) {
    return Lifespan{replay.origins().of(object.block->id(object.entry)).collection,
                    lives_.milestones(object).unreachable};
  };

  std::vector<std::vector<std::pair<Lifespan, Position>>> edges(heap.size());
  for_each_in_parallel(heap.size(), [&](std::size_t index) {
    if (lives_.dead_in(index).objects == 0) return;
    const std::span<const Hold> holds = reach.holds(heap[index]);
    for (Place holder{&heap[index], 0}; holder.entry < holds.size(); ++holder.entry) {
      if (is_live(holds[holder.entry]) || !holder.block->is_object(holder.entry)) continue;
      reach.graph().for_each_edge(holder, [&](const BlockEdge& edge) {
        if (!newly_dead.find(edge.target)) return;
        const auto known = holders_.find(holder.block->id(holder.entry));
        edges[index].emplace_back(known != holders_.end() ? known->second : lifespan(holder), edge.target);
      });
    }
  });
  std::map<Lifespan, std::vector<Position>, LongerFirst> held;
  for (const auto& some : edges) {
    for (const auto& [holder, target] : some) held[holder].push_back(target);
  }

  for (auto& [holder, waiting] : held) {
    for (std::vector<Position>& stack = waiting; !stack.empty();) {
      const Place object = newly_dead.claim(stack.back());
      stack.pop_back();
      if (!object) continue;
      if (holder.length() > lifespan(object).length()) holders_[object.block->id(object.entry)] = holder;
      reach.graph().for_each_edge(object, [&](const BlockEdge& edge) { stack.push_back(edge.target); });
    }
  }
}

Lifespan DeadHolderFinder::take(ObjectId id) {
  const auto found = holders_.find(id);
  if (found == holders_.end()) return {};
  const Lifespan holder = found->second;
  holders_.erase(found);
  return holder;
}

}  // namespace heapreel
