// Loops over a whole state on the TBB threads that the caller allows. None of their results depends on the
// number of threads.
#pragma once

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "rebuild/heap/column.h"

namespace heapreel {

/// Calls `work(first, last)` for ranges that together are `0` to `count`.
template <typename Work>
void for_ranges_in_parallel(std::size_t count, const Work& work) {
  constexpr std::size_t smallest_range = 1 << 14;
  if (count <= smallest_range) return work(std::size_t{0}, count);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, smallest_range),
                    [&](const auto& range) { work(range.begin(), range.end()); });
}

template <typename T>
Column<T> filled_column(std::size_t size, T value) {
  Column<T> column(size);
  for_ranges_in_parallel(size, [&](std::size_t first, std::size_t last) {
    std::fill(column.data() + first, column.data() + last, value);
  });
  return column;
}

/// For a loop whose costly part only reads, and whose cheap part must run in order. `find(first, last,
/// items)` appends what it finds in a range of indexes, and runs on several threads. `use(items)` gets each
/// range's items on one thread at a time, in ascending order of range, while later ranges are being searched.
template <typename Item, typename Find, typename Use>
void find_then_use_in_order(std::size_t count, const Find& find, const Use& use) {
  constexpr std::size_t range_size = 2048;
  struct alignas(64) Buffer {
    std::vector<Item> items;
  };
  const std::size_t ranges = (count + range_size - 1) / range_size;
  std::vector<Buffer> buffers(std::min<std::size_t>(ranges, 4UL * tbb::this_task_arena::max_concurrency()));
  const auto search = [&](std::size_t range) {
    std::vector<Item>& items = buffers[range % buffers.size()].items;
    items.clear();
    find(range * range_size, std::min(count, (range + 1) * range_size), items);
    return &items;
  };
  if (ranges == 0) return;
  if (ranges == 1) return use(*search(0));
  std::size_t next = 0;
  const auto next_range = [&](tbb::flow_control& control) {
    if (next == ranges) control.stop();
    return next++;
  };
  tbb::parallel_pipeline(
      buffers.size(),
      tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, next_range) &
          tbb::make_filter<std::size_t, std::vector<Item>*>(tbb::filter_mode::parallel, search) &
          tbb::make_filter<std::vector<Item>*, void>(tbb::filter_mode::serial_in_order,
                                                     [&](std::vector<Item>* items) { use(*items); }));
}

/// The same, one index and one item at a time: `find(index, items)` and `use(item)`.
template <typename Item, typename Find, typename Use>
void for_each_found(std::size_t count, const Find& find, const Use& use) {
  find_then_use_in_order<Item>(
      count,
      [&](std::size_t first, std::size_t last, std::vector<Item>& items) {
        for (std::size_t index = first; index < last; ++index) find(index, items);
      },
      [&](const std::vector<Item>& items) { std::ranges::for_each(items, use); });
}

}  // namespace heapreel
