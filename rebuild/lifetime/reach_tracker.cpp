#include "rebuild/lifetime/reach_tracker.h"

namespace heapreel {

void ReachTracker::observe(const Rebuilder& rebuilder) {
  view_.observe(rebuilder);
  changes_.clear();
  const State state = rebuilder.state().value();
  if (state.side == Side::before) {
    // A full collection is where a replay needs the most memory.
    if (!follows_next_) state_ = {};
    return;
  }
  const BlockGraph earlier = std::exchange(
      state_.graph,
      BlockGraph(view_.source(), state, [&](Position position) { return view_.heap().object_at(position); }));
  searched_everything_ = true;
  if (follows_next_) {
    state_.blocks.follow(view_);
    const auto most_suspects = static_cast<std::size_t>(change_limit_ * view_.heap().entries());
    searched_everything_ = !update_holds(view_, earlier, most_suspects, state_, changes_);
    state_.blocks.dropped().clear();
  }
  follows_next_ = can_follow(GcIndex{raw(state.collection) + 1});
  if (searched_everything_) search_whole_heap(view_, follows_next_, state_);
}

/// Looks ahead, since the counts cost as much as a search and serve only to follow the next collection.
bool ReachTracker::can_follow(GcIndex collection) const {
  const EventSource& source = view_.source();
  if (raw(collection) == source.recording().collections().size()) return false;
  const StoredCollection& stored = source.stored(collection);
  if (stored.header.keyframe_before || stored.header.keyframe_after ||
      !stored.all(ChunkKind::deaths, Side::after).empty())
    return false;
  std::uint64_t copied = 0;
  for (const RunHeader& run : source.checkpoint(after(collection)).runs) copied += run.entries;
  return static_cast<double>(copied) <= change_limit_ * static_cast<double>(view_.heap().entries());
}

}  // namespace heapreel
