#include "runtime/hotspot/hotspot_heap.h"

#include <algorithm>

#include "runtime/hotspot/mappings.h"

namespace heapreel::hotspot {

HotSpotHeap::HotSpotHeap(const void* inside, NameRegistry& names, const std::function<void()>& pass_safepoint)
    : jvm_(inside),
      reader_(jvm_),
      threads_(jvm_),
      concurrent_(make_concurrent(jvm_)),
      counters_(concurrent_ ? nullptr : std::make_unique<GcCounters>(jvm_, pass_safepoint)),
      collector_(concurrent_                           ? nullptr
                 : jvm_.collector == CollectorName::g1 ? make_g1(jvm_)
                                                       : make_generational(jvm_)),
      classes_(jvm_, reader_, names),
      tails_(jvm_, reader_),
      global_roots_(jvm_),
      thread_roots_(jvm_, reader_, threads_, names),
      counted_(counters_ ? counters_->read() : GcCounters::Reading()) {}

RangeSet HotSpotHeap::made_at_start() const {
  return collector_ && counted_.collections == 0 ? collector_->tenured() : RangeSet({jvm_.encoding.reserved});
}

// A heap in a file or in reserved huge pages is mapped from a device, and NUMA binds each page to a node.
bool HotSpotHeap::has_movable_pages() const {
  const VmStructs& vm = jvm_.vm;
  if (vm.is_on("UseNUMA") || (vm.is_on("UseLargePages") && !vm.is_on("UseTransparentHugePages")))
    return false;
  const std::vector<Mapping> mappings = mappings_in(jvm_.encoding.reserved);
  return !mappings.empty() && std::ranges::all_of(mappings, &Mapping::is_private);
}

Opening HotSpotHeap::begin_collection() {
  // A collection that the agent did not see may have unloaded classes.
  if (has_collected()) classes_.refresh();
  Opening opening{collector_->begin()};
  add_unused(opening.map);
  filled_ = filled(opening.map);
  const std::uint64_t young = filled(opening.map, is_young).bytes();
  const std::uint64_t likely_copied =
      lately_copied_ ? std::clamp(3 * *lately_copied_, young / 4, young) : young;
  opening.outlook = collector_->outlook(counters_->cause(), likely_copied);
  if (has_collected())
    opening.gap = "the JVM collected without telling the agent, as for a class histogram or a heap dump";
  counted_ = counters_->read();
  return opening;
}

Outcome HotSpotHeap::end_collection() {
  Outcome outcome = collector_->end(counters_->pause_since(counted_));
  if (outcome.compacted || outcome.marked) classes_.refresh();
  add_unused(outcome.map);
  if (collects(outcome.info.kind) && !outcome.compacted) {
    const std::uint64_t copied = (filled(outcome.map) - filled_).bytes() + outcome.unmoved.bytes();
    // It fades as slowly as the collectors' own averages, on which they decide to compact.
    lately_copied_ = std::max(copied, lately_copied_.value_or(0) / 10 * 9);
  }
  counters_->describe(counted_, outcome.info);
  add_sizes(outcome.info);
  counted_ = counters_->read();
  return outcome;
}

CollectionInfo HotSpotHeap::end_observation() {
  CollectionInfo info;
  add_sizes(info);
  return info;
}

void HotSpotHeap::add_sizes(CollectionInfo& info) {
  info.committed_bytes = committed_bytes();
  info.metaspace_bytes = native_memory_.metaspace_bytes();
  info.direct_bytes = native_memory_.direct_bytes(classes_.nio_bits());
  classes_.count_classes(info);
}

void HotSpotHeap::add_unused(HeapMap& map) {
  std::vector<Range> unused = threads_.unused_buffers();
  for (const Region& region : map.regions) {
    if (region.space.kind != SpaceKind::humongous) continue;
    const Address object = region.space.bottom;
    const Layout* found = layout(class_key(jvm_.encoding, object), true);
    if (found == nullptr) ObjectReader::throw_unparsable(object);
    const std::uint32_t length = length_of(*this, jvm_.encoding, object, *found);
    unused.push_back({object + size_of(jvm_.encoding, *found, length), region.space.top});
  }
  map.unused = map.unused | RangeSet(std::move(unused));
}

RootSet HotSpotHeap::roots(const ObjectStarts& starts) {
  RootSet set;
  classes_.add_class_objects(set);
  set.roots.reserve(root_count_ + root_count_ / 8);
  const RootSink sink{starts, set.roots};
  global_roots_.add_storages(sink, thread_roots_.add(sink));
  global_roots_.add_class_data(sink);
  root_count_ = set.roots.size();
  return set;
}

}  // namespace heapreel::hotspot
