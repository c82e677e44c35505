// The slot encoder's vector code, which has a source file for each processor. For this folder's sources only.
#pragma once

#include <array>

#include "tracing/format/slot_codec.h"

namespace heapreel {

namespace slot_code {
/// From this distance on, a target is more likely to be a popular object than a part of what is being built.
inline constexpr unsigned middle_reach = 2048;
inline constexpr unsigned near_codes = 256 - first_near;
}  // namespace slot_code

/// Where the next slot goes in each of the two columns.
struct SlotCursor {
  std::uint8_t* code;
  std::uint8_t* detail;
};

inline constexpr unsigned slot_vector_bytes = 16;

/// For four lanes of four bytes, how to close up the details. The index has a bit for each lane whose low
/// half is kept, and above those a bit for each high half.
inline constexpr auto detail_shuffles = [] {
  std::array<std::array<std::uint8_t, slot_vector_bytes>, 256> table{};
  for (unsigned index = 0; index < table.size(); ++index) {
    for (unsigned byte = 0, next = 0; byte < slot_vector_bytes; ++byte) {
      if ((index >> (byte / 4 + byte % 4 / 2 * 4) & 1) != 0) table[index][next++] = byte;
    }
  }
  return table;
}();

/// Encodes the first targets as the plain code would, and returns how many: each whole eight, or none on a
/// processor that lacks the instructions. Writes up to `slot_vector_bytes` more bytes of detail.
std::size_t put_slot_vectors(SlotCursor& out, std::span<const std::uint32_t> targets,
                             const std::uint16_t* holders, std::uint32_t base);

}  // namespace heapreel
