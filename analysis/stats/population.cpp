#include "analysis/stats/population.h"

#include <tbb/enumerable_thread_specific.h>

#include <atomic>

#include "rebuild/lifetime/shape_counts.h"
#include "rebuild/replay/rebuilder.h"

namespace heapreel {
namespace {

Population count_added(const Rebuilder& rebuilder, bool restated, const ClassSelection& classes) {
  Population all(rebuilder.source().classes().size());
  tbb::enumerable_thread_specific<Population> parts(all.classes.size());
  for_each_in_parallel(rebuilder.added().size(), [&](std::size_t index) {
    const Block& block = *rebuilder.added()[index];
    if (block.header.restated != restated) return;
    Population& part = parts.local();
    for (const ShapeCount& count : count_shapes(rebuilder.source(), block)) {
      if (is_selected(classes, count.type)) part.add(count.type, count.objects, count.bytes_each);
    }
  });
  for (const Population& part : parts) all.merge(part);
  return all;
}

class DegreeCounter {
 public:
  void add(std::uint64_t incoming, std::uint64_t outgoing, std::uint64_t bytes) {
    add_totals({1, outgoing, incoming, outgoing});
    in_.add(incoming, {1, bytes});
    out_.add(outgoing, {1, bytes});
  }

  void merge(const DegreeCounter& other) {
    add_totals(other.totals_);
    in_.merge(other.in_);
    out_.merge(other.out_);
  }

  Degrees result() const {
    Degrees degrees = totals_;
    degrees.in = in_.buckets();
    degrees.out = out_.buckets();
    return degrees;
  }

 private:
  void add_totals(const Degrees& other) {
    totals_.objects += other.objects;
    totals_.references += other.references;
    totals_.largest_in = std::max(totals_.largest_in, other.largest_in);
    totals_.largest_out = std::max(totals_.largest_out, other.largest_out);
  }

  Degrees totals_;
  Histogram in_;
  Histogram out_;
};

/// By the number of the entry.
std::vector<std::atomic<std::uint32_t>> count_incoming(const BlockList& heap) {
  std::vector<std::atomic<std::uint32_t>> incoming(heap.entries());
  for_each_in_parallel(heap.size(), [&](std::size_t index) {
    heap[index].for_object_slots([&](std::size_t slot, std::size_t last) {
      for (; slot < last; ++slot) {
        if (heap[index].slots[slot] == null_position) continue;
        if (const Place target = heap.object_at(heap[index].slots[slot]))
          incoming[target.number()].fetch_add(1, std::memory_order_relaxed);
      }
    });
  });
  return incoming;
}

}  // namespace

void Histogram::merge(const Histogram& other) {
  for (std::size_t width = 0; width < amounts_.size(); ++width) amounts_[width] += other.amounts_[width];
}

std::vector<Bucket> Histogram::buckets() const {
  std::vector<Bucket> filled;
  for (std::size_t width = 0; width < 64; ++width) {
    const std::uint64_t limit = std::uint64_t{1} << width;
    if (amounts_[width].objects != 0) filled.push_back({limit / 2, limit - 1, amounts_[width]});
  }
  return filled;
}

void Population::merge(const Population& other) {
  for (std::size_t type = 0; type < classes.size(); ++type) classes[type].merge(other.classes[type]);
  sizes.merge(other.sizes);
}

Population count_allocated(const Rebuilder& rebuilder, const ClassSelection& classes) {
  return count_added(rebuilder, false, classes);
}

Population count_preexisting(const Rebuilder& rebuilder) { return count_added(rebuilder, true, {}); }

Degrees count_degrees(const Snapshot& heap, const ClassSelection& classes) {
  std::vector<std::uint32_t> incoming(heap.size());
  for (const ObjectIndex target : heap.data().slots) {
    if (target != no_object) ++incoming[target];
  }
  DegreeCounter counter;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (!is_selected(classes, heap.class_id(object))) continue;
    const std::span<const ObjectIndex> slots = heap.slots(object);
    counter.add(incoming[object], slots.size() - std::ranges::count(slots, no_object), heap.bytes(object));
  }
  return counter.result();
}

Degrees count_degrees(const Rebuilder& rebuilder, const ClassSelection& classes) {
  rebuilder.decode_all();
  const BlockList& heap = rebuilder.heap();
  const std::vector<std::atomic<std::uint32_t>> incoming = count_incoming(heap);
  tbb::enumerable_thread_specific<DegreeCounter> parts;
  for_each_in_parallel(heap.size(), [&](std::size_t index) {
    const Block& block = heap[index];
    DegreeCounter& counter = parts.local();
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (!block.is_object(entry) || !is_selected(classes, block.type(entry))) continue;
      std::uint64_t outgoing = 0;
      for (std::uint32_t slot = block.first_slot(entry); slot < block.first_slot(entry + 1); ++slot) {
        const Block* targets =
            block.slots[slot] == null_position ? nullptr : heap.block_at(block.slots[slot]);
        outgoing += targets == nullptr ? 0 : targets->object_bit(block.slots[slot]);
      }
      counter.add(incoming[block.first_number + entry].load(std::memory_order_relaxed), outgoing,
                  block.bytes(entry));
    }
  });
  DegreeCounter all;
  for (const DegreeCounter& part : parts) all.merge(part);
  return all.result();
}

}  // namespace heapreel
