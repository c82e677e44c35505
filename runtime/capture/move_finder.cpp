#include "runtime/capture/move_finder.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/capture/patch_writer.h"

namespace heapreel {
namespace {

/// Following one object takes about as long as scanning this much.
constexpr std::uint64_t scanned_bytes_per_traced_object = 768;
constexpr std::uint64_t prefetch_bytes = 2048;
constexpr std::size_t batch = 128;
constexpr std::size_t targets_per_task = 512;

}  // namespace

// An object that was promoted at its first collection has it too.
bool MoveFinder::has_filler_word(Address object) const {
  return load<std::uint64_t>(object) == encoding_.filler_word;
}

void MoveFinder::note(std::span<const Address> moved, Worker& worker) {
  const ObjectReader& reader = worker.reader;
  const bool writes_slots = !request_.slots_withheld.empty();
  for (const Address object : moved) {
    const Address copy = forwardee(encoding_, reader.memory(object));
    if (!sources_.set(copy, object)) ObjectReader::throw_unparsable(copy);
    if (writes_slots) __builtin_prefetch(pointer_to(copy));
  }
  if (!writes_slots) return;
  for (const Address object : moved) {
    if (!request_.slots_withheld.contains(object)) continue;
    // The forwarding word may have overwritten the original's class, but not its slots.
    const ObjectShape shape =
        worker.reader.shape(reader.reads_image() ? object : forwardee(encoding_, object));
    if (shape.length <= max_inline_elements && !has_tail(shape.layout.shape))
      PatchWriter(workers_, worker).write_object(object, shape, {object, object + shape.bytes});
  }
  workers_.spill_patches(worker, ChunkKind::completions, Side::before);
}

void MoveFinder::scan(const RangeSet& ranges) {
  workers_.run(ranges, [&](Range part, Worker& worker) {
    // Whether an object moved cannot be predicted, so the moved ones are gathered without a branch. Noting
    // them in a row then lets the cache misses overlap.
    std::array<Address, batch> moved{};
    std::size_t count = 0;
    workers_.starts.for_each(part, [&](Address object) {
      __builtin_prefetch(pointer_to(object + prefetch_bytes));
      moved[count] = object;
      count += is_forwarded(encoding_, object) ? 1 : 0;
      if (count == moved.size()) note({moved.data(), std::exchange(count, 0)}, worker);
    });
    note({moved.data(), count}, worker);
  });
}

bool MoveFinder::is_worth_tracing() const {
  const std::uint64_t unexplained = std::ranges::count(sources_.sources(), null_position);
  return workers_.shortcuts == Shortcuts::always ||
         unexplained * scanned_bytes_per_traced_object < request_.traceable.bytes();
}

bool MoveFinder::trace_from(std::span<const Position> outside_targets, Worker& worker) {
  const RangeSet& traceable = request_.traceable;
  const Range hull{traceable.ranges().front().begin, traceable.ranges().back().end};
  std::vector<Address> pending;
  const auto follow = [&](Address target) {
    if (hull.contains(target) && workers_.starts.contains(target) && traceable.contains(target) &&
        workers_.starts.remove(target)) {
      pending.push_back(target);
    }
  };
  for (const Position target : outside_targets) follow(workers_.scale.address(target));
  bool copies_look_like_fillers = false;
  // Each step is taken for a batch of objects, so that their cache misses overlap.
  std::vector<Address> moved;
  while (!pending.empty()) {
    moved.assign(pending.end() - std::min<std::ptrdiff_t>(std::ssize(pending), batch), pending.end());
    pending.resize(pending.size() - moved.size());
    for (const Address object : moved) {
      __builtin_prefetch(pointer_to(object));
      __builtin_prefetch(pointer_to(object + 32));
    }
    std::erase_if(moved, [&](Address object) { return !is_forwarded(encoding_, object); });
    for (const Address object : moved) __builtin_prefetch(pointer_to(forwardee(encoding_, object)));
    note(moved, worker);
    for (const Address object : moved) {
      const Address copy = forwardee(encoding_, object);
      copies_look_like_fillers |= has_filler_word(copy);
      worker.reader.for_each_reference(object, worker.reader.shape(copy), workers_.starts, follow);
    }
  }
  return copies_look_like_fillers;
}

bool MoveFinder::trace() {
  const std::span<const Position> outside_targets = request_.outside_targets;
  std::atomic<bool> copies_look_like_fillers = false;
  workers_.run(align_up(outside_targets.size(), targets_per_task) / targets_per_task,
               [&](std::size_t task, Worker& worker) {
                 const std::span<const Position> rest = outside_targets.subspan(task * targets_per_task);
                 if (trace_from(rest.first(std::min(rest.size(), targets_per_task)), worker))
                   copies_look_like_fillers = true;
               });

  // Compiled code can hold an object that no root or slot points to, so check that every copy has a source.
  std::atomic<bool> complete = true;
  workers_.run(sources_.runs().size(), [&](std::size_t index, Worker& worker) {
    if (std::ranges::count(sources_.sources_of(index), null_position) == 0) return;
    auto source = sources_.sources_of(index).begin();
    workers_.starts.for_each(sources_.runs()[index].range, [&](Address copy) {
      if (*source++ != null_position) return;
      if (copies_look_like_fillers || !has_filler_word(copy) ||
          !worker.reader.shape(copy).layout.may_be_filler)
        complete = false;
    });
  });
  return complete;
}

void MoveFinder::find(MoveRequest request) {
  request_ = std::move(request);
  scan(request_.evacuated - request_.traceable);
  if (!request_.traceable.empty() && !(is_worth_tracing() && trace())) scan(request_.traceable);
  workers_.flush_patches(ChunkKind::completions, Side::before);
  request_ = {};
}

void MoveFinder::add(std::span<const Address> moved, RangeSet slots_withheld) {
  constexpr std::size_t objects_per_task = 1U << 14;
  request_ = {.slots_withheld = std::move(slots_withheld)};
  workers_.run(align_up(moved.size(), objects_per_task) / objects_per_task,
               [&](std::size_t task, Worker& worker) {
                 const std::span<const Address> rest = moved.subspan(task * objects_per_task);
                 note(rest.first(std::min(rest.size(), objects_per_task)), worker);
               });
  workers_.flush_patches(ChunkKind::completions, Side::before);
  request_ = {};
}

}  // namespace heapreel
