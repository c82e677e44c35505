// The `values` chunk: the text of one run's strings, and what its boxes hold.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tracing/format/chunk.h"
#include "tracing/format/position.h"

namespace heapreel {

/// How many characters of a string are recorded, unless the user says otherwise, and at most.
inline constexpr std::uint32_t default_value_length = 100;
inline constexpr std::uint32_t max_value_length = 1000;

/// A number of characters; `true` for the default, and `false` or 0 for no values. Throws UsageError.
std::uint32_t parse_value_length(std::string_view text);

enum class ValueKind : std::uint8_t { latin1, utf16, boolean, character, integer, float32, float64 };

constexpr bool is_text(ValueKind kind) { return kind <= ValueKind::utf16; }

struct ValueEvent {
  Position object = null_position;
  ValueKind kind{};
  /// A string's whole length in characters. For a box, its bits, with the sign extended for an integer.
  std::uint64_t number = 0;
  ByteSpan text;  ///< The start of a string. UTF-16 is little-endian.
};

class ValueEncoder {
 public:
  /// In ascending order of object.
  void add(const ValueEvent& value);
  std::size_t bytes() const { return numbers_.bytes().size() + text_.size(); }
  Chunk to_chunk(ChunkLabel label) const {
    return pack_columns(label, {objects_.bytes(), numbers_.bytes(), text_});
  }

 private:
  VarintWriter objects_;
  VarintWriter numbers_;
  Bytes text_;
};

/// In ascending order of object. The texts point into `chunk`. Throws FormatError.
std::vector<ValueEvent> read_values(const Chunk& chunk);

}  // namespace heapreel
