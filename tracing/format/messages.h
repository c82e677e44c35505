// The chunks that are not bulk events, as plain structs. trace.capnp says what each field means.
// The `read_` functions check the schema's rules and throw FormatError.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tracing/format/catalog.h"
#include "tracing/format/chunk.h"
#include "tracing/format/description.h"

namespace heapreel {

inline constexpr std::uint64_t max_heap_bytes = std::uint64_t{4} << 40;

struct SegmentHeader {
  RunInfo run;
  std::uint64_t first_collection = 0;
  RunCost earlier_cost;  ///< Of the earlier segments.
};

/// Adjacent objects that a checkpoint describes.
struct RunHeader {
  Range range;
  std::uint32_t part = 0;
  std::uint32_t entries = 0;
  Amount objects;
  bool restated = false;
};

struct Checkpoint {
  std::vector<Space> spaces;
  std::vector<Range> unused;
  std::vector<Range> dropped;
  std::vector<Range> unmoved;
  std::vector<RunHeader> runs;
  bool moves_complete = true;
};

struct CollectionHeader {
  CollectionInfo info;
  bool keyframe_before = false;
  bool keyframe_after = false;
  std::string gap;
  bool garbage_pointers = true;
  std::uint32_t chunks = 0;  ///< Set by the writer.
  ObjectId first_id = ObjectId::none;
};

struct TraceEnd {
  std::uint64_t duration_ns = 0;
  std::string stop_reason;
  bool lacks_last_state = false;
};

/// How much of a catalog has been written.
struct CatalogMark {
  std::uint32_t classes = 0;
  std::uint32_t loaders = 0;
  std::uint32_t methods = 0;
  std::uint32_t sites = 0;
  std::uint32_t threads = 0;
  std::vector<ThreadId> renamed;  ///< Written, but under another name.

  static CatalogMark end_of(const Catalog& catalog);
};

Chunk to_chunk(const SegmentHeader& header);
Chunk to_chunk(const Checkpoint& checkpoint, Side side);
Chunk to_chunk(const CollectionHeader& collection);
Chunk to_chunk(const TraceEnd& end);
Chunk to_chunk(const OutOfMemory& error);
/// The names that `written` does not cover.
Chunk to_chunk(const Catalog& catalog, const CatalogMark& written);

SegmentHeader read_segment_header(const Chunk& chunk);
Checkpoint read_checkpoint(const Chunk& chunk, const RunInfo& run);
CollectionHeader read_collection(const Chunk& chunk);
TraceEnd read_end(const Chunk& chunk);
OutOfMemory read_out_of_memory(const Chunk& chunk);
/// Adds the chunk's names to `catalog`, which stays consistent if this throws.
void read_names(const Chunk& chunk, const RunInfo& run, Catalog& catalog);

/// For the stored number of an enumeration whose last value is `last`.
template <typename Enum>
Enum checked_enum(std::uint64_t number, Enum last) {
  require_format(number <= raw(last), "an enumeration has an unknown value");
  return static_cast<Enum>(number);
}

}  // namespace heapreel
