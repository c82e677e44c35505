// A hash for tables whose keys are ids, addresses or positions, which mostly differ in their middle bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heapreel {

struct IdHash {
  template <typename Key>
  std::size_t operator()(Key key) const {
    return (static_cast<std::uint64_t>(key) * 0x9e3779b97f4a7c15U) >> 24;
  }
};

}  // namespace heapreel
