#include "runtime/hotspot/shenandoah_heap.h"

#include "runtime/capture/concurrent_view.h"

namespace heapreel::hotspot {
namespace {

/// The start of a ShenandoahMarkingContext.
struct MarkingContext {
  std::int32_t unit_shift;
  Address heap;
  std::uint64_t heap_words;
  Address bitmap;
  std::uint64_t bit_count;
  Address highest_marks;
  Address marked_tops;         ///< One for each region.
  Address biased_marked_tops;  ///< The same, to be indexed by an address over the size of a region.
};

}  // namespace

ShenandoahHeap::ShenandoahHeap(const Jvm& jvm) : jvm_(jvm) {
  const VmStructs& vm = jvm.vm;
  using enum ShenandoahRegion::Use;
  for (const auto& [name, use] : std::initializer_list<std::pair<std::string, ShenandoahRegion::Use>>{
           {"_empty_uncommitted", empty},
           {"_empty_committed", empty},
           {"_regular", regular},
           {"_pinned", pinned},
           {"_humongous_start", humongous_start},
           {"_pinned_humongous_start", humongous_start},
           {"_humongous_cont", humongous_rest},
           {"_cset", collection_set},
           {"_pinned_cset", collection_set},
           {"_trash", trash}}) {
    const std::uint64_t number = vm["ShenandoahHeapRegion::" + name];
    uses_.resize(std::max(uses_.size(), number + 1));
    uses_[number] = use;
  }

  const Range heap = jvm.encoding.reserved;
  const auto region_bytes = vm.value<std::uint64_t>("ShenandoahHeapRegion::RegionSizeBytes");
  for (Address field = jvm.heap; field < jvm.heap + vm["ShenandoahHeap"]; field += word_bytes) {
    const std::optional<MarkingContext> context = jvm.safe.read<MarkingContext>(load(field));
    if (!context || context->heap != heap.begin || context->heap_words != heap.bytes() / word_bytes ||
        context->biased_marked_tops + raw(heap.begin) / region_bytes * word_bytes != context->marked_tops)
      continue;
    check_layout(word_bytes << context->unit_shift == jvm.encoding.alignment,
                 "the size of Shenandoah's marks");
    bitmap_ = context->bitmap;
    marked_tops_ = context->marked_tops;
  }
  check_layout(bitmap_ != Address::null && region_bytes % zone_granule_bytes == 0, "Shenandoah's marks");
}

std::vector<ShenandoahRegion> ShenandoahHeap::regions() const {
  const VmStructs& vm = jvm_.vm;
  const std::uint64_t state = vm["ShenandoahHeapRegion::_state"];
  const std::uint64_t top = vm["ShenandoahHeapRegion::_top"];
  const auto bytes = vm.value<std::uint64_t>("ShenandoahHeapRegion::RegionSizeBytes");
  const Address table = load(jvm_.heap + vm["ShenandoahHeap::_regions"]);
  std::vector<ShenandoahRegion> found(load<std::uint64_t>(jvm_.heap + vm["ShenandoahHeap::_num_regions"]));
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Address region = load(table + index * word_bytes);
    const Address bottom = jvm_.encoding.reserved.begin + index * bytes;
    found[index] = {uses_.at(load<std::uint32_t>(region + state)),
                    {bottom, bottom + bytes},
                    load(region + top),
                    load(marked_tops_ + index * word_bytes)};
  }
  return found;
}

std::uint8_t ShenandoahHeap::state() const {
  if (!has_found_state()) return 0;
  // It also says whether what was read before is still good.
  std::atomic_thread_fence(std::memory_order_acquire);
  return __atomic_load_n(static_cast<const std::uint8_t*>(pointer_to(state_)), __ATOMIC_ACQUIRE) &
         shenandoah_state::all;
}

void ShenandoahHeap::begin_search() {
  if (has_found_state()) return;
  const auto* first = static_cast<const std::uint8_t*>(pointer_to(jvm_.heap));
  bytes_before_.assign(first, first + jvm_.vm["ShenandoahHeap"]);
}

// The byte has a cache line to itself, so nothing near it changes.
void ShenandoahHeap::end_search() {
  if (has_found_state()) return;
  constexpr std::size_t padding = 48;
  const auto* now = static_cast<const std::uint8_t*>(pointer_to(jvm_.heap));
  const auto is_unchanged = [&](std::size_t first) {
    return std::memcmp(now + first, &bytes_before_[first], padding) == 0;
  };
  for (std::size_t at = jvm_.vm["ShenandoahHeap::_regions"]; at + padding < bytes_before_.size(); ++at) {
    if (bytes_before_[at] != 0 || (now[at] & shenandoah_state::all) != shenandoah_state::marking ||
        !is_unchanged(at - padding) || !is_unchanged(at + 1))
      continue;
    check_layout(!has_found_state(), "Shenandoah's state");
    state_ = jvm_.heap + at;
  }
}

}  // namespace heapreel::hotspot
