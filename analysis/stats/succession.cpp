#include "analysis/stats/succession.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "tracing/read/trace_reader.h"

namespace heapreel {
namespace {

constexpr ObjectIndex grain = 1U << 14;

/// The first object at or above `address`. Neighbours mostly stay neighbours, so the search starts at `hint`.
ObjectIndex place_from(std::span<const Address> addresses, Address address, ObjectIndex hint) {
  std::size_t low = std::min<std::size_t>(hint, addresses.size()), high = low;
  for (std::size_t step = 1; low > 0 && addresses[low - 1] >= address; step *= 4) low -= std::min(low, step);
  for (std::size_t step = 1; high < addresses.size() && addresses[high] < address; step *= 4)
    high = std::min(addresses.size(), high + step);
  return std::lower_bound(addresses.begin() + low, addresses.begin() + high, address) - addresses.begin();
}

}  // namespace

Column<ObjectIndex> predecessors(const Snapshot& earlier, const Snapshot& later,
                                 std::span<const MoveRecord> moves) {
  Column<ObjectIndex> places(later.size());
  tbb::parallel_for(tbb::blocked_range<ObjectIndex>(0, later.size(), grain), [&](const auto& range) {
    auto move = std::ranges::lower_bound(moves, later.address(range.begin()), {},
                                         [](const MoveRecord& record) { return record.object.address; });
    ObjectIndex place = 0;
    for (ObjectIndex object = range.begin(); object < range.end(); ++object) {
      const bool has_moved = move != moves.end() && move->object.address == later.address(object);
      place = place_from(earlier.data().addresses, has_moved ? move++->from : later.address(object), place);
      places[object] = place < earlier.size() && earlier.id(place) == later.id(object) ? place : no_object;
    }
  });
  return places;
}

Column<ObjectIndex> successors(std::span<const ObjectIndex> earlier_places, ObjectIndex earlier_size) {
  Column<ObjectIndex> places(earlier_size, no_object);
  for (ObjectIndex object = 0; object < earlier_places.size(); ++object) {
    if (earlier_places[object] != no_object) places[earlier_places[object]] = object;
  }
  return places;
}

std::vector<SpaceKind> space_kinds(const Snapshot& heap, std::span<const Space> spaces) {
  std::vector<SpaceKind> kinds(heap.size(), SpaceKind::unknown);
  const Column<Address>& addresses = heap.data().addresses;
  const auto place = [&](Address address) {
    return kinds.begin() + (std::ranges::lower_bound(addresses, address) - addresses.begin());
  };
  for (const Space& space : spaces) std::fill(place(space.bottom), place(space.top), space.kind);
  return kinds;
}

std::vector<Space> spaces_at(const Recording& recording, State state) {
  const TraceReader& reader = recording.reader();
  if (state.side == Side::before && recording.collections().at(raw(state.collection)).lacks_before)
    state = State::at_ordinal(state.ordinal() - 1);
  return reader.read(reader.collections().at(raw(state.collection)), {ChunkKind::checkpoint, state.side},
                     [&](const Chunk& chunk) { return read_checkpoint(chunk, reader.run()).spaces; });
}

bool continues_earlier(const Recording& recording, GcIndex collection) {
  return raw(collection) > 0 &&
         !std::ranges::binary_search(recording.gaps(), collection, {}, &Gap::collection);
}

}  // namespace heapreel
