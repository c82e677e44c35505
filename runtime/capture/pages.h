// The system's pages: 4 KiB on x86-64, and 4, 16 or 64 KiB on ARM.
#pragma once

#include <unistd.h>

#include "tracing/format/ids.h"

namespace heapreel {

inline std::uint64_t page_bytes() { return getpagesize(); }

/// The nearest edge of a page, which may be `address` itself.
inline Address page_edge_below(Address address) { return Address{raw(address) & ~(page_bytes() - 1)}; }
inline Address page_edge_above(Address address) { return page_edge_below(address + (page_bytes() - 1)); }

}  // namespace heapreel
