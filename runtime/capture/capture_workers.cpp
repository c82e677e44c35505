#include "runtime/capture/capture_workers.h"

#include <algorithm>

namespace heapreel {
namespace {

constexpr std::size_t slots_per_patch_chunk = 1U << 18;

}  // namespace

CaptureWorkers::CaptureWorkers(HeapView& view, BackgroundWriter& writer, unsigned threads,
                               std::uint64_t task_bytes, Shortcuts use)
    : heap(view),
      output(writer),
      scale(view.encoding().reserved),
      shortcuts(use),
      starts(view.encoding().reserved),
      task_bytes_(task_bytes),
      pool_(threads) {
  for (unsigned worker = 0; worker < threads; ++worker) per_thread_.emplace_back(view, scale);
}

void CaptureWorkers::begin_checkpoint(Side side) {
  side_ = side;
  if (side == Side::before) next_part_ = 0;
  for (Worker& worker : per_thread_) {
    worker.reader.refresh();
    worker.reader.read_image(0);
    worker.patched_targets.clear();
  }
}

void CaptureWorkers::resume_first_checkpoint(std::uint64_t distance) {
  side_ = Side::before;
  for (Worker& worker : per_thread_) worker.reader.read_image(distance);
}

std::optional<std::vector<Position>> CaptureWorkers::patched_targets() const {
  std::vector<Position> all;
  for (const Worker& worker : per_thread_) {
    if (worker.patched_targets.size() >= max_patched_targets) return std::nullopt;
    all.insert(all.end(), worker.patched_targets.begin(), worker.patched_targets.end());
  }
  return all;
}

void CaptureWorkers::run(std::size_t count, const std::function<void(std::size_t, Worker&)>& task) {
  pool_.run(count, [&](std::size_t index, unsigned worker) { task(index, per_thread_[worker]); });
}

void CaptureWorkers::run(const RangeSet& ranges, const std::function<void(Range, Worker&)>& task) {
  const Address origin = heap.encoding().reserved.begin;
  std::vector<Range> parts;
  for (const Range range : ranges) {
    for (Address begin = range.begin; begin < range.end; begin = parts.back().end) {
      parts.push_back(
          {begin, std::min(range.end, origin + ((begin - origin) / task_bytes_ + 1) * task_bytes_)});
    }
  }
  run(parts.size(), [&](std::size_t index, Worker& worker) { task(parts[index], worker); });
}

void CaptureWorkers::spill_patches(Worker& worker, ChunkKind kind, Side side) {
  if (worker.patches.size() >= slots_per_patch_chunk)
    output.add(worker.patches.take_chunk({kind, side, new_part()}));
}

void CaptureWorkers::flush_patches(ChunkKind kind, Side side) {
  for (Worker& worker : per_thread_) {
    if (worker.patches.size() > 0) output.add(worker.patches.take_chunk({kind, side, new_part()}));
  }
}

}  // namespace heapreel
