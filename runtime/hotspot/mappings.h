// The process's memory mappings, as the kernel lists them.
#pragma once

#include <vector>

#include "tracing/format/ids.h"

namespace heapreel::hotspot {

struct Mapping {
  Range range;
  bool is_private = false;
};

/// Those that overlap `range`, in ascending order.
std::vector<Mapping> mappings_in(Range range);

}  // namespace heapreel::hotspot
