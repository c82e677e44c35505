#include "runtime/capture/identity_follower.h"

#include <algorithm>
#include <mutex>

#include "runtime/capture/run_walker.h"

namespace heapreel {
namespace {

constexpr std::size_t most_moves = 1U << 20;
constexpr std::size_t moves_per_task = 1U << 13;

}  // namespace

/// What one collection did to an address.
struct IdentityFollower::Step {
  const Encoding& encoding;
  const Outcome& outcome;
  RangeSet vacated;  ///< No object that lay there counts as still there.
  RangeSet lost;     ///< Of `vacated`: objects may have survived, and nothing says where.
  RangeSet marked;

  /// Null if the object is gone or lost.
  Address next(Address object) const {
    if (outcome.evacuated.contains(object)) return forwardee(encoding, object);
    const bool is_dead = marked.contains(object) && !is_marked(outcome.map, encoding, object);
    return is_dead || vacated.contains(object) ? Address::null : object;
  }
};

bool IdentityFollower::is_full() const { return young_.size() + old_.size() + samples_.size() > most_moves; }

void IdentityFollower::advance(std::vector<Move>& moves, const Step& step) {
  workers_.run(align_up(moves.size(), moves_per_task) / moves_per_task, [&](std::size_t task, Worker&) {
    constexpr std::size_t prefetch_moves = 16;
    const std::size_t end = std::min(moves.size(), (task + 1) * moves_per_task);
    for (std::size_t index = task * moves_per_task; index < end; ++index) {
      if (index + prefetch_moves < end) __builtin_prefetch(pointer_to(moves[index + prefetch_moves].now));
      if (step.lost.contains(moves[index].now)) has_lost_some_ = true;
      moves[index].now = step.next(moves[index].now);
    }
  });
  std::erase_if(moves, [](const Move& move) { return move.now == Address::null; });
}

std::vector<IdentityFollower::Move> IdentityFollower::begin_moves(const RangeSet& ranges, bool in_place) {
  std::mutex mutex;
  std::vector<Move> moves;
  workers_.run(ranges, [&](Range part, Worker&) {
    std::vector<Move> found;
    workers_.starts.for_each(part, [&](Address object) {
      const Address now = in_place ? object : forwardee(encoding_, object);
      if (now != Address::null) found.push_back({object, now});
    });
    const std::lock_guard lock(mutex);
    moves.insert(moves.end(), found.begin(), found.end());
  });
  return moves;
}

// After marking, the collector may cover dead objects with fillers. One could reach across the end of what is
// described of a region, and the walk could not go on from there. Such a region will be described anew.
RangeSet IdentityFollower::apply_marks(const HeapMap& map, const RangeSet& described) {
  const RangeSet marked = marked_ranges(map) & described;
  with_deaths_ = with_deaths_ | marked;
  workers_.run(marked, [&](Range part, Worker&) {
    for_each_unmarked(part, map, workers_, [&](Address object) {
      dead_.add(object);
      workers_.starts.remove(object);
    });
  });
  std::vector<Range> grown;
  for (const Region& region : map.regions) {
    const Address end = described.range_at(region.space.bottom).end;
    if (region.space.bottom < end && end < region.marked_below) grown.push_back({region.space.bottom, end});
  }
  RangeSet anew(std::move(grown));
  std::ranges::copy(begin_moves(anew, true), std::back_inserter(old_));
  return anew;
}

RangeSet IdentityFollower::follow(const HeapMap& earlier, const Outcome& outcome, const RangeSet& described) {
  Step step{encoding_, outcome,
            (filled(earlier) - filled(outcome.map)) | outcome.evacuated | outcome.unmoved};
  if (!outcome.moves_complete) step.lost = outcome.unmoved | (filled(earlier, is_young) - outcome.evacuated);
  if (outcome.marked) step.marked = marked_ranges(outcome.map);

  for (Allocation& sample : samples_) sample.object = step.next(sample.object);
  std::erase_if(samples_, [](const Allocation& sample) { return sample.object == Address::null; });

  const auto is_old = [](SpaceKind kind) { return kind == SpaceKind::old; };
  if (outcome.marked || !(filled(earlier, is_old) & step.vacated).empty()) advance(old_, step);
  advance(young_, step);
  std::ranges::copy(begin_moves(described & outcome.evacuated, false), std::back_inserter(young_));
  const RangeSet young = filled(outcome.map, is_young);
  std::erase_if(young_, [&](const Move& move) {
    if (young.contains(move.now)) return false;
    old_.push_back(move);
    return true;
  });
  if (!(described & step.lost).empty()) has_lost_some_ = true;

  RangeSet dropped = described & step.vacated;
  if (outcome.marked) dropped = dropped | apply_marks(outcome.map, described - dropped);
  dropped_ = dropped_ | dropped;
  return dropped;
}

void IdentityFollower::write(Checkpoint& checkpoint, const RangeSet& kept, SourceTable& sources) {
  sources.open(checkpoint.runs);
  for (const std::vector<Move>* moves : {&young_, &old_}) {
    for (const Move& move : *moves) {
      if (!sources.set(move.now, move.source)) ObjectReader::throw_unparsable(move.now);
    }
  }
  sources.write();
  workers_.run(with_deaths_ & kept, [&](Range part, Worker&) {
    std::vector<Position> dead;
    dead_.for_each(part, [&](Address object) { dead.push_back(workers_.scale.position(object)); });
    if (!dead.empty())
      workers_.output.add(places_chunk({ChunkKind::deaths, Side::after, workers_.new_part()}, dead));
  });
  checkpoint.dropped = dropped_.ranges();
  checkpoint.moves_complete = !has_lost_some_;
  clear();
}

void IdentityFollower::clear() {
  young_.clear();
  old_ = std::vector<Move>();
  samples_.clear();
  dropped_ = {};
  if (!std::exchange(with_deaths_, {}).empty()) dead_.clear_all();
  has_lost_some_ = false;
}

}  // namespace heapreel
