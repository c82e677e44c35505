// Keeps the bytes of an evacuated eden, so that they can be read while the program fills it again.
//
// Nothing is copied: `mremap` moves eden's pages out of the heap, and moves in the pages of the previous
// image, so that the program need not fault in new ones. The runtime expects nothing of a free eden's
// contents. Pages move in aligned blocks, each by itself, because one call cannot span two of the kernel's
// mappings. What fills no whole block is copied.
#pragma once

#include "tracing/format/range_set.h"

namespace heapreel {

class EdenImage {
 public:
  /// `heap` is private, anonymous memory.
  explicit EdenImage(Range heap);
  EdenImage(const EdenImage&) = delete;
  EdenImage& operator=(const EdenImage&) = delete;
  ~EdenImage();

  /// False if the kernel cannot move pages so (Linux 5.7), or the address space is limited.
  bool works() const { return !reserved_.empty(); }
  /// What to add to an address of the heap to get its place in the image.
  std::uint64_t distance() const { return distance_; }
  /// The memory that it holds between two pauses.
  std::uint64_t spare_bytes() const { return spare_blocks_ * block_bytes_; }

  /// While the program is stopped. `wanted` goes into the image. The contents of `free`, which includes it,
  /// may be replaced.
  void take(const RangeSet& wanted, const RangeSet& free);
  /// Once the image has been read: its pages become the spare ones.
  void recycle();
  /// Gives the spare pages back to the system.
  void release();

 private:
  Address spare(std::size_t block) const { return spares_ + block * block_bytes_; }
  bool move(Address from, Address to) const;

  const std::uint64_t block_bytes_;
  Range reserved_;  ///< The image, which is laid out like the heap, and then the spare blocks in a row.
  std::uint64_t distance_ = 0;
  Address spares_{};
  std::size_t spare_blocks_ = 0;
  std::vector<Address> moved_;  ///< The blocks of the image that came from the heap.
  RangeSet copied_;             ///< The parts of the image that were copied into.
};

}  // namespace heapreel
