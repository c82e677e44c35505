// Counts a run's objects by class and size without decoding the run, which most of eden never needs.
#pragma once

#include <vector>

#include "rebuild/replay/event_source.h"

namespace heapreel {

/// Some objects of one class and size.
struct ShapeCount {
  ClassId type{};
  std::uint32_t objects = 0;
  std::uint64_t bytes_each = 0;
};

/// The objects as the block's checkpoint described them: one entry for each array, and one for each other
/// class. Throws InputError.
std::vector<ShapeCount> count_shapes(const EventSource& source, const Block& block);

}  // namespace heapreel
