#include "rebuild/hprof/byte_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tracing/format/errors.h"

namespace heapreel::hprof {
namespace {

/// Small enough to stay in the processor's cache.
constexpr std::size_t read_bytes = std::size_t{256} << 10;

}  // namespace

ByteStream::ByteStream(const std::filesystem::path& path) : path_(path), file_(path), buffer_(buffer_bytes) {}

bool ByteStream::refill(std::size_t count) {
  std::memmove(buffer_.data(), buffer_.data() + next_, end_ - next_);
  buffer_offset_ += next_;
  end_ -= next_;
  next_ = 0;
  const std::size_t wanted = std::min(std::max(count, read_bytes), buffer_.size() - end_);
  end_ += file_.read(buffer_.data() + end_, wanted);
  return end_ >= count;
}

void ByteStream::skip_far(std::uint64_t count) {
  // A seek succeeds past the end of a file, so the last byte is read.
  const std::uint64_t unread = count - (end_ - next_) - 1;
  file_.skip(unread);
  buffer_offset_ += end_ + unread;
  next_ = end_ = 0;
  take(1);
}

void ByteStream::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {} (at byte {})", path_.string(), cause, offset()));
}

}  // namespace heapreel::hprof
