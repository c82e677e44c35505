#include "runtime/capture/source_table.h"

namespace heapreel {

SourceTable::SourceTable(CaptureWorkers& workers)
    : workers_(workers),
      first_numbers_(workers.heap.encoding().reserved.bytes() / ObjectStarts::cell_bytes + 1) {}

void SourceTable::open(std::vector<RunHeader> runs) {
  runs_ = std::move(runs);
  const ObjectStarts& starts = workers_.starts;
  std::size_t total = 0;
  run_numbers_.clear();
  for (const RunHeader& run : runs_) {
    const std::uint64_t first = starts.cell_of(run.range.begin);
    std::uint32_t number = total - count_bits(starts.cell(first) & low_bits(starts.bit_of(run.range.begin)));
    for (std::uint64_t cell = first; cell <= starts.cell_of(Address{raw(run.range.end) - 1}); ++cell) {
      first_numbers_[cell] = number;
      number += count_bits(starts.cell(cell));
    }
    run_numbers_.push_back(total);
    total += run.objects.objects;
  }
  sources_.assign(total, null_position);
}

bool SourceTable::set(Address object, Address source) {
  const ObjectStarts& starts = workers_.starts;
  if (!starts.contains(object)) return false;
  const std::uint64_t cell = starts.cell_of(object);
  const std::uint32_t number =
      first_numbers_[cell] + count_bits(starts.cell(cell) & low_bits(starts.bit_of(object)));
  if (number >= sources_.size()) return false;
  sources_[number] = workers_.scale.position(source);
  return true;
}

void SourceTable::write() {
  workers_.run(runs_.size(), [&](std::size_t index, Worker&) {
    workers_.output.add(
        places_chunk({ChunkKind::sources, Side::after, runs_[index].part}, sources_of(index)));
  });
  // One large collection must not hold on to its memory.
  constexpr std::size_t most_kept = 1U << 20;
  if (sources_.capacity() > most_kept) sources_ = std::vector<Position>();
}

}  // namespace heapreel
