// Where a runtime keeps a string's characters and a box's number. The runtime's side of the seam fills it in.
#pragma once

#include <cstdint>
#include <vector>

#include "tracing/format/value_codec.h"

namespace heapreel {

/// A class is given by its key: see Encoding.
struct ValueLayout {
  struct Box {
    std::uint64_t key = 0;
    ValueKind kind{};
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
  };
  std::vector<Box> boxes;

  std::uint64_t string_key = 0;
  std::uint32_t array_offset = 0;  ///< Of a string's reference to its bytes.
  std::uint32_t coder_offset = 0;  ///< Of a byte that is 0 for Latin-1 and 1 for UTF-16.
  std::uint64_t byte_array_key = 0;
  std::uint32_t elements_offset = 0;
};

}  // namespace heapreel
