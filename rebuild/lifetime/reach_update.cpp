// Tells a HoldSolver which references have gone and come since the previous collection. Those that have gone
// are looked up where their targets lay then. A moved object takes its counts along.
#include "rebuild/lifetime/hold_solver.h"
#include "rebuild/replay/moves.h"

namespace heapreel {
namespace {

class HoldUpdate {
 public:
  HoldUpdate(const CollectionView& view, const BlockGraph& earlier, ReachState& state,
             std::uint32_t new_objects)
      : view_(view), earlier_(earlier), state_(state), solver_(view, state, new_objects) {}

  bool run(std::size_t most_suspects) {
    const RootChanges roots = compare_roots();
    remove_references(roots.gone);
    if (!are_kept_references_unchanged()) return false;
    carry_counts();
    add_references(roots.come);
    return solver_.solve(most_suspects);
  }

  std::vector<HoldChange> take_changes() { return solver_.take_changes(); }

 private:
  using Roots = std::vector<const RootEvent*>;
  struct RootChanges {
    Roots gone;
    Roots come;
  };

  Position target_of(const RootEvent& root) const { return view_.source().scale().position(root.target); }

  bool is_kept(Position position) const {
    const Block* block = view_.heap().block_at(position);
    return block != nullptr && !view_.is_new(*block);
  }

  /// The object at `position` after the previous collection.
  ReachRef find_earlier(Position position) const {
    if (view_.dropped().block_at(position) == nullptr)
      return is_kept(position) ? solver_.find(position) : ReachRef{};
    ReachBlock& block = state_.blocks.dropped()[view_.dropped().index_from(position)];
    return block.block == nullptr ? ReachRef{} : ReachRef{&block, block.block->find_object(position)};
  }

  /// The roots of one kind mostly keep their order, so each is compared with the one that had its place.
  RootChanges compare_roots() const {
    std::array<Roots, raw(RootKind::vm_weak) + 1> earlier;
    for (const RootEvent& root : earlier_.roots()) earlier.at(raw(root.kind)).push_back(&root);
    std::array<std::size_t, earlier.size()> next{};
    RootChanges changes;
    for (const RootEvent& root : state_.graph.roots()) {
      const Roots& alike = earlier.at(raw(root.kind));
      std::size_t& place = next.at(raw(root.kind));
      const RootEvent* was = place < alike.size() ? alike[place++] : nullptr;
      if (was != nullptr && was->target == root.target && is_kept(target_of(root))) continue;
      if (was != nullptr) changes.gone.push_back(was);
      changes.come.push_back(&root);
    }
    for (std::size_t kind = 0; kind < earlier.size(); ++kind)
      changes.gone.insert(changes.gone.end(), earlier[kind].begin() + next[kind], earlier[kind].end());
    return changes;
  }

  void remove_slot(ReachRef holder, const BlockEdge& edge) {
    if (edge.target == null_position) return;
    if (const ReachRef target = find_earlier(edge.target)) {
      --target.block->incoming;
      solver_.remove(holder.offer(edge.strength), target);
    } else if (--state_.dangling[edge.target] == 0) {
      state_.dangling.erase(edge.target);
    }
  }

  void add_slot(ReachRef holder, const BlockEdge& edge) {
    if (edge.target == null_position) return;
    if (const ReachRef target = solver_.find(edge.target)) {
      ++target.block->incoming;
      solver_.add(holder, holder.offer(edge.strength), target);
    } else {
      ++state_.dangling[edge.target];
    }
  }

  /// Calls `visit(holder, slot)` for the changed slots of the blocks that were there, and still are.
  template <typename Visit>
  void for_each_kept_slot(const Visit& visit) const {
    for (const ChangedSlot& slot : view_.changed_slots()) {
      const Block& block = *slot.holder.block;
      if (view_.is_new(block) || view_.heap().block_at(block.first) != &block) continue;
      visit(ReachRef{&state_.blocks[view_.heap().index_from(block.first)], slot.holder.entry}, slot);
    }
  }

  void remove_block(ReachBlock& dropped) {
    const Block& block = *dropped.block;
    PositionColumn slots = block.slots;
    for (const ChangedSlot& slot : view_.changed_slots(block)) slots.set(slot.index(), slot.previous);
    for (ReachRef holder{&dropped, 0}; holder.entry < block.size(); ++holder.entry) {
      if (!block.is_object(holder.entry)) continue;
      const ClassId type = block.type(holder.entry);
      --state_.instances[raw(type)];
      earlier_.for_each_slot_edge(holder.place(), slots,
                                  [&](const BlockEdge& edge) { remove_slot(holder, edge); });
      if (earlier_.class_edge(type) != null_position)
        solver_.remove(holder.offer(Strength::strong), find_earlier(earlier_.class_edge(type)));
    }
  }

  void add_block(ReachBlock& added) {
    const Block& block = *added.block;
    for (ReachRef holder{&added, 0}; holder.entry < block.size(); ++holder.entry) {
      if (!block.is_object(holder.entry)) continue;
      const ClassId type = block.type(holder.entry);
      ++state_.instances[raw(type)];
      state_.graph.for_each_slot_edge(holder.place(), block.slots,
                                      [&](const BlockEdge& edge) { add_slot(holder, edge); });
      if (state_.graph.class_edge(type) != null_position)
        solver_.add(holder, holder.offer(Strength::strong), solver_.find(state_.graph.class_edge(type)));
    }
  }

