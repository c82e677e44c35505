// The allocation sites of the sampled objects that may still exist, by id.
#pragma once

#include <span>
#include <vector>

#include "rebuild/replay/block_list.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

class SampleTable {
 public:
  /// `samples` is in ascending order of id.
  void add(std::span<const SampleRecord> samples);
  /// Forgets objects that are gone, once there are enough of them to pay for the search. `heap` is decoded.
  void prune(const BlockList& heap);

  const std::vector<SampleRecord>& all() const { return samples_; }

  /// Makes `find` quick. Call it after the last change.
  void index();
  /// Null for an object that was not sampled. Thread-safe.
  const SampleRecord* find(ObjectId id) const { return filter_[bit_of(id)] ? search(id) : nullptr; }

 private:
  std::size_t bit_of(ObjectId id) const { return (raw(id) * 0x9e3779b97f4a7c15U) >> filter_shift_; }
  const SampleRecord* search(ObjectId id) const;

  std::vector<SampleRecord> samples_;
  std::size_t size_after_pruning_ = 0;
  std::vector<bool> filter_;
  unsigned filter_shift_ = 0;
};

}  // namespace heapreel
