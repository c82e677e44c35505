#include "runtime/hotspot/java_threads.h"

#include <algorithm>

namespace heapreel::hotspot {

JavaThreads::JavaThreads(const Jvm& jvm) : jvm_(jvm) {
  // A TLAB keeps room at its end for prefetching, and for a filler if the smallest gap could not hold one.
  const std::uint64_t smallest_filler = jvm.encoding.class_offset + word_bytes;
  const std::uint64_t for_filler = smallest_filler > jvm.encoding.alignment ? smallest_filler : 0;
  const std::uint64_t for_prefetch =
      vm_.value<std::uint32_t>("ThreadLocalAllocBuffer::_reserve_for_allocation_prefetch") * word_bytes;
  buffer_reserve_ = align_up(std::max(for_filler, for_prefetch), jvm.encoding.alignment);
  check_layout(
      vm_["ThreadLocalAllocBuffer::_desired_size"] == vm_["ThreadLocalAllocBuffer::_end"] + 2 * word_bytes,
      "a thread's TLAB");
}

std::vector<Address> JavaThreads::list() const {
  const Address list = load(list_);
  const auto* threads = load<const Address*>(list + list_threads_);
  return {threads, threads + load<std::uint32_t>(list + list_length_)};
}

Range JavaThreads::stack(Address thread) const {
  const Address base = load(thread + stack_base_);
  return {Address{raw(base) - load<std::uint64_t>(thread + stack_size_)}, base};
}

Range JavaThreads::frames(Address thread) const {
  const Address sp = load(thread + last_sp_);
  const Range whole = stack(thread);
  return whole.contains(sp) ? Range{sp, whole.end} : Range{};
}

std::vector<Range> JavaThreads::unused_buffers() const {
  std::vector<Range> unused;
  for (const Address thread : list()) {
    const Address top = load(thread + buffer_top_);
    if (top == Address::null) continue;
    unused.push_back({top, load(thread + buffer_end_) + buffer_reserve_});
    check_layout(jvm_.encoding.reserved.contains(top) && top <= unused.back().end, "a thread's TLAB");
  }
  return unused;
}

}  // namespace heapreel::hotspot
