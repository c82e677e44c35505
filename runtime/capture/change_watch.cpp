#include "runtime/capture/change_watch.h"

#include <algorithm>
#include <mutex>

#include "runtime/capture/patch_writer.h"
#include "runtime/capture/processor.h"

namespace heapreel {

ChangeWatch::ChangeWatch(CaptureWorkers& workers)
    : workers_(workers),
      origin_(workers.heap.encoding().reserved.begin),
      hashes_(workers.heap.encoding().reserved.bytes() / card_bytes + 1) {}

RangeSet ChangeWatch::cards_of(const RangeSet& ranges) const {
  std::vector<Range> cards;
  for (const Range range : ranges) {
    cards.push_back({start_of(card_of(range.begin)), start_of(card_of(range.end + (card_bytes - 1)))});
  }
  return RangeSet(std::move(cards)) & watched_;
}

// Two watched ranges can share a card. They then overwrite each other's hash and always seem changed: that
// costs a few bytes and misses nothing.
template <typename Changed>
void ChangeWatch::rehash(Range range, const Changed& changed) {
  Address stretch = range.begin;
  for (Address at = range.begin; at < range.end;) {
    const std::uint64_t card = card_of(at);
    const Address end = std::min(range.end, start_of(card + 1));
    const std::uint64_t hash = hash_memory(pointer_to(at), end - at) + raw(at);
    const std::atomic_ref stored(hashes_[card]);
    if (stored.load(std::memory_order_relaxed) == hash) {
      if (stretch < at) changed(Range{stretch, at});
      stretch = end;
    } else {
      stored.store(hash, std::memory_order_relaxed);
    }
    at = end;
  }
  if (stretch < range.end) changed(Range{stretch, range.end});
}

void ChangeWatch::watch(const RangeSet& ranges) {
  watched_ = watched_ | ranges;
  may_point_to_young_ = may_point_to_young_ | ranges;
  workers_.run(cards_of(ranges), [&](Range part, Worker&) { rehash(part, [](Range) {}); });
}

void ChangeWatch::watch_as_changed(const RangeSet& ranges) {
  watched_ = watched_ | ranges;
  may_point_to_young_ = may_point_to_young_ | ranges;
  for (const Range range : ranges) {
    std::fill(&hashes_[card_of(range.begin)], &hashes_[card_of(range.end + (card_bytes - 1))], 0);
  }
}

RangeSet ChangeWatch::untouched(const RangeSet& tenured) {
  // Below this size, hashing everything costs about as much as the page faults that tracking would cause.
  constexpr std::uint64_t tracked_from_bytes = 128 << 20;
  const RangeSet ranges = watched_ & tenured;
  tracking_pays_ = ranges.bytes() >= tracked_from_bytes;
  if (!tracker_ && (workers_.shortcuts == Shortcuts::where_quicker ? tracking_pays_
                                                                   : workers_.shortcuts == Shortcuts::always))
    tracker_.emplace(workers_.heap.encoding().reserved);
  return tracker_ ? tracker_->untouched(ranges) : RangeSet();
}

WriteTracking ChangeWatch::tracking() const {
  if (tracker_) return tracker_->works() ? WriteTracking::on : WriteTracking::off;
  return tracking_pays_ ? WriteTracking::off : WriteTracking::not_needed;
}

void ChangeWatch::write_changes(const RangeSet& tenured) {
  may_point_to_young_ = may_point_to_young_ | write_changes_in(watched_ - untouched(tenured));
  // A light recording never calls write_young_slots, and the set must not grow without bound.
  constexpr std::size_t most_ranges = 1U << 16;
  if (may_point_to_young_.ranges().size() > most_ranges) may_point_to_young_ = watched_;
}

// Every young object moves, so a slot that still points to one has changed again.
void ChangeWatch::write_young_slots() {
  may_point_to_young_ = write_changes_in(cards_of(may_point_to_young_));
}

void ChangeWatch::prefetch(Range cards) const {
  constexpr std::uint64_t line_bytes = 64;
  constexpr std::uint64_t most_bytes = 4096;
  __builtin_prefetch(&hashes_[card_of(cards.begin)]);
  workers_.starts.prefetch(cards.begin);
  // The first slots belong to an object that begins a little earlier.
  const Address end = std::min(cards.end, cards.begin + most_bytes);
  for (Address at{raw(cards.begin) - line_bytes}; at < end; at += line_bytes)
    __builtin_prefetch(pointer_to(at));
}

std::vector<std::vector<Range>> ChangeWatch::share_out(const RangeSet& cards) const {
  constexpr std::size_t most_parts = 128;
  const std::uint64_t task_bytes = workers_.task_bytes();
  std::vector<std::vector<Range>> tasks;
  std::uint64_t bytes = task_bytes;
  for (Range rest : cards) {
    while (!rest.empty()) {
      if (bytes >= task_bytes || tasks.back().size() == most_parts) {
        tasks.emplace_back();
        bytes = 0;
      }
      const Address end = std::min(rest.end, start_of(card_of(rest.begin + task_bytes)));
      bytes += end - rest.begin;
      tasks.back().push_back({std::exchange(rest.begin, end), end});
    }
  }
  return tasks;
}

RangeSet ChangeWatch::write_changes_in(const RangeSet& cards) {
  const std::vector<std::vector<Range>> tasks = share_out(cards);
  std::mutex mutex;
  std::vector<Address> tailed;
  std::vector<std::vector<Range>> stretches(tasks.size());
  // Finding a long array's start takes long, so one task tells the next.
  std::atomic<Address> last_holder = Address::null;
  workers_.run(tasks.size(), [&](std::size_t task, Worker& worker) {
    const std::vector<Range>& parts = tasks[task];
    PatchWriter writer(workers_, worker);
    std::vector<Address> found;
    const Address first = parts.front().begin;
    Address previous = last_holder;
    if (previous >= first ||
        (previous != Address::null && previous + worker.reader.shape(previous).bytes <= first))
      previous = Address::null;
    Address searched = previous == Address::null ? Address::null : first;
    std::size_t prefetched = 0;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      // Scattered cards are all cache misses, and these can overlap.
      constexpr std::size_t parts_ahead = 4;
      for (; prefetched < std::min(index + parts_ahead, parts.size()); ++prefetched)
        prefetch(parts[prefetched]);
      if (const Address begin = watched_.range_at(parts[index].begin).begin; begin > searched) {
        searched = begin;
        previous = Address::null;
      }
      rehash(parts[index], [&](Range stretch) {
        // Search back only to the previous stretch, so that a long array's start is searched for once.
        previous = std::max(previous,
                            workers_.starts.last_in({std::exchange(searched, stretch.begin), stretch.begin}));
        writer.write_range(stretch, previous, found);
        stretches[task].push_back(stretch);
      });
    }
    if (previous != Address::null) last_holder = previous;
    workers_.spill_patches(worker, ChunkKind::patches, workers_.side());
    const std::lock_guard lock(mutex);
    tailed.insert(tailed.end(), found.begin(), found.end());
  });
  std::sort(tailed.begin(), tailed.end());
  tailed.erase(std::unique(tailed.begin(), tailed.end()), tailed.end());
  write_whole_objects(tailed, ChunkKind::patches, workers_);
  std::vector<Range> changed;
  for (const std::vector<Range>& some : stretches) changed.insert(changed.end(), some.begin(), some.end());
  return RangeSet(std::move(changed));
}

}  // namespace heapreel
