#include "analysis/stats/lives.h"

#include "analysis/stats/succession.h"
#include "rebuild/replay/rebuilder.h"

namespace heapreel {

Lives::Stage::Stage(Snapshot snapshot)
    : heap(std::move(snapshot)),
      graph(heap),
      reach(reachability(graph)),
      spaces(space_kinds(heap, heap.data().spaces)),
      milestones(heap.size()) {}

void Lives::step(GcIndex collection) {
  if (!continues_earlier(replay_.recording(), collection)) finish();
  replay_.seek(before(collection));
  const ObjectId first_unidentified = replay_.rebuilder().next_id();
  replay_.seek(after(collection));
  const std::unique_ptr<Stage> earlier = std::exchange(now_, std::make_unique<Stage>(replay_.snapshot()));
  read_moves(collection, first_unidentified);
  if (earlier) carry_over(*earlier, collection);
  for (ObjectIndex object = 0; object < heap().size(); ++object) {
    Milestones& reached = now_->milestones[object];
    // A weak reference or a finalizer can bring an object back.
    reached.unreachable = is_live(reach()[object]) ? never : std::min(reached.unreachable, collection);
    if (is_young(spaces_before_[object]) && !is_young(spaces()[object])) reached.promoted = collection;
  }
}

void Lives::finish() {
  for (ObjectIndex object = 0; now_ && object < heap().size(); ++object) end(*now_, object, never);
  now_.reset();
}

void Lives::read_moves(GcIndex collection, ObjectId first_unidentified) {
  moves_ = replay_.moves();
  spaces_before_ = space_kinds(heap(), spaces_at(replay_.recording(), before(collection)));
  moved_.assign(heap().size(), false);
  auto move = moves_.begin();
  for (ObjectIndex object = 0; object < heap().size(); ++object) {
    if (move != moves_.end() && move->object.address == heap().address(object)) {
      spaces_before_[object] = move++->from_space;
      moved_[object] = true;
    } else if (heap().id(object) >= first_unidentified) {
      spaces_before_[object] = SpaceKind::unknown;
    }
  }
}

void Lives::carry_over(const Stage& earlier, GcIndex collection) {
  const Column<ObjectIndex> places =
      successors(predecessors(earlier.heap, heap(), moves_), earlier.heap.size());
  for (ObjectIndex object = 0; object < earlier.heap.size(); ++object) {
    if (places[object] == no_object) {
      end(earlier, object, collection);
    } else {
      now_->milestones[places[object]] = earlier.milestones[object];
    }
  }
}

void Lives::end(const Stage& stage, ObjectIndex object, GcIndex reclaimed) const {
  const Snapshot& seen = stage.heap;
  ended_({stage.milestones[object],
          {seen.id(object), seen.address(object), seen.class_id(object), seen.length(object),
           seen.bytes(object), stage.spaces[object]},
          seen.origin(object),
          seen.sample(object),
          seen.data().state.value_or(State{}).collection,
          reclaimed});
}

}  // namespace heapreel
