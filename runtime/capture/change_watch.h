// Finds what changed in objects that the trace already describes. A collector's card table misses stores (of
// null, above all), so this keeps a hash of each 512-byte card instead.
#pragma once

#include "runtime/capture/capture_workers.h"
#include "runtime/capture/write_tracker.h"
#include "tracing/format/sparse_table.h"

namespace heapreel {

class ChangeWatch {
 public:
  explicit ChangeWatch(CaptureWorkers& workers);

  /// Starts watching ranges whose slots the trace has, as they are now.
  void watch(const RangeSet& ranges);
  /// Starts watching ranges that may have changed since the trace got their slots.
  void watch_as_changed(const RangeSet& ranges);
  void forget(const RangeSet& ranges) { watched_ = watched_ - ranges; }

  /// Writes patches for every watched card that has changed.
  /// Only in `tenured`, which is likely to stay where it is, are written pages tracked.
  void write_changes(const RangeSet& tenured);
  /// The same after a collection that wrote only to slots that pointed into the young generation. Such a slot
  /// was written by the program since the previous collection, or by that collection, so few cards are
  /// hashed.
  void write_young_slots();

  WriteTracking tracking() const;

 private:
  static constexpr std::uint64_t card_bytes = 512;

  std::uint64_t card_of(Address address) const { return (address - origin_) / card_bytes; }
  Address start_of(std::uint64_t card) const { return origin_ + card * card_bytes; }
  /// The watched parts of the cards that the ranges touch.
  RangeSet cards_of(const RangeSet& ranges) const;
  RangeSet untouched(const RangeSet& tenured);
  /// Cuts the cards into tasks, in ascending order, each of few ranges and about `task_bytes`.
  std::vector<std::vector<Range>> share_out(const RangeSet& cards) const;
  void prefetch(Range cards) const;
  /// Returns the cards that had changed.
  RangeSet write_changes_in(const RangeSet& cards);
  /// Updates the hashes of `range`, and calls `changed` for each stretch of cards whose hash was different.
  template <typename Changed>
  void rehash(Range range, const Changed& changed);

  CaptureWorkers& workers_;
  Address origin_;
  SparseTable<std::uint64_t> hashes_;
  RangeSet watched_;
  RangeSet may_point_to_young_;  ///< Includes every watched slot that does.
  bool tracking_pays_ = false;
  std::optional<WriteTracker> tracker_;
};

}  // namespace heapreel
