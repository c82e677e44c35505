// The simpler bulk events: roots, samples and lists of places. The `read_` functions throw FormatError.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tracing/format/catalog.h"
#include "tracing/format/chunk.h"
#include "tracing/format/description.h"
#include "tracing/format/position.h"

namespace heapreel {

struct RootEvent {
  Address slot{};  ///< Where the runtime keeps the root: the same before and after a collection.
  Address target{};
  Address holder{};  ///< If set, the root counts only as long as this object lives.
  ThreadId thread = ThreadId::none;
  RootKind kind = RootKind::vm_global;
  bool certain = true;
};

struct RootSet {
  std::vector<RootEvent> roots;
  std::vector<Address> class_objects;  ///< By ClassId; null for a class that is not loaded.
  /// A writer may list only the loaded classes: `class_objects[i]` then belongs to `class_ids[i]`, which
  /// ascend. `read_roots` leaves it empty.
  std::vector<ClassId> class_ids;
};

Chunk to_chunk(const RootSet& set, Side side, const PositionScale& scale);
RootSet read_roots(const Chunk& chunk, const PositionScale& scale, const Catalog& catalog);

/// Labels the object that lies at `object` just before a collection.
struct SampleEvent {
  Address object{};
  ClassId type{};
  std::uint32_t length = 0;
  SiteId site{};
  ThreadId thread = ThreadId::none;
};

Chunk to_chunk(std::span<const SampleEvent> samples, const PositionScale& scale);
std::vector<SampleEvent> read_samples(const Chunk& chunk, const PositionScale& scale, const Catalog& catalog);

/// For `deaths`, and for `sources`, which has one place for each object of its run, null where there is none.
Chunk places_chunk(ChunkLabel label, std::span<const Position> places);
std::vector<Position> read_places(const Chunk& chunk, const PositionScale& scale);

}  // namespace heapreel
