#include "runtime/capture/change_watch.h"

#define XXH_DISPATCH_DISABLE_REPLACE
#include <xxh_x86dispatch.h>

#include <algorithm>
#include <mutex>

#include "runtime/capture/patch_writer.h"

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
    const std::uint64_t hash = XXH3_64bits_dispatch(pointer_to(at), end - at) + raw(at);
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

RangeSet ChangeWatch::write_changes_in(const RangeSet& cards) {
  std::mutex mutex;
  std::vector<Address> tailed;
  std::vector<Range> changed;
  // A task takes all the cards of one stretch of the heap, however scattered they are.
  std::vector<Range> tasks;
  const std::uint64_t task_bytes = workers_.task_bytes();
  for (const Range range : cards) {
    tasks.push_back({origin_ + (range.begin - origin_) / task_bytes * task_bytes,
                     origin_ + ((range.end - origin_ - 1) / task_bytes + 1) * task_bytes});
  }
  workers_.run(RangeSet(std::move(tasks)), [&](Range task, Worker& worker) {
    PatchWriter writer(workers_, worker);
    std::vector<Address> found;
    std::vector<Range> stretches;
    Address searched = Address::null;
    Address previous = Address::null;
    for (const Range part : cards.within(task)) {
      if (const Address begin = watched_.range_at(part.begin).begin; begin > searched) {
        searched = begin;
        previous = Address::null;
      }
      rehash(part, [&](Range stretch) {
        // Search back only to the previous stretch, so that a long array's start is searched for once.
        previous = std::max(previous,
                            workers_.starts.last_in({std::exchange(searched, stretch.begin), stretch.begin}));
        writer.write_range(stretch, previous, found);
        stretches.push_back(stretch);
      });
    }
    workers_.spill_patches(worker, ChunkKind::patches, workers_.side());
    const std::lock_guard lock(mutex);
    tailed.insert(tailed.end(), found.begin(), found.end());
    changed.insert(changed.end(), stretches.begin(), stretches.end());
  });
  std::sort(tailed.begin(), tailed.end());
  tailed.erase(std::unique(tailed.begin(), tailed.end()), tailed.end());
  write_whole_objects(tailed, ChunkKind::patches, workers_);
  return RangeSet(std::move(changed));
}

}  // namespace heapreel
