// Reads the forwarding words that a copying collection leaves behind.
//
// Looking at every evacuated object reads all of eden a second time. Where few objects survive, it is quicker
// to follow references as the collector did: from the roots and the slots that changed, through the
// originals.
#pragma once

#include <span>

#include "runtime/capture/capture_workers.h"
#include "tracing/format/messages.h"
#include "tracing/format/sparse_table.h"

namespace heapreel {

struct MoveRequest {
  RangeSet evacuated;               ///< `workers.starts` must still hold its objects, and may lose some.
  std::span<const RunHeader> runs;  ///< The new ones.
  RangeSet slots_withheld;  ///< For each object that left these, its original's slots are written too.
  /// The part of `evacuated` whose moves may be found by following references; may be empty.
  RangeSet traceable;
  /// Includes every object of `traceable` that a root, or an object outside it, points to.
  std::vector<Position> outside_targets;
};

class MoveFinder {
 public:
  explicit MoveFinder(CaptureWorkers& workers);

  /// Writes a `sources` chunk for each new run.
  void write_sources(MoveRequest request);

 private:
  bool has_filler_word(Address object) const;
  void number_objects();
  std::size_t number_of(Address object) const;
  std::span<const Position> sources_of(std::size_t run) const;
  /// Stores each original's address as the source of its copy. Call it once for each original.
  void note(std::span<const Address> moved, Worker& worker);
  void scan(const RangeSet& ranges);
  bool is_worth_tracing() const;
  /// A thread claims an object by taking it out of `workers.starts`, so neither another thread nor a later
  /// scan sees it. True if some copy looks like a filler.
  bool trace_from(std::span<const Position> outside_targets, Worker& worker);
  /// False if some move may have been missed.
  bool trace();

  CaptureWorkers& workers_;
  const Encoding encoding_;
  /// For each cell of `workers.starts` in a new run: what to add to an object's rank in the cell to get its
  /// number.
  SparseTable<std::uint32_t> first_numbers_;
  MoveRequest request_;
  std::vector<std::size_t> run_numbers_;  ///< Of each run's first object.
  std::vector<Position> sources_;         ///< By the number of the copy.
};

}  // namespace heapreel
