// Writes the current slots of objects that are already described.
#pragma once

#include <span>
#include <vector>

#include "runtime/capture/capture_workers.h"

namespace heapreel {

/// Adds patches to one worker's encoder.
class PatchWriter {
 public:
  PatchWriter(CaptureWorkers& workers, Worker& worker)
      : workers_(workers), worker_(worker), encoding_(worker.reader.encoding()) {
    worker.targets.clear();
  }

  /// The slots that lie in `range`. `previous` is the last object before it, or null. Objects with a
  /// tail are added to `tailed` instead, since a change in their header can change what the whole tail means.
  void write_range(Range range, Address previous, std::vector<Address>& tailed);

  /// One patch, of the fields and elements of one object that lie in `range`.
  void write_object(Address object, const ObjectShape& shape, Range range);
  /// One patch, of all of an object with a tail.
  void write_tailed(Address object, const ObjectShape& shape);

 private:
  void put_slots(Address object, const ObjectShape& shape, Range range);
  void end_patch();

  CaptureWorkers& workers_;
  Worker& worker_;
  const Encoding& encoding_;
  Position patch_object_ = null_position;
  std::uint32_t patch_first_slot_ = 0;
};

/// Writes every slot of these objects, in chunks of the given kind. Long arrays are shared between threads.
void write_whole_objects(std::span<const Address> objects, ChunkKind kind, CaptureWorkers& workers);

}  // namespace heapreel
