// What differs between JDK releases. Whatever the JVM's own tables can tell is read from them: renamed
// exports where they are looked up, and the header's form from its flags. The rest is in a table in
// releases.cpp, where each offset counts from an exported neighbour. To support a release, add its row and
// run the tests.
#pragma once

#include <cstdint>

#include "runtime/hotspot/vm_structs.h"

namespace heapreel::hotspot {

struct Release {
  std::uint32_t major;
  /// Serial and Parallel satisfy the allocation that failed before they report the collection's end.
  bool allocates_before_finish;
  /// From a G1 region's `_type`: the address below which only marked objects may be read.
  std::uint32_t region_marked_below;
  /// From a G1 region's `_type`: a count of its live or dead bytes, which a failed evacuation changes.
  std::uint32_t region_liveness;
  /// From the start of an Arena: its first chunk, then its last, its high-water mark and its limit.
  std::uint32_t arena_first_chunk;
  /// From a thread's `_pending_exception`: G1's cache of its pins. 0 if it is not known.
  std::uint32_t thread_pin_cache;
  /// From the start of a VM_CollectForAllocation: the words that were asked for, then the result.
  std::uint32_t operation_request;
  /// Fillers have classes of their own. Otherwise they are `int[]` and `Object`. The JVM's tables tell this.
  bool has_filler_classes = false;
};

/// Throws Unsupported.
Release release_of(const VmStructs& vm);

}  // namespace heapreel::hotspot
