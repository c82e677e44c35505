// Reads the forwarding words that a copying collection leaves behind.
//
// Looking at every evacuated object reads all of eden a second time. Where few objects survive, it is quicker
// to follow references as the collector did: from the roots and the slots that changed, through the
// originals.
#pragma once

#include <span>

#include "runtime/capture/source_table.h"

namespace heapreel {

struct MoveRequest {
  RangeSet evacuated;       ///< `workers.starts` must still hold its objects, and may lose some.
  RangeSet slots_withheld;  ///< For each object that left these, its original's slots are written too.
  /// The part of `evacuated` whose moves may be found by following references; may be empty.
  RangeSet traceable;
  /// Includes every object of `traceable` that a root, or an object outside it, points to.
  std::vector<Position> outside_targets;
};

class MoveFinder {
 public:
  /// The moves go into `sources`, which must be open when they are looked for.
  MoveFinder(CaptureWorkers& workers, SourceTable& sources)
      : workers_(workers), encoding_(workers.heap.encoding()), sources_(sources) {}

  void find(MoveRequest request);
  /// For originals that are known to have moved. `slots_withheld` is as in MoveRequest.
  void add(std::span<const Address> moved, RangeSet slots_withheld);

 private:
  bool has_filler_word(Address object) const;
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
  SourceTable& sources_;
  MoveRequest request_;
};

}  // namespace heapreel
