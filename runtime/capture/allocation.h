#pragma once

#include "tracing/format/ids.h"

namespace heapreel {

/// A sampled object, at the address that it has when the next collection begins.
struct Allocation {
  Address object{};
  SiteId site{};
  ThreadId thread = ThreadId::none;
};

}  // namespace heapreel
