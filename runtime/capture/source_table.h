// Where each object of a checkpoint's new runs came from.
#pragma once

#include <span>

#include "runtime/capture/capture_workers.h"
#include "tracing/format/messages.h"
#include "tracing/format/sparse_table.h"

namespace heapreel {

class SourceTable {
 public:
  explicit SourceTable(CaptureWorkers& workers);

  /// Begins with no source for any object of `runs`, which `workers.starts` holds.
  void open(std::vector<RunHeader> runs);
  /// From any thread. False if no object of the runs is at `object`.
  bool set(Address object, Address source);
  /// Writes a `sources` chunk for each run.
  void write();

  const std::vector<RunHeader>& runs() const { return runs_; }
  std::span<const Position> sources() const { return sources_; }
  std::span<const Position> sources_of(std::size_t run) const {
    return sources().subspan(run_numbers_[run], runs_[run].objects.objects);
  }

 private:
  CaptureWorkers& workers_;
  /// For each cell of `workers.starts` in a run: what to add to an object's rank in the cell to get its
  /// number.
  SparseTable<std::uint32_t> first_numbers_;
  std::vector<RunHeader> runs_;
  std::vector<std::size_t> run_numbers_;  ///< Of each run's first object.
  std::vector<Position> sources_;         ///< By the number of the object.
};

}  // namespace heapreel
