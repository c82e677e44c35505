// Describes parts of the heap that the trace does not know yet.
#pragma once

#include <vector>

#include "runtime/capture/capture_workers.h"
#include "runtime/capture/chunk_stash.h"
#include "tracing/format/messages.h"

namespace heapreel {

struct Described {
  std::vector<RunHeader> runs;  ///< In ascending order of address.
  RangeSet slotless;            ///< Large stretches without references.
  std::vector<Address> moved;   ///< See WalkedRun.
};

struct DescribeRequest {
  RangeSet ranges;                    ///< Each begins and ends between two objects.
  RangeSet restated;                  ///< Likewise. The part of `ranges` that was there before.
  ChunkStash* young_slots = nullptr;  ///< If set, the slots of new young objects go here and are not written.
  bool has_slots = true;              ///< See Piece.
};

/// Writes the shapes, slots and completions of the objects in the ranges, and adds them to `workers.starts`.
///
/// A contiguous space has no list of object starts to split the work at, so threads begin at guessed ones.
/// A guess counts only if the walk before it ends exactly there; otherwise that piece is walked again.
Described describe(const DescribeRequest& request, const HeapMap& map, CaptureWorkers& workers);

}  // namespace heapreel
