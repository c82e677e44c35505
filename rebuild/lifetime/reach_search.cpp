// ReachTracker's search of the whole heap.
#include <tbb/concurrent_vector.h>
#include <tbb/enumerable_thread_specific.h>

#include "rebuild/lifetime/block_search.h"
#include "rebuild/lifetime/reach_state.h"

namespace heapreel {
namespace {

/// One search for each hold, firmest first. An object's depth in its search is its rank.
void find_holds(const CollectionView& view, ReachState& state) {
  std::array<tbb::concurrent_vector<Position>, raw(Hold::none)> starts;
  for (const RootEvent& root : state.graph.roots())
    starts[raw(hold_through(root.kind))].push_back(view.source().scale().position(root.target));
  for (const Hold hold : {Hold::strong, Hold::soft, Hold::weak}) {
    const auto claim = [&](std::size_t index, Entry entry, std::uint32_t depth) {
      ReachBlock& block = state.blocks[index];
      if (!claim_mark(block.holds[entry], Hold::none, hold)) return false;
      if (state.has_counts) block.counts[entry].rank = rank_of(depth);
      return true;
    };
    const auto follow = [&](const BlockEdge& edge) {
      const Hold needed = hold_through(edge.strength);
      if (needed > hold) starts[raw(needed)].push_back(edge.target);
      return needed <= hold;
    };
    BlockSearch(view.heap(), state.graph, claim, follow).run_from(starts[raw(hold)]);
  }
}

/// One thread's share of counting every reference.
class ReferenceCounter {
 public:
  ReferenceCounter(const CollectionView& view, ReachState& state)
      : heap_(view.heap()), state_(state), incoming_(heap_.size()), instances_(state.instances.size()) {}

  void count_block(const ReachBlock& holders) {
    for (Place holder{holders.block, 0}; holder.entry < holder.block->size(); ++holder.entry) {
      if (!holder.block->is_object(holder.entry)) continue;
      ++instances_[raw(holder.type())];
      const Rank rank = holders.counts[holder.entry].rank;
      deepest_ = std::max(deepest_, static_cast<std::uint32_t>(rank >> 32));
      state_.graph.for_each_edge(holder, [&](const BlockEdge& edge) {
        count(Offer::of(holders.holds[holder.entry], rank, edge.strength), edge.target,
              edge.slot < BlockEdge::in_vm);
      });
    }
  }

  void count(Offer offer, Position target, bool is_slot) {
    const std::size_t index = heap_.index_from(target);
    const Entry entry = index < heap_.size() ? heap_[index].find_object(target) : no_entry;
    if (entry == no_entry) {
      if (is_slot) dangling_.push_back(target);
      return;
    }
    incoming_[index] += is_slot ? 1 : 0;
    if (offer.hold == Hold::none) return;
    ReachBlock& block = state_.blocks[index];
    if (offer.hold != block.holds[entry]) return others_.push_back({&block, entry, offer.hold});
    ReachCounts& counts = block.counts[entry];
    std::atomic_ref(counts.references).fetch_add(1, std::memory_order_relaxed);
    // Two threads can lose a step of this count, which is allowed to be too low.
    const std::atomic_ref support(counts.support);
    const std::uint16_t known = support.load(std::memory_order_relaxed);
    if (offer.rank < counts.rank && known < ReachCounts::most_support)
      support.store(known + 1, std::memory_order_relaxed);
  }

  /// On one thread at a time.
  void hand_in() const {
    for (std::size_t index = 0; index < incoming_.size(); ++index)
      state_.blocks[index].incoming += incoming_[index];
    for (std::size_t type = 0; type < instances_.size(); ++type) state_.instances[type] += instances_[type];
    for (const Position target : dangling_) ++state_.dangling[target];
    for (const auto& [block, entry, hold] : others_) {
      ++state_.other_offers[block->block->id(entry)][raw(hold)];
      block->counts[entry].has_other_offers = true;
    }
    state_.deepest = std::max(state_.deepest, deepest_);
  }

 private:
  struct OtherOffer {
    ReachBlock* block;
    Entry entry;
    Hold hold;
  };

  const BlockList& heap_;
  ReachState& state_;
  std::vector<std::uint64_t> incoming_;
  std::vector<std::uint64_t> instances_;
  std::vector<Position> dangling_;
  std::vector<OtherOffer> others_;
  std::uint32_t deepest_ = 0;
};

void count_references(const CollectionView& view, ReachState& state) {
  state.instances.resize(view.source().classes().size());
  tbb::enumerable_thread_specific<ReferenceCounter> counters(std::cref(view), std::ref(state));
  for (const RootEvent& root : state.graph.roots())
    counters.local().count({hold_through(root.kind)}, view.source().scale().position(root.target), false);
  for_each_in_parallel(state.blocks.size(),
                       [&](std::size_t index) { counters.local().count_block(state.blocks[index]); });
  for (const ReferenceCounter& counter : counters) counter.hand_in();
}

}  // namespace

void search_whole_heap(const CollectionView& view, bool with_counts, ReachState& state) {
  state = {.graph = std::move(state.graph), .has_counts = with_counts};
  state.blocks.reset(view.heap());
  for_each_in_parallel(state.blocks.size(), [&](std::size_t index) {
    Block& block = view.heap()[index];
    state.blocks[index] = {&block, Column<Hold>(block.size(), Hold::none),
                           Column<ReachCounts>(with_counts ? block.size() : 0)};
  });
  find_holds(view, state);
  if (with_counts) count_references(view, state);
}

}  // namespace heapreel
