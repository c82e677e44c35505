// What differs between JDK releases and is not exported: each offset counts from an exported neighbour.
// Renamed exports are handled where they are looked up. To support a release, add its row and run the tests.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/hotspot/vm_structs.h"

namespace heapreel::hotspot {

struct Release {
  std::uint32_t major;
  /// Serial and Parallel satisfy the allocation that failed before they report the collection's end.
  bool allocates_before_finish;
  /// Fillers have classes of their own. Otherwise they are `int[]` and `Object`.
  bool has_filler_classes;
  /// G1 marks into one bitmap while it reads another.
  bool has_two_mark_bitmaps;
  /// From a G1 region's `_type`: the address below which only marked objects may be read.
  std::uint32_t region_marked_below;
  /// From a G1 region's `_type`: a count of its live or dead bytes, which a failed evacuation changes.
  std::uint32_t region_liveness;
  /// From the start of an Arena: its first chunk, then its last, its high-water mark and its limit.
  std::uint32_t arena_first_chunk;
  /// From a thread's `_pending_exception`: G1's cache of its pins. 0 where G1 pins nothing.
  std::uint32_t thread_pin_cache;
  /// From the start of a VM_CollectForAllocation: the words that were asked for, then the result.
  std::uint32_t operation_request;
};

inline constexpr std::array<Release, 3> releases = {{
    {17, true, false, true, 36, 52, 8, 0, 40},
    {21, true, true, false, 44, 52, 8, 0, 40},
    {25, false, true, false, 36, 44, 16, 96, 32},
}};

/// Throws Unsupported.
Release release_of(const VmStructs& vm);

}  // namespace heapreel::hotspot