  void remove_references(const Roots& roots) {
    for (const RootEvent* root : roots)
      solver_.remove({hold_through(root->kind)}, find_earlier(target_of(*root)));
    for (const auto& [source, edge] : earlier_.hidden_edges())
      solver_.remove(find_earlier(source).offer(edge.strength), find_earlier(edge.target));
    for_each_kept_slot([&](ReachRef holder, const ChangedSlot& slot) {
      remove_slot(holder, earlier_.slot_edge(slot.holder.type(), slot.slot, slot.previous));
    });
    for (ReachBlock& dropped : state_.blocks.dropped()) {
      if (dropped.block != nullptr) remove_block(dropped);
    }
  }

  void add_references(const Roots& roots) {
    for (const RootEvent* root : roots)
      solver_.add({}, {hold_through(root->kind)}, solver_.find(target_of(*root)));
    for (const auto& [source, edge] : state_.graph.hidden_edges()) {
      const ReachRef holder = solver_.find(source);
      solver_.add(holder, holder.offer(edge.strength), solver_.find(edge.target));
    }
    for_each_kept_slot([&](ReachRef holder, const ChangedSlot& slot) {
      const Position target = slot.holder.block->slots[slot.index()];
      add_slot(holder, state_.graph.slot_edge(slot.holder.type(), slot.slot, target));
    });
    for (ReachBlock* block : new_blocks_) add_block(*block);
    for (ReachBlock* block : new_blocks_) {
      for (Entry entry = 0; entry < block->block->size(); ++entry) solver_.check_support({block, entry});
    }
  }

  /// A reference that nobody overwrote can still change its meaning: its target may be gone, or another
  /// object may have come to lie there. There are no reverse edges to find it by.
  bool are_kept_references_unchanged() const {
    if (std::ranges::any_of(state_.blocks.dropped(),
                            [](const ReachBlock& block) { return block.incoming > 0; }))
      return false;
    for (const auto& [position, slots] : state_.dangling) {
      for (const BlockList* list : {&view_.heap(), &view_.dropped()}) {
        const Block* block = list->block_at(position);
        if (block != nullptr && view_.is_new(*block)) return false;
      }
    }
    for (std::uint32_t type = 0; type < state_.instances.size(); ++type) {
      const Position was = earlier_.class_edge(ClassId{type}), is = state_.graph.class_edge(ClassId{type});
      if (state_.instances[type] == 0 || (was == null_position && is == null_position)) continue;
      const ReachRef earlier = find_earlier(was);
      if ((earlier ? earlier.block->block->id(earlier.entry) : ObjectId::none) != view_.heap().id_at(is))
        return false;
    }
    return true;
  }

  void carry_counts() {
    for (std::size_t index = 0; index < state_.blocks.size(); ++index) {
      if (!view_.is_new(view_.heap()[index])) continue;
      state_.blocks[index].block = &view_.heap()[index];
      new_blocks_.push_back(&state_.blocks[index]);
    }
    for_each_in_parallel(new_blocks_.size(), [&](std::size_t index) {
      ReachBlock& to = *new_blocks_[index];
      to.holds.assign(to.block->size(), Hold::none);
      to.counts.resize(to.block->size());
      if (!view_.is_added(*to.block)) return;
      for_each_move(*to.block, view_.dropped(), [&](Position source, Place was, Place is) {
        const ReachBlock& from = state_.blocks.dropped()[view_.dropped().index_from(source)];
        if (from.block == nullptr) return;
        to.holds[is.entry] = from.holds[was.entry];
        to.counts[is.entry] = from.counts[was.entry];
      });
    });
  }

  const CollectionView& view_;
  const BlockGraph& earlier_;
  ReachState& state_;
  HoldSolver solver_;
  std::vector<ReachBlock*> new_blocks_;
};

}  // namespace

bool update_holds(const CollectionView& view, const BlockGraph& earlier, std::size_t most_suspects,
                  ReachState& state, std::vector<HoldChange>& changes) {
  std::uint64_t new_objects = 0;
  for (const auto& block : view.heap()) new_objects += view.is_new(*block) ? block->size() : 0;
  // A whole search hands out ranks from the start again.
  if (new_objects + 1 >= state.first_order || state.deepest + 4 * view.heap().entries() >= last_order)
    return false;
  HoldUpdate update(view, earlier, state, new_objects);
  if (!update.run(most_suspects)) return false;
  changes = update.take_changes();
  const auto number = [](const HoldChange& change) { return change.object.number(); };
  std::ranges::stable_sort(changes, {}, number);
  changes.erase(
      std::unique(changes.begin(), changes.end(),
                  [&](const auto& left, const auto& right) { return number(left) == number(right); }),
      changes.end());
  std::erase_if(changes, [&](const HoldChange& change) {
    const std::size_t index = view.heap().index_from(change.object.block->first);
    return state.blocks[index].holds[change.object.entry] == change.previous;
  });
  return true;
}

}  // namespace heapreel
