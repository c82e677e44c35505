#include "analysis/report/heap_map.h"

#include <algorithm>

namespace heapreel {
namespace {

constexpr std::uint64_t smallest_cell = 4096;

/// Calls `visit(cell number, bytes)` for each cell that the range touches.
template <typename Visit>
void for_each_part(Range range, std::uint64_t cell_bytes, const Visit& visit) {
  for (std::uint64_t at = raw(range.begin); at < raw(range.end);) {
    const std::uint64_t end = std::min(raw(range.end), align_up(at + 1, cell_bytes));
    visit(at / cell_bytes, end - at);
    at = end;
  }
}

std::vector<MapCell> empty_cells(std::span<const Space> spaces, std::uint64_t cell_bytes) {
  std::vector<MapCell> cells;
  std::uint64_t largest_part = 0;
  for (const Space& space : spaces) {
    for_each_part({space.bottom, space.end}, cell_bytes, [&](std::uint64_t number, std::uint64_t bytes) {
      if (cells.empty() || cells.back().number < number) {
        cells.push_back({number});
        largest_part = 0;
      }
      if (bytes > largest_part) cells.back().kind = space.kind;
      largest_part = std::max(largest_part, bytes);
    });
  }
  return cells;
}

/// `spaces` are in ascending order of their bottoms.
std::uint64_t cells_touched(std::span<const Space> spaces, std::uint64_t cell_bytes) {
  std::uint64_t count = 0;
  std::uint64_t next = 0;
  for (const Space& space : spaces) {
    const std::uint64_t first = std::max(next, raw(space.bottom) / cell_bytes);
    next = std::max(first, align_up(raw(space.end), cell_bytes) / cell_bytes);
    count += next - first;
  }
  return count;
}

}  // namespace

std::uint64_t cell_size_for(std::vector<Space> spaces, std::uint64_t most_cells) {
  std::ranges::sort(spaces, {}, &Space::bottom);
  std::uint64_t bytes = smallest_cell;
  while (cells_touched(spaces, bytes) > most_cells) bytes *= 2;
  return bytes;
}

std::vector<MapCell> heap_map(const Snapshot& heap, std::span<const Reach> reach, std::uint64_t cell_bytes) {
  std::vector<MapCell> cells = empty_cells(heap.data().spaces, cell_bytes);
  auto cell = cells.begin();
  struct ClassBytes {
    std::uint64_t cell = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<ClassBytes> classes(heap.catalog().classes.size());  // In the last cell that had the class.
  std::uint64_t most_bytes = 0;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    const Range range{heap.address(object), heap.address(object) + heap.bytes(object)};
    for_each_part(range, cell_bytes, [&](std::uint64_t number, std::uint64_t bytes) {
      for (; cell != cells.end() && cell->number < number; ++cell) most_bytes = 0;
      if (cell == cells.end() || cell->number != number) return;
      (is_strong(reach[object]) ? cell->reachable_bytes : cell->other_bytes) += bytes;
      ClassBytes& of_class = classes[raw(heap.class_id(object))];
      of_class = {number, (of_class.cell == number ? of_class.bytes : 0) + bytes};
      if (of_class.bytes > most_bytes) cell->commonest = heap.class_id(object);
      most_bytes = std::max(most_bytes, of_class.bytes);
    });
  }
  return cells;
}

}  // namespace heapreel
