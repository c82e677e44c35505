// An opened trace: what can be told about it without replaying the heap.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tracing/format/catalog.h"
#include "tracing/format/description.h"

namespace heapreel {

class TraceReader;

/// Objects moved or died unseen just before `collection`, so no identity carries over to it.
struct Gap {
  GcIndex collection{};
  std::string reason;
};

/// Opening reads the names and each collection's summary, and skips the objects. The view is fixed at that
/// moment: to follow a trace that is still being written, call `refreshed`. Thread-safe.
class Recording {
 public:
  /// `path` is a trace file or a folder of segments. Throws InputError if it is neither. A damaged trace
  /// opens as one that is cut short at the damage.
  explicit Recording(const std::filesystem::path& path);

  /// The trace as it is now. Scans only what was added. If `dropped_collections` has changed, a GcIndex of
  /// this recording means another collection in that one; numbers and ids do not.
  Recording refreshed() const;

  const std::filesystem::path& path() const;
  std::uint32_t format_version() const;
  const RunInfo& run() const;
  std::shared_ptr<const Catalog> catalog() const;
  /// The collections and observations that were written whole, by GcIndex.
  const std::vector<CollectionInfo>& collections() const { return collections_; }
  const std::vector<Gap>& gaps() const { return gaps_; }
  /// False for a trace that was cut short or is still being written.
  bool complete() const;
  /// Why recording ended before the program did, or where the trace is damaged; otherwise empty.
  const std::string& stop_reason() const;
  /// The heap could not be observed as the recording ended, as when a concurrent collector was in a cycle.
  bool lacks_last_state() const;
  /// From the start of recording to its end, or to the last collection of an incomplete trace.
  std::uint64_t duration_ns() const;
  std::uint64_t file_bytes() const;
  /// The collections that were in segments since dropped.
  std::uint64_t dropped_collections() const;

  /// Of the whole run, dropped segments included. A format 1 trace knows only those that it still has.
  const RunCost& cost() const { return cost_; }
  /// From when on `cost` counts: 0, unless a format 1 trace has dropped segments.
  std::uint64_t cost_since_ns() const;
  /// The first OutOfMemoryError of each resource, earliest first. Format 1 does not record them.
  const std::vector<OutOfMemory>& out_of_memory() const { return out_of_memory_; }

  // Users see a collection's *number*, which stays when earlier segments are dropped. A GcIndex counts from
  // the first collection that is left. In format 1 the two are the same.
  std::uint64_t number_of(GcIndex collection) const;
  /// `collection 7`, or `observation 7`.
  std::string name_of(GcIndex collection) const;
  /// Throws UsageError, which says whether that collection was dropped or has not happened.
  GcIndex index_of(std::uint64_t number) const;
  /// True if the id was given out in a dropped segment. Its object may be alive, under a later id.
  bool has_forgotten(ObjectId id) const;

  const TraceReader& reader() const { return *reader_; }

 private:
  explicit Recording(std::shared_ptr<const TraceReader> reader);

  std::shared_ptr<const TraceReader> reader_;
  std::vector<CollectionInfo> collections_;
  std::vector<Gap> gaps_;
  RunCost cost_;
  std::vector<OutOfMemory> out_of_memory_;
};

}  // namespace heapreel
