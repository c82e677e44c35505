#include "runtime/capture/value_writer.h"

#include <algorithm>
#include <mutex>

namespace heapreel {
namespace {

constexpr std::uint64_t value_prefetch_bytes = 2048;
/// Strings can share one array, so a run's text can be far larger than the run. The rest is left out.
constexpr std::size_t most_chunk_bytes = 32U << 20;
/// Following one reference takes about as long as reading the values in this much of eden.
constexpr std::uint64_t scanned_bytes_per_followed_object = 256;
constexpr std::uint64_t always_followed_objects = 1U << 18;

std::uint64_t filter_bit(std::uint64_t key) {
  return std::uint64_t{1} << ((key * 0x9e3779b97f4a7c15U) >> 58);
}

struct SplitRuns {
  std::vector<RunHeader> in_eden;
  std::vector<RunHeader> others;
};

SplitRuns split(std::span<const RunHeader> runs, const HeapMap& map) {
  const RangeSet eden = filled(map, is_eden);
  SplitRuns parts;
  for (const RunHeader& run : runs)
    (eden.contains(run.range.begin) ? parts.in_eden : parts.others).push_back(run);
  return parts;
}

}  // namespace

ValueWriter::ValueWriter(CaptureWorkers& workers, ValueOptions options)
    : workers_(workers), encoding_(workers.heap.encoding()), options_(std::move(options)) {
  for (const ValueLayout::Box& box : options_.layout.boxes) box_filter_ |= filter_bit(box.key);
}

void ValueWriter::write_outside_eden(std::span<const RunHeader> runs, const HeapMap& map) const {
  write_runs(split(runs, map).others, workers_.starts);
}

void ValueWriter::write_eden(std::span<const RunHeader> runs, const HeapMap& map, const RootSet& roots,
                             bool is_keyframe) const {
  const SplitRuns parts = split(runs, map);
  if (parts.in_eden.empty()) return;
  std::vector<Range> ranges;
  for (const RunHeader& run : parts.in_eden) ranges.push_back(run.range);
  const RangeSet eden(std::move(ranges));

  // What was described earlier can point to a new object only through a slot that has changed.
  const std::optional<std::vector<Position>> patched =
      is_keyframe ? std::vector<Position>() : workers_.patched_targets();
  if (!patched) return write_runs(parts.in_eden, workers_.starts);
  std::vector<Address> targets = references_into(eden, parts.others);
  for (const Position target : *patched) targets.push_back(workers_.scale.address(target));
  for (const RootEvent& root : roots.roots) targets.push_back(root.target);
  targets.insert(targets.end(), roots.class_objects.begin(), roots.class_objects.end());
  ObjectStarts marks(encoding_.reserved);
  write_runs(parts.in_eden, mark_reachable(eden, std::move(targets), marks) ? marks : workers_.starts);
}

void ValueWriter::write_runs(std::span<const RunHeader> runs, const ObjectStarts& objects) const {
  const std::vector<ValueLayout::Box>& boxes = options_.layout.boxes;
  workers_.run(runs.size(), [&](std::size_t index, Worker&) {
    ValueEncoder values;
    objects.for_each(runs[index].range, [&](Address object) {
      __builtin_prefetch(pointer_to(object + value_prefetch_bytes));
      const std::uint64_t key = class_key(encoding_, object);
      if (key == options_.layout.string_key) return add_string(object, values);
      if ((box_filter_ & filter_bit(key)) == 0) return;
      const auto box = std::ranges::find(boxes, key, &ValueLayout::Box::key);
      if (box != boxes.end()) add_box(object, *box, values);
    });
    if (values.bytes() > 0)
      workers_.output.add(values.to_chunk({ChunkKind::values, workers_.side(), runs[index].part}));
  });
}

void ValueWriter::add_string(Address string, ValueEncoder& values) const {
  const ValueLayout& layout = options_.layout;
  // A string that is being made has no array yet, and a dead one may point anywhere.
  const Address array = load_reference(encoding_, string + layout.array_offset);
  if (!workers_.starts.contains(array) || class_key(encoding_, array) != layout.byte_array_key) return;
  if (values.bytes() > most_chunk_bytes) return;
  const unsigned is_wide = load<std::uint8_t>(string + layout.coder_offset) & 1;
  const std::uint32_t length = load<std::uint32_t>(array + encoding_.length_offset) >> is_wide;
  const auto* text = static_cast<const std::uint8_t*>(pointer_to(array + layout.elements_offset));
  values.add({workers_.scale.position(string),
              is_wide != 0 ? ValueKind::utf16 : ValueKind::latin1,
              length,
              {text, std::min(length, options_.length) << is_wide}});
}

void ValueWriter::add_box(Address box, const ValueLayout::Box& layout, ValueEncoder& values) const {
  // The word that ends with the field lies inside the object, and one shift extends the sign.
  const auto word = load<std::uint64_t>(box + (layout.offset + layout.bytes - word_bytes));
  const unsigned other_bits = 64 - 8 * layout.bytes;
  const std::uint64_t number = layout.kind == ValueKind::integer
                                   ? static_cast<std::uint64_t>(static_cast<std::int64_t>(word) >> other_bits)
                                   : word >> other_bits;
  values.add({workers_.scale.position(box), layout.kind, number});
}

std::vector<Address> ValueWriter::references_into(const RangeSet& eden,
                                                  std::span<const RunHeader> runs) const {
  std::vector<Address> targets;
  const Range hull{eden.ranges().front().begin, eden.ranges().back().end};
  std::mutex mutex;
  workers_.run(runs.size(), [&](std::size_t index, Worker& worker) {
    std::vector<Address> found;
    workers_.starts.for_each(runs[index].range, [&](Address object) {
      worker.reader.for_each_reference(object, worker.reader.shape(object), workers_.starts,
                                       [&](Address target) {
                                         if (hull.contains(target) && eden.contains(target))
                                           found.push_back(target);
                                       });
    });
    const std::lock_guard lock(mutex);
    targets.insert(targets.end(), found.begin(), found.end());
  });
  return targets;
}

// False if so much of eden is reachable that reading all of it is quicker.
bool ValueWriter::mark_reachable(const RangeSet& eden, std::vector<Address> pending,
                                 ObjectStarts& marks) const {
  ObjectReader& reader = workers_.calling_worker().reader;
  std::uint64_t budget = always_followed_objects + eden.bytes() / scanned_bytes_per_followed_object;
  while (!pending.empty()) {
    const Address object = pending.back();
    pending.pop_back();
    if (!eden.contains(object) || !workers_.starts.contains(object) || marks.contains(object)) continue;
    if (budget-- == 0) return false;
    marks.add(object);
    reader.for_each_reference(object, reader.shape(object), workers_.starts, [&](Address target) {
      if (target != Address::null) pending.push_back(target);
    });
  }
  return true;
}

}  // namespace heapreel
