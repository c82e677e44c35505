#include "tracing/write/trace_writer.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

namespace heapreel {
namespace {

/// Dropping a segment loses about this share of the trace.
constexpr std::uint64_t segments_per_trace = 4;

}  // namespace

TraceWriter::TraceWriter(std::filesystem::path path, RunInfo run, std::uint64_t max_bytes)
    : path_(std::move(path)), run_(std::move(run)), max_bytes_(max_bytes) {
  if (max_bytes_ == 0) {
    file_ = File::create(path_);
  } else if (mkdir(path_.c_str(), S_IRWXU) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + path_.string());
  }
}

void TraceWriter::begin_segment() {
  if (max_bytes_ != 0) {
    if (offset_ != 0) old_segments_.push_back({file_.path(), offset_});
    file_ = File::create(path_ / fmt::format("{:09}.reel", collections_));
    offset_ = keyframe_end_ = 0;
  }
  const Preamble preamble;
  write(&preamble, sizeof(preamble));
  append(to_chunk(SegmentHeader{run_, collections_, cost_}));
  for (const OutOfMemory& error : errors_) append(to_chunk(error));
  uncommitted_ = 0;
}

// The keyframe does not count, or a large heap would be written whole at every collection.
bool TraceWriter::wants_segment() const {
  return max_bytes_ != 0 && offset_ - keyframe_end_ >= max_bytes_ / segments_per_trace;
}

void TraceWriter::append(SealedChunk chunk) {
  chunk.header.header_checksum = chunk.header.checksum_at(offset_);
  write(&chunk.header, sizeof(chunk.header));
  write(chunk.stored.data(), chunk.stored.size());
  ++uncommitted_;
}

void TraceWriter::commit(CollectionHeader collection) {
  collection.chunks = uncommitted_;
  append(to_chunk(collection));
  uncommitted_ = 0;
  if (keyframe_end_ == 0) keyframe_end_ = offset_;
  ++collections_;
  cost_.add(collection.info);
  drop_old_segments();
}

void TraceWriter::add(const OutOfMemory& error) {
  errors_.push_back(error);
  append(to_chunk(error));
  --uncommitted_;  // It is none of the open collection's chunks.
}

void TraceWriter::finish(const TraceEnd& end) { append(to_chunk(end)); }

void TraceWriter::write(const void* data, std::size_t bytes) {
  file_.append(data, bytes);
  offset_ += bytes;
}

void TraceWriter::drop_old_segments() {
  std::uint64_t total = offset_;
  for (const OldSegment& segment : old_segments_) total += segment.bytes;
  while (total > max_bytes_ && !old_segments_.empty()) {
    std::filesystem::remove(old_segments_.front().path);
    total -= old_segments_.front().bytes;
    old_segments_.pop_front();
  }
}

}  // namespace heapreel
