#include "runtime/capture/patch_writer.h"

#include <algorithm>

namespace heapreel {

void PatchWriter::write_range(Range range, Address previous, std::vector<Address>& tailed) {
  Address expected = Address::null;
  const auto visit = [&](Address object) {
    const ObjectShape shape = worker_.reader.shape(object);
    if (object + shape.bytes <= range.begin) return;
    // The rebuilder keeps the slots of dead objects, so a patch cannot run across one.
    if (object != expected || has_tail(shape.layout.shape)) end_patch();
    expected = object + shape.bytes;
    if (has_tail(shape.layout.shape)) {
      tailed.push_back(object);
    } else {
      put_slots(object, shape, range);
    }
  };
  if (previous != Address::null) visit(previous);
  workers_.starts.for_each(range, visit);
  end_patch();
}

void PatchWriter::write_object(Address object, const ObjectShape& shape, Range range) {
  put_slots(object, shape, range);
  end_patch();
}

void PatchWriter::write_tailed(Address object, const ObjectShape& shape) {
  if (shape.layout.shape == Shape::stack_chunk && !workers_.has_seen_stack_chunk)
    workers_.has_seen_stack_chunk = true;
  std::vector<Address> tail(shape.length * word_bytes / encoding_.reference_bytes);
  workers_.heap.read_tail(worker_.reader.memory(object), shape.layout, workers_.starts, tail);
  put_slots(object, shape, {object, object + shape.bytes});
  patch_object_ = workers_.scale.position(object);
  for (const Address target : tail) worker_.targets.push_back(workers_.scale.position(target));
  end_patch();
}

void PatchWriter::put_slots(Address object, const ObjectShape& shape, Range range) {
  const Layout& layout = shape.layout;
  const bool is_array = layout.shape == Shape::reference_array;
  const std::uint32_t slots = is_array ? shape.length : layout.offset_count;
  const auto slots_below = [&](Address limit) -> std::uint32_t {
    if (limit <= object) return 0;
    const std::uint64_t offset = limit - object;
    if (offset >= shape.bytes) return slots;
    if (!is_array) return std::lower_bound(layout.offsets, layout.offsets + slots, offset) - layout.offsets;
    const std::uint64_t elements = (std::max<std::uint64_t>(offset, layout.base_bytes) - layout.base_bytes);
    return std::min<std::uint64_t>(slots, elements >> layout.element_shift);
  };
  const std::uint32_t first = slots_below(range.begin);
  const std::uint32_t last = slots_below(range.end);
  if (first == last) return;
  if (patch_object_ == null_position) {
    patch_object_ = workers_.scale.position(object);
    patch_first_slot_ = first;
  }
  const Address memory = worker_.reader.memory(object);
  for (std::uint64_t slot = first; slot < last; ++slot) {
    const std::uint64_t offset =
        is_array ? layout.base_bytes + (slot << layout.element_shift) : layout.offsets[slot];
    worker_.targets.push_back(workers_.scale.position(load_reference(encoding_, memory + offset)));
  }
}

void PatchWriter::end_patch() {
  worker_.patches.put(patch_object_, patch_first_slot_, worker_.targets);
  if (worker_.patched_targets.size() < CaptureWorkers::max_patched_targets) {
    std::ranges::remove_copy(worker_.targets, std::back_inserter(worker_.patched_targets), null_position);
  }
  worker_.targets.clear();
  patch_object_ = null_position;
  patch_first_slot_ = 0;
}

void write_whole_objects(std::span<const Address> objects, ChunkKind kind, CaptureWorkers& workers) {
  struct Part {
    Address object;
    ObjectShape shape;
    Range range;
  };
  std::vector<Part> parts;
  for (const Address object : objects) {
    const ObjectShape shape = workers.calling_worker().reader.shape(object);
    const std::uint64_t step = has_tail(shape.layout.shape) ? shape.bytes : workers.task_bytes();
    for (std::uint64_t offset = 0; offset < shape.bytes; offset += step) {
      parts.push_back({object, shape, {object + offset, object + std::min(shape.bytes, offset + step)}});
    }
  }
  workers.run(parts.size(), [&](std::size_t index, Worker& worker) {
    const Part& part = parts[index];
    PatchWriter writer(workers, worker);
    if (has_tail(part.shape.layout.shape)) {
      writer.write_tailed(part.object, part.shape);
    } else {
      writer.write_object(part.object, part.shape, part.range);
    }
    workers.spill_patches(worker, kind, workers.side());
  });
  workers.flush_patches(kind, workers.side());
}

}  // namespace heapreel
