#include "runtime/capture/eden_image.h"

#include <sys/mman.h>
#include <sys/utsname.h>

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "runtime/capture/memory.h"
#include "runtime/capture/pages.h"
#include "tracing/format/bits.h"

namespace heapreel {
namespace {

/// With pages of 4 KiB this is a huge page, and what one page table covers, so such a block moves in one
/// step.
constexpr std::uint64_t smallest_block = 2 << 20;
/// Each block can become a mapping of its own, and a process may have 65,530.
constexpr std::uint64_t most_blocks = 4096;
constexpr int private_memory = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
/// MREMAP_DONTUNMAP, which older headers lack.
constexpr int keep_source_mapped = 4;
constexpr int move_pages = MREMAP_MAYMOVE | MREMAP_FIXED | keep_source_mapped;

void* writable(Address address) { return reinterpret_cast<void*>(raw(address)); }

/// Replaces whatever is there with untouched memory.
void reset(Range range) {
  if (!range.empty() && mmap(writable(range.begin), range.bytes(), PROT_READ | PROT_WRITE,
                             private_memory | MAP_FIXED, -1, 0) == MAP_FAILED)
    throw std::bad_alloc();
}

/// qemu-user 7.2 accepts the flag, but then takes the source for unmapped. A system call that writes there
/// shows it.
bool can_move_pages(Address from, Address to) {
  return mremap(writable(from), page_bytes(), page_bytes(), move_pages, writable(to)) != MAP_FAILED &&
         uname(static_cast<utsname*>(writable(from))) == 0;
}

}  // namespace

EdenImage::EdenImage(Range heap)
    : block_bytes_(std::max(smallest_block, std::bit_ceil(heap.bytes() / most_blocks))) {
  const std::uint64_t span = align_up(heap.bytes(), block_bytes_) + 2 * block_bytes_;
  const std::uint64_t bytes = 2 * span + block_bytes_;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, private_memory, -1, 0);
  if (memory == MAP_FAILED) return;
  const Address image{align_up(raw(address_of(memory)), block_bytes_)};
  distance_ = raw(image) - raw(heap.begin) / block_bytes_ * block_bytes_;
  spares_ = image + span;
  if (!can_move_pages(image, spares_)) {
    munmap(memory, bytes);
    return;
  }
  reserved_ = {address_of(memory), address_of(memory) + bytes};
}

EdenImage::~EdenImage() {
  if (works()) munmap(writable(reserved_.begin), reserved_.bytes());
}

// The source stays mapped, and reads as zeros. So no hole opens, which another thread's mmap could take.
bool EdenImage::move(Address from, Address to) const {
  if (mremap(writable(from), block_bytes_, block_bytes_, move_pages, writable(to)) != MAP_FAILED) return true;
  // A call that fails may have unmapped its target already. msync fails only for memory that is not mapped.
  if (msync(writable(to), block_bytes_, MS_ASYNC) != 0) reset({to, to + block_bytes_});
  return false;
}

void EdenImage::take(const RangeSet& wanted, const RangeSet& free) {
  std::vector<Range> taken;
  for (const Range range : free) {
    for (Address block{align_up(raw(range.begin), block_bytes_)}; block + block_bytes_ <= range.end;
         block += block_bytes_) {
      if (wanted.within({block, block + block_bytes_}).empty() || !move(block, block + distance_)) continue;
      moved_.push_back(block + distance_);
      taken.push_back({block, block + block_bytes_});
      if (spare_blocks_ > 0) move(spare(--spare_blocks_), block);
    }
  }
  std::vector<Range> pages;
  for (const Range range : wanted - RangeSet(std::move(taken))) {
    std::memcpy(writable(range.begin + distance_), pointer_to(range.begin), range.bytes());
    pages.push_back({page_edge_below(range.begin) + distance_, page_edge_above(range.end) + distance_});
  }
  // The same edges are mostly copied again, so their pages are kept until they are not.
  const RangeSet earlier = std::exchange(copied_, RangeSet(std::move(pages)));
  std::vector<Range> in_use = copied_.ranges();
  for (const Address block : moved_) in_use.push_back({block, block + block_bytes_});
  for (const Range range : earlier - RangeSet(std::move(in_use))) reset(range);
}

void EdenImage::recycle() {
  // Eden may have shrunk, so the spare pages that were not needed go.
  release();
  for (const Address block : std::exchange(moved_, {})) {
    if (move(block, spare(spare_blocks_))) ++spare_blocks_;
    reset({block, block + block_bytes_});
  }
}

void EdenImage::release() { reset({spares_, spare(std::exchange(spare_blocks_, 0))}); }

}  // namespace heapreel
