#include "analysis/diff/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/classify/census.h"
#include "analysis/graph/reachability.h"
#include "rebuild/lifetime/observer.h"
#include "rebuild/lifetime/reach_tracker.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// The object in one state.
struct Sighting {
  State state;
  ObjectRecord object;
  bool is_live = false;  ///< Known only after a collection.

  LifeEvent as(LifeEventKind kind) const { return {kind, state, object.address, object.space}; }
};

void note_arrival(Replay& replay, const Sighting& first, History& history) {
  history.object = first.object;
  history.arrival = replay.origins().of(first.object.id).arrival;
  const bool is_born = history.arrival == Arrival::allocated;
  history.events.push_back(first.as(is_born ? LifeEventKind::born : LifeEventKind::first_seen));
}

/// At a state where objects arrive. A collection can come between an allocation and its report, so any may
/// have the sample.
void note_sample(const Replay& replay, History& history) {
  const std::vector<SampleRecord>& samples = replay.rebuilder().new_samples();
  const auto sample = std::ranges::lower_bound(samples, history.object.id, {}, &SampleRecord::id);
  if (sample != samples.end() && sample->id == history.object.id) history.sample = *sample;
}

void note_move(const Sighting& previous, const Sighting& next, History& history) {
  if (is_young(previous.object.space) && !is_young(next.object.space)) {
    history.events.push_back(next.as(LifeEventKind::promoted));
  } else if (previous.object.address != next.object.address) {
    history.events.push_back(next.as(LifeEventKind::moved));
  }
}

/// Notes every state that has the object. It is done at the first state that no longer has it.
class Follower final : public Observer {
 public:
  Follower(ObjectId id, History& history, std::vector<Sighting>& sightings)
      : id_(id), history_(history), sightings_(sightings) {}

  bool is_done() const override { return is_done_; }

  void observe(Replay& replay) override {
    const Rebuilder& rebuilder = replay.rebuilder();
    if (id_ >= rebuilder.next_id()) return;
    const std::optional<ObjectRecord> object = sightings_.empty() ? replay.find(id_) : find_again(rebuilder);
    is_done_ = !object;
    if (is_done_) return;
    Sighting sighting{replay.state(), *object};
    reach_.observe(rebuilder);
    const bool lacks_before = replay.recording().collections()[raw(sighting.state.collection)].lacks_before;
    if (sighting.state.side == Side::before && lacks_before) return;
    if (sighting.state.side == Side::after)
      sighting.is_live = is_live(reach_.hold(place_of(rebuilder, object->address)));
    if (sightings_.empty()) {
      note_arrival(replay, sighting, history_);
    } else {
      note_move(sightings_.back(), sighting, history_);
    }
    if ((sighting.state.side == Side::before || lacks_before) && history_.arrival == Arrival::allocated)
      note_sample(replay, history_);
    sightings_.push_back(sighting);
  }

 private:
  static Place place_of(const Rebuilder& rebuilder, Address address) {
    return rebuilder.heap().object_at(rebuilder.source().scale().position(address));
  }

  /// It is where it was, or in a block that the last step wrote.
  std::optional<ObjectRecord> find_again(const Rebuilder& rebuilder) const {
    ObjectRecord object = sightings_.back().object;
    const auto at = [&](Place place) {
      object.address = rebuilder.source().scale().address(place.position());
      object.space = place.block->space;
      return object;
    };
    if (const Place same = place_of(rebuilder, object.address); same && same.block->id(same.entry) == id_)
      return at(same);
    for (Block* block : rebuilder.added()) {
      const auto entry = static_cast<Entry>(std::ranges::find(block->ids, id_) - block->ids.begin());
      if (entry < block->ids.size() && block->is_object(entry)) return at({block, entry});
    }
    return std::nullopt;
  }

  ObjectId id_;
  History& history_;
  std::vector<Sighting>& sightings_;
  ReachTracker reach_;
  bool is_done_ = false;
};

std::vector<Sighting> follow(Replay& replay, ObjectId id, History& history, const Progress& progress) {
  std::vector<Sighting> sightings;
  Follower follower(id, history, sightings);
  observe_trace(replay, std::array<Observer*, 1>{&follower}, progress);
  return sightings;
}

/// Whether the state that `replay` is at, the first without the object, might have it under a new id.
bool may_have_new_id(Replay& replay, const ObjectRecord& object) {
  const State state = replay.state();
  if (state.side == Side::before) return true;  // Only a gap takes an object away between collections.
  if (replay.totals().unidentified.objects == 0) return false;
  const Snapshot heap = replay.snapshot();
  const auto is_alike = [&](ObjectIndex other) {
    return heap.class_id(other) == object.type && heap.length(other) == object.length &&
           heap.origin(other).collection == state.collection;
  };
  return unidentified_among(heap, is_alike).objects != 0;
}

/// A search of the whole state. The address is enough to find the object, so `replay` needs no identity.
Reach reach_at(Replay& replay, const Sighting& sighting) {
  replay.seek(sighting.state);
  const Snapshot heap = replay.snapshot();
  return reachability(HeapGraph(heap)).at(heap.find(sighting.object.address));
}

/// The last sighting must be unreachable. Finds the first of the collections that the object outlasted dead,
/// one after another, up to that sighting; and then asks whether it was dead already just before that one.
void note_unreachable(Replay& replay, const std::vector<Sighting>& sightings, History& history) {
  std::size_t index = sightings.size() - 1;
  for (std::size_t earlier = index; earlier-- > 0 && !sightings[earlier].is_live;) {
    if (sightings[earlier].state.side == Side::after) index = earlier;
  }
  if (index > 0 && sightings[index].state.side == Side::after &&
      !is_live(reach_at(replay, sightings[index - 1])))
    --index;
  const Sighting& first = sightings[index];
  const auto later = std::ranges::upper_bound(history.events, first.state, {}, &LifeEvent::state);
  history.events.insert(later, first.as(LifeEventKind::unreachable));
}

}  // namespace

std::string_view name_of(LifeEventKind kind) {
  return std::array{"born", "first_seen", "moved", "promoted", "unreachable", "reclaimed", "lost"}.at(
      raw(kind));
}

History history_of(Replay& replay, ObjectId id, const Progress& progress) {
  History history;
  const std::vector<Sighting> sightings = follow(replay, id, history, progress);
  if (sightings.empty()) {
    throw UsageError(
        fmt::format("no object in {} has the id {}", replay.recording().path().string(), raw(id)));
  }
  const Sighting& last = sightings.back();
  Replay by_address(replay.recording(), {.identity = false});
  history.exists_at_end = last.state == replay.state();
  const Reach reach = reach_at(history.exists_at_end ? replay : by_address, last);
  if (!is_live(reach)) note_unreachable(by_address, sightings, history);
  history.only_possibly_reachable = history.exists_at_end && reach == Reach::possible;
  if (!history.exists_at_end) {
    const bool is_lost =
        may_have_new_id(replay, last.object) && (reach != Reach::none || last.state.side == Side::after);
    history.events.push_back(
        Sighting{replay.state(), last.object}.as(is_lost ? LifeEventKind::lost : LifeEventKind::reclaimed));
  }
  return history;
}

}  // namespace heapreel
