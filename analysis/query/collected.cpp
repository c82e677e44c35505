#include "analysis/query/collected.h"

#include "analysis/classify/census.h"
#include "analysis/diff/id_set.h"
#include "analysis/query/recorded_states.h"

namespace heapreel {
namespace {

/// The last state from `since` to `now` that has the object.
std::optional<State> last_state_with(Input& input, ObjectId id, State since, State now) {
  const Progress progress = input.progress("replaying");
  std::optional<State> last;
  for (std::size_t ordinal = since.ordinal(); ordinal <= now.ordinal(); ++ordinal) {
    if (progress) progress(ordinal, now.ordinal());
    const State state = State::at_ordinal(ordinal);
    if (!is_recorded(input.recording(), state)) continue;
    input.replay().seek(state);
    if (input.replay().find(id)) {
      last = state;
    } else if (last) {
      break;
    }
  }
  return last;
}

/// `none` if the state has no object at that address.
ObjectId id_of(Input& input, ObjectRef object, State state) {
  if (const ObjectId* id = std::get_if<ObjectId>(&object)) return *id;
  const auto heap = input.snapshot(state, Identity::needed);
  const ObjectIndex found = find_object(*heap, object);
  return found == no_object ? ObjectId::none : heap->id(found);
}

}  // namespace

Located locate(Input& input, ObjectRef object, std::optional<State> at, std::optional<State> since) {
  const std::optional<State> state = input.resolve(at);
  const auto now = input.load(state, Identity::needed);
  const Snapshot& heap = now->snapshot();
  if (since && state && since < state && find_object(heap, object) == no_object) {
    const ObjectId id = id_of(input, object, *since);
    const bool is_gone = id != ObjectId::none && heap.find(id) == no_object;
    if (const auto last = is_gone ? last_state_with(input, id, *since, *state) : std::nullopt) {
      const auto then = input.load(last, Identity::needed);
      return {then, then->snapshot().find(id), true};
    }
  }
  return {now, require_object(input, heap, object)};
}

ObjectRecord record_of(const Snapshot& heap, ObjectIndex object) {
  return {heap.id(object),     heap.address(object), heap.class_id(object),
          heap.length(object), heap.bytes(object),   heap.space(object)};
}

void visit_collected(Input& input, const Snapshot& since, const Snapshot& now,
                     const std::function<void(const ObjectRecord&)>& visit) {
  const IdSet present(now, filter_for(now, Scope::everything));
  for (ObjectIndex object = 0; object < since.size(); ++object) {
    if (!present.contains(since.id(object))) visit(record_of(since, object));
  }
  const auto visit_absent = [&](std::span<const ObjectRecord> objects) {
    for (const ObjectRecord& object : objects) {
      if (!present.contains(object.id)) visit(object);
    }
  };
  const Progress progress = input.progress("replaying");
  const std::uint32_t last = raw(now.data().state.value_or(State{}).collection);
  for (std::uint32_t next = raw(since.data().state.value_or(State{}).collection) + 1; next <= last; ++next) {
    if (progress) progress(next, last);
    input.replay().seek(before(GcIndex{next}));
    input.replay().visit_allocations(visit_absent, true);
  }
}

}  // namespace heapreel
