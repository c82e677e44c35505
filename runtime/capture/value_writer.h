// Writes the text of strings and the numbers in boxes, for the runs that a checkpoint has described. Neither
// ever changes, so a value is read only where its object is new to the trace or has moved.
//
// Most of eden is garbage. A collection's first checkpoint leaves it out, since the second describes what
// survived. An observation has no second, so it follows references to find what is still in use.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/capture/capture_workers.h"
#include "runtime/capture/value_layout.h"
#include "tracing/format/messages.h"

namespace heapreel {

struct ValueOptions {
  ValueLayout layout;
  std::uint32_t length = 0;  ///< The most characters of each string.
};

class ValueWriter {
 public:
  ValueWriter(CaptureWorkers& workers, ValueOptions options);

  // Call these while the program is stopped, once all of the checkpoint's runs are described.
  /// For all the runs, since a full collection may leave survivors in eden.
  void write_survivors(std::span<const RunHeader> runs) const { write_runs(runs, workers_.starts); }
  void write_outside_eden(std::span<const RunHeader> runs, const HeapMap& map) const;
  /// For the runs in eden, where no collection follows. The checkpoint's patches must have been written.
  void write_eden(std::span<const RunHeader> runs, const HeapMap& map, const RootSet& roots,
                  bool is_keyframe) const;

 private:
  void write_runs(std::span<const RunHeader> runs, const ObjectStarts& objects) const;
  void add_string(Address string, ValueEncoder& values) const;
  void add_box(Address box, const ValueLayout::Box& layout, ValueEncoder& values) const;
  std::vector<Address> references_into(const RangeSet& eden, std::span<const RunHeader> runs) const;
  bool mark_reachable(const RangeSet& eden, std::vector<Address> pending, ObjectStarts& marks) const;

  CaptureWorkers& workers_;
  const Encoding encoding_;
  const ValueOptions options_;
  std::uint64_t box_filter_ = 0;  ///< A bit for each box's key. It rules most other classes out at once.
};

}  // namespace heapreel
