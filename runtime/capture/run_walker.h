// Walks adjacent objects and encodes them as one run. This loop is most of what recording costs: an object's
// header must be read before the next object can be found, which takes about 5 ns.
#pragma once

#include <optional>
#include <vector>

#include "runtime/capture/capture_workers.h"
#include "tracing/format/messages.h"

namespace heapreel {

/// The objects that begin in `starts`. The last may reach beyond it, but not beyond `limit`.
struct Piece {
  Range starts;
  Address limit{};
  Address marked_below{};
  bool guessed = false;  ///< `starts.begin` may not be an object's start.
  bool restated = false;
  bool young = false;
  bool has_slots = true;  ///< Otherwise the runs get no slots chunk.
};

struct WalkedRun {
  RunHeader header;  ///< Without its part.
  Chunk shapes;
  Chunk slots;
  std::vector<Address> incomplete;  ///< Objects whose slots the run leaves out.
  std::vector<Range> slotless;      ///< Large stretches without references.
  std::vector<Address> moved;       ///< In an image of eden: the objects that the collection copied.
};

/// Makes several runs of a piece that is long or has many classes, and adds the objects to `workers.starts`.
/// Where the bytes are no objects, returns nothing for a guessed piece, having followed no pointer, and
/// throws for any other.
std::optional<std::vector<WalkedRun>> walk(const Piece& piece, const HeapMap& map, CaptureWorkers& workers,
                                           Worker& worker);

/// The first address in `range` that looks like an object's start, or null. Reads nothing beyond `limit`.
Address guess_start(Range range, Address limit, ObjectReader& reader);

inline bool is_marked(const HeapMap& map, const Encoding& encoding, Address object) {
  const std::uint64_t bit = (object - encoding.reserved.begin) >> std::countr_zero(encoding.alignment);
  return ((map.marks[bit / 64] >> (bit % 64)) & 1) != 0;
}

/// Calls `visit(object)` for each object of `part` that is not marked.
template <typename Visit>
void for_each_unmarked(Range part, const HeapMap& map, const CaptureWorkers& workers, const Visit& visit) {
  const Encoding& encoding = workers.heap.encoding();
  if (encoding.alignment == word_bytes) return workers.starts.for_each(part, visit, map.marks);
  workers.starts.for_each(part, [&](Address object) {
    if (!is_marked(map, encoding, object)) visit(object);
  });
}

/// Where only marked objects are alive.
inline RangeSet marked_ranges(const HeapMap& map) {
  std::vector<Range> marked;
  for (const Region& region : map.regions) marked.push_back({region.space.bottom, region.marked_below});
  return RangeSet(std::move(marked));
}

}  // namespace heapreel
