// Reads a file front to back through a small buffer, unpacking gzip or zstd on the way.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "rebuild/hprof/format.h"
#include "tracing/read/unpacker.h"

namespace heapreel::hprof {

/// The file ended inside what was being read.
struct CutShort {};

/// Throws InputError if the file cannot be read, and CutShort at its end.
class ByteStream {
 public:
  /// The most that `take` can return.
  static constexpr std::size_t buffer_bytes = std::size_t{1} << 20;

  explicit ByteStream(const std::filesystem::path& path);

  /// Counts unpacked bytes.
  std::uint64_t offset() const { return buffer_offset_ + next_; }
  bool has(std::size_t count) { return end_ - next_ >= count || refill(count); }
  std::uint8_t peek() { return *look(1); }

  /// The next `count` bytes, valid until the next call.
  const std::uint8_t* take(std::size_t count) {
    const std::uint8_t* bytes = look(count);
    next_ += count;
    return bytes;
  }
  std::uint64_t number(std::uint32_t bytes) { return load_big_endian(take(bytes), bytes); }
  std::uint8_t u1() { return *take(1); }
  std::uint16_t u2() { return boost::endian::load_big_u16(take(2)); }
  std::uint32_t u4() { return boost::endian::load_big_u32(take(4)); }
  void skip(std::uint64_t count) {
    if (count > end_ - next_) return skip_far(count);
    next_ += count;
  }

  /// Throws an InputError that names the file and the offset.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  const std::uint8_t* look(std::size_t count) {
    if (!has(count)) throw CutShort{};
    return buffer_.data() + next_;
  }
  bool refill(std::size_t count);
  void skip_far(std::uint64_t count);

  std::filesystem::path path_;
  Unpacker file_;
  std::vector<std::uint8_t> buffer_;
  std::uint64_t buffer_offset_ = 0;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

}  // namespace heapreel::hprof
