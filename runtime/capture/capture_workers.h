// What the steps of a checkpoint share: the threads, each one's buffers, the object starts, and the output.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/capture/object_reader.h"
#include "runtime/capture/stride_table.h"
#include "runtime/capture/worker_pool.h"
#include "tracing/format/patch_codec.h"
#include "tracing/format/shape_codec.h"
#include "tracing/write/background_writer.h"

namespace heapreel {

/// One thread's readers and encoders. Their buffers are kept from pause to pause.
struct Worker {
  Worker(HeapView& heap, const PositionScale& scale)
      : reader(heap), strides(heap.encoding()), slots(scale.last()), patches(scale) {}

  ObjectReader reader;
  StrideTable strides;
  ShapeEncoder shapes;
  SlotEncoder slots;
  PatchEncoder patches;
  // Slots on their way to an encoder.
  std::vector<std::uint64_t> references;
  std::vector<std::uint16_t> holders;
  std::vector<Position> targets;
  /// The targets of this checkpoint's patches, up to a limit.
  std::vector<Position> patched_targets;
};

/// When to use the shortcuts: reading eden after the pause, following references to find moves, and asking
/// the kernel which pages were written. The trace holds the same heap either way.
enum class Shortcuts : std::uint8_t { never, where_quicker, always };

class CaptureWorkers {
 public:
  /// `task_bytes` is how much of the heap a thread takes at a time: a multiple of 512.
  CaptureWorkers(HeapView& view, BackgroundWriter& writer, unsigned threads, std::uint64_t task_bytes,
                 Shortcuts use);

  HeapView& heap;
  BackgroundWriter& output;
  const PositionScale scale;
  const Shortcuts shortcuts;
  ObjectStarts starts;
  std::atomic<bool> has_seen_stack_chunk = false;

  std::uint64_t task_bytes() const { return task_bytes_; }
  std::size_t threads() const { return per_thread_.size(); }
  /// The calling thread's Worker, for use outside `run`.
  Worker& calling_worker() { return per_thread_.front(); }

  void begin_checkpoint(Side side);
  /// Goes back to the first checkpoint, with the readers `distance` bytes away: see ObjectReader::read_image.
  void resume_first_checkpoint(std::uint64_t distance);
  void limit_threads(unsigned threads) { pool_.limit_to(threads); }
  Side side() const { return side_; }
  /// Unique within a collection.
  std::uint32_t new_part() { return next_part_++; }

  void run(std::size_t count, const std::function<void(std::size_t index, Worker& worker)>& task);
  /// Cuts the ranges at multiples of `task_bytes`.
  void run(const RangeSet& ranges, const std::function<void(Range part, Worker& worker)>& task);

  /// Writes the worker's patches out if they are many.
  void spill_patches(Worker& worker, ChunkKind kind, Side side);
  /// Writes every worker's patches out. Each step that makes patches ends with this.
  void flush_patches(ChunkKind kind, Side side);

  static constexpr std::size_t max_patched_targets = 1U << 18;
  /// Every target of this checkpoint's patches; empty if they were too many to keep.
  std::optional<std::vector<Position>> patched_targets() const;

 private:
  std::uint64_t task_bytes_;
  std::deque<Worker> per_thread_;
  WorkerPool pool_;
  Side side_ = Side::before;
  std::atomic<std::uint32_t> next_part_ = 0;
};

}  // namespace heapreel
