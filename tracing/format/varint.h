// Columns of variable-length numbers: seven bits a byte, low bits first.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace heapreel {

using Bytes = std::vector<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;

/// A chunk's content breaks the format's rules. The reader adds the file and the offset.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require_format(bool holds, const char* otherwise) {
  if (!holds) [[unlikely]]
    throw FormatError(otherwise);
}

inline constexpr std::size_t max_varint_bytes = 10;

/// Maps a difference of two unsigned numbers to a small number, whichever of the two was larger.
constexpr std::uint64_t zigzag(std::uint64_t difference) {
  return (difference << 1) ^ (0 - (difference >> 63));
}
constexpr std::uint64_t unzigzag(std::uint64_t code) { return (code >> 1) ^ (0 - (code & 1)); }

template <typename Output>
inline Output write_varint(Output out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<std::uint8_t>(value | 0x80);
  *out++ = static_cast<std::uint8_t>(value);
  return out;
}

class VarintWriter {
 public:
  void put(std::uint64_t value) {
    if (value < 0x80) [[likely]]
      return bytes_.push_back(static_cast<std::uint8_t>(value));
    write_varint(std::back_inserter(bytes_), value);
  }
  /// Writes the difference from the value last given to this function.
  void put_delta(std::uint64_t value) {
    put(zigzag(value - previous_));
    previous_ = value;
  }
  ByteSpan bytes() const { return bytes_; }

 private:
  Bytes bytes_;
  std::uint64_t previous_ = 0;
};

/// Throws FormatError past the end of the column.
class VarintReader {
 public:
  explicit VarintReader(ByteSpan bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool done() const { return next_ == end_; }
  std::uint64_t get() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require_format(next_ != end_ && shift < 64, "a column of numbers ends too early");
      const std::uint8_t byte = *next_++;
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }
  std::uint32_t get32() {
    const std::uint64_t value = get();
    require_format(value >> 32 == 0, "a number is too large");
    return static_cast<std::uint32_t>(value);
  }
  std::uint64_t get_delta() { return previous_ += unzigzag(get()); }

 private:
  const std::uint8_t* next_;
  const std::uint8_t* end_;
  std::uint64_t previous_ = 0;
};

}  // namespace heapreel
