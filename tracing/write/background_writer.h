// Writes on a thread of its own, within a bound on memory and on how long a caller can be kept
// waiting. Once anything has failed, every call but `finish` throws std::runtime_error with the cause.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "tracing/write/trace_writer.h"

namespace heapreel {

struct WriterLimits {
  /// With this much queued, callers compress all their chunks, not only bulk. With half as much again, they
  /// wait for the disk.
  std::size_t queue_bytes = std::size_t{32} << 20;
  /// The longest that callers wait for the disk between `begin_collection` and `commit`, and in `finish`.
  std::chrono::milliseconds patience{5000};
};

class BackgroundWriter {
 public:
  /// `on_failure` is called on the writing thread, with the cause.
  explicit BackgroundWriter(TraceWriter writer, WriterLimits limits = {},
                            std::function<void(const std::string&)> on_failure = {});
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  /// Discards what is still queued. A thread that is stuck on the disk is left behind, to end by itself.
  ~BackgroundWriter();

  bool drops_segments() const { return drops_segments_; }

  /// True if this collection begins a segment, and so needs all names and a keyframe. Until `commit`, the
  /// thread leaves the processors to the collector, unless the queue is full.
  bool begin_collection();
  /// The same for a collection that cannot begin a segment.
  void begin_collection_in_segment();
  /// True if the next `begin_collection` will begin a segment.
  bool is_segment_due() const;
  /// From any thread.
  void add(Chunk chunk);
  /// Keeps the chunks that are added from now on in memory, until one of the next two is called.
  void hold();
  void release_held();
  void discard_held();
  void commit(CollectionHeader collection);
  void add(OutOfMemory error);
  /// Waits until everything is in the file. It does not wait for a collection that has yet to be committed.
  void flush();
  /// Writes what is queued, and the end. Returns why it could not, or nothing.
  std::string finish(TraceEnd end);

 private:
  class Queue;
  bool drops_segments_;
  std::shared_ptr<Queue> queue_;
  std::thread thread_;
};

}  // namespace heapreel
