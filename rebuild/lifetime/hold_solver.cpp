#include "rebuild/lifetime/hold_solver.h"

#include <tuple>

namespace heapreel {

HoldSolver::HoldSolver(const CollectionView& view, ReachState& state, std::uint32_t new_objects)
    : view_(view), state_(state), order_limit_(state.first_order) {
  state.first_order -= new_objects + 1;
}

ReachRef HoldSolver::find(Position position) const {
  const std::size_t index = view_.heap().index_from(position);
  if (index == view_.heap().size()) return {};
  ReachBlock& block = state_.blocks[index];
  return {&block, block.block->find_object(position)};
}

void HoldSolver::remove(Offer offer, ReachRef target) {
  if (!target || offer.hold == Hold::none) return;
  if (offer.hold != target.hold()) return change_other_offers(target, offer.hold, -1);
  ReachCounts& counts = target.counts();
  --counts.references;
  if (offer.rank >= counts.rank || counts.support == 0 || --counts.support > 0) return;
  if (view_.heap().block_at(target.block->block->first) == target.block->block)
    unsupported_.push_back(target);
}

void HoldSolver::add(ReachRef holder, Offer offer, ReachRef target) {
  if (!target || offer.hold == Hold::none) return;
  count(offer, target);
  if (offer.hold < target.hold())
    gains_.push_back({holder, holder ? holder.hold() : Hold::strong, offer, target});
}

void HoldSolver::count(Offer offer, ReachRef target) {
  if (offer.hold != target.hold()) return change_other_offers(target, offer.hold, 1);
  ++target.counts().references;
  add_support(offer, target);
}

void HoldSolver::add_support(Offer offer, ReachRef target) {
  ReachCounts& counts = target.counts();
  if (offer.rank < counts.rank && counts.support < ReachCounts::most_support) ++counts.support;
}

void HoldSolver::change_other_offers(ReachRef object, Hold hold, std::int64_t difference) {
  if (difference == 0) return;
  const auto entry = state_.other_offers.try_emplace(object.block->block->id(object.entry)).first;
  entry.value()[raw(hold)] += difference;
  object.counts().has_other_offers = std::ranges::max(entry->second) > 0;
  if (!object.counts().has_other_offers) state_.other_offers.erase(entry->first);
}

std::uint32_t HoldSolver::other_offers(ReachRef object, Hold hold) const {
  if (hold == Hold::none || !object.counts().has_other_offers) return 0;
  const auto found = state_.other_offers.find(object.block->block->id(object.entry));
  return found == state_.other_offers.end() ? 0 : found->second[raw(hold)];
}

void HoldSolver::set_hold(ReachRef object, Hold hold) {
  if (!view_.is_new(*object.block->block)) changes_.push_back({object.place(), object.hold()});
  const std::uint32_t references = other_offers(object, hold);
  change_other_offers(object, object.hold(), std::exchange(object.counts().references, references));
  change_other_offers(object, hold, -std::int64_t{references});
  object.hold() = hold;
}

// New objects rank as low as they can, so that they support the older ones that they lead to. All that one
// older holder leads to share one depth, and rank below the older objects of that depth. So a list that grows
// at its head never makes its tail a suspect.
Rank HoldSolver::rank_after(Rank holder) {
  const auto order = static_cast<std::uint32_t>(holder);
  if (ranks_new_objects_ && order >= state_.first_order && order + std::uint64_t{1} < order_limit_)
    return holder + 1;
  const auto depth = static_cast<std::uint32_t>(holder >> 32) + 1;
  state_.deepest = std::max(state_.deepest, depth);
  return rank_of(depth, ranks_new_objects_ ? state_.first_order : last_order);
}

void HoldSolver::withdraw(ReachRef object) {
  object.counts().is_withdrawn = true;
  if (object.hold() == Hold::none) return;
  state_.graph.for_each_edge(
      object.place(), [&](const BlockEdge& edge) { remove(object.offer(edge.strength), find(edge.target)); });
}

/// Gives the object a firmer hold. The caller counts the offer.
void HoldSolver::raise(ReachRef object, Offer offer) {
  if (!object.counts().is_withdrawn) {
    withdraw(object);
    to_restore_.push_back(object);
  }
  set_hold(object, offer.hold);
  object.counts().rank = rank_after(offer.rank);
  object.counts().support = 0;
}

void HoldSolver::restore_withdrawn() {
  while (!to_restore_.empty()) {
    const ReachRef object = to_restore_.back();
    to_restore_.pop_back();
    object.counts().is_withdrawn = false;
    state_.graph.for_each_edge(object.place(), [&](const BlockEdge& edge) {
      const ReachRef target = find(edge.target);
      if (!target) return;
      const Offer offer = object.offer(edge.strength);
      if (offer.hold < target.hold()) raise(target, offer);
      count(offer, target);
    });
  }
}

// Low ranks go first, to keep new objects low. Roots go last, since a stack soon lets go.
void HoldSolver::apply_gains() {
  std::ranges::sort(gains_, {}, [](const Gain& gain) {
    return std::tuple(gain.offer.hold, !gain.holder, gain.offer.rank);
  });
  for (const Gain& gain : gains_) {
    // A holder that was raised meanwhile has made its offers anew.
    if (gain.holder && gain.holder.hold() != gain.holder_hold) continue;
    if (gain.offer.hold < gain.target.hold()) raise(gain.target, gain.offer);
    if (gain.offer.hold == gain.target.hold()) add_support(gain.offer, gain.target);
    restore_withdrawn();
  }
  ranks_new_objects_ = false;
}

/// The references that the suspects have left come from objects whose hold is certain.
void HoldSolver::settle(const std::vector<ReachRef>& suspects) {
  const Rank highest = rank_of(++state_.deepest);
  for (const ReachRef suspect : suspects) {
    ReachCounts& counts = suspect.counts();
    while (counts.references == 0 && suspect.hold() != Hold::none)
      set_hold(suspect, static_cast<Hold>(raw(suspect.hold()) + 1));
    counts.rank = highest;
    counts.support = std::min<std::uint32_t>(counts.references, ReachCounts::most_support);
    counts.is_withdrawn = suspect.hold() != Hold::none;
    if (counts.is_withdrawn) to_restore_.push_back(suspect);
  }
  restore_withdrawn();
}

bool HoldSolver::solve(std::size_t most_suspects) {
  apply_gains();
  while (!unsupported_.empty()) {
    std::vector<ReachRef> suspects;
    while (!unsupported_.empty()) {
      const ReachRef object = unsupported_.back();
      unsupported_.pop_back();
      if (object.counts().support > 0 || object.counts().is_withdrawn || object.hold() == Hold::none)
        continue;
      if (suspects.size() == most_suspects) return false;
      suspects.push_back(object);
      withdraw(object);
    }
    settle(suspects);
  }
  return true;
}

}  // namespace heapreel
