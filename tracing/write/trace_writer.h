// Appends chunks to a trace: one file, or a folder of segments whose oldest are dropped.
// One thread at a time may call a writer. Failures are thrown as std::system_error.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <vector>

#include "tracing/format/file.h"
#include "tracing/format/messages.h"

namespace heapreel {

class TraceWriter {
 public:
  /// Creates `path` for its owner alone, and never overwrites: the error is then `file_exists`. With a
  /// `max_bytes`, `path` becomes a folder. Nothing is written before `begin_segment`.
  TraceWriter(std::filesystem::path path, RunInfo run, std::uint64_t max_bytes = 0);

  const std::filesystem::path& path() const { return path_; }
  bool drops_segments() const { return max_bytes_ != 0; }

  /// Comes first, and again whenever the writer `wants_segment`. All names and a keyframe must follow.
  void begin_segment();
  bool wants_segment() const;

  /// The chunks of one collection may come in any order.
  void append(SealedChunk chunk);
  void append(const Chunk& chunk) { append(seal(chunk)); }
  /// Makes the chunks since the last call count.
  void commit(CollectionHeader collection);
  /// Counts at once. Only the first of each resource should be given: every later segment repeats it.
  void add(const OutOfMemory& error);
  void finish(const TraceEnd& end);

 private:
  struct OldSegment {
    std::filesystem::path path;
    std::uint64_t bytes;
  };

  void write(const void* data, std::size_t bytes);
  void drop_old_segments();

  std::filesystem::path path_;
  RunInfo run_;
  std::uint64_t max_bytes_;
  File file_;
  std::uint64_t offset_ = 0;
  std::uint64_t keyframe_end_ = 0;
  std::uint32_t uncommitted_ = 0;
  std::uint64_t collections_ = 0;
  RunCost cost_;
  std::vector<OutOfMemory> errors_;
  std::deque<OldSegment> old_segments_;
};

}  // namespace heapreel
