#include "runtime/hotspot/g1_pins.h"

#include <numeric>

namespace heapreel::hotspot {
namespace {

/// A G1RegionPinCache.
struct PinCache {
  std::uint32_t region;
  std::int64_t change;
};

}  // namespace

G1Pins::G1Pins(const Jvm& jvm) : threads_(jvm) {
  constexpr const char* count = "HeapRegion::_pinned_object_count|G1HeapRegion::_pinned_object_count";
  if (!jvm.vm.has(count)) return;
  check_layout(jvm.release.thread_pin_cache != 0, "G1's pins");
  region_count_ = jvm.vm[count];
  thread_cache_ = jvm.vm["ThreadShadow::_pending_exception"] + jvm.release.thread_pin_cache;
}

std::vector<std::size_t> G1Pins::pinned(Address table, std::size_t regions) const {
  if (region_count_ == 0) return {};
  std::vector<std::int64_t> counts(regions);
  std::vector<std::size_t> found;
  for (const Address thread : threads_.list()) {
    const auto cache = load<PinCache>(thread + thread_cache_);
    if (cache.change == 0) continue;
    if (cache.region >= regions) {
      // This build keeps something else there, so any region may be pinned.
      found.resize(regions);
      std::iota(found.begin(), found.end(), 0);
      return found;
    }
    counts[cache.region] += cache.change;
  }
  for (std::size_t index = 0; index < regions; ++index) {
    const Address region = load(table + index * word_bytes);
    if (region != Address::null && counts[index] + load<std::int64_t>(region + region_count_) != 0)
      found.push_back(index);
  }
  return found;
}

}  // namespace heapreel::hotspot
