// Serial and Parallel: eden, two survivor spaces and one old space, each filled from its bottom.
#include <algorithm>

#include "runtime/hotspot/collector.h"
#include "runtime/hotspot/pending_request.h"

namespace heapreel::hotspot {
namespace {

/// Where one collector keeps its spaces.
struct Places {
  Address eden, from, to, old;  ///< Each holds a pointer to a space; the survivors' are swapped.
  std::uint64_t bottom, top, end;
  Address young_low, young_high, old_low, old_high;  ///< Each holds a bound of the committed memory.
  Address old_limit;  ///< Holds the address up to which the old space can grow.
};

Places serial_places(const Jvm& jvm) {
  const VmStructs& vm = jvm.vm;
  const Address young = load(jvm.heap + vm["GenCollectedHeap::_young_gen|SerialHeap::_young_gen"]);
  const Address old = load(jvm.heap + vm["GenCollectedHeap::_old_gen|SerialHeap::_old_gen"]);
  const std::uint64_t low = vm["Generation::_virtual_space"] + vm["VirtualSpace::_low"];
  const std::uint64_t high = vm["Generation::_virtual_space"] + vm["VirtualSpace::_high"];
  return {young + vm["DefNewGeneration::_eden_space"],
          young + vm["DefNewGeneration::_from_space"],
          young + vm["DefNewGeneration::_to_space"],
          old + vm["TenuredGeneration::_the_space"],
          vm["Space::_bottom|ContiguousSpace::_bottom"],
          vm["ContiguousSpace::_top"],
          vm["Space::_end|ContiguousSpace::_end"],
          young + low,
          young + high,
          old + low,
          old + high,
          old + vm["Generation::_virtual_space"] + vm["VirtualSpace::_high_boundary"]};
}

Places parallel_places(const Jvm& jvm) {
  const VmStructs& vm = jvm.vm;
  const Address young = vm.value("ParallelScavengeHeap::_young_gen");
  const Address old = vm.value("ParallelScavengeHeap::_old_gen");
  const Address young_memory = load(young + vm["PSYoungGen::_virtual_space"]);
  const Address old_memory = load(old + vm["PSOldGen::_virtual_space"]);
  const std::uint64_t low = vm["PSVirtualSpace::_committed_low_addr"];
  const std::uint64_t high = vm["PSVirtualSpace::_committed_high_addr"];
  return {young + vm["PSYoungGen::_eden_space"],
          young + vm["PSYoungGen::_from_space"],
          young + vm["PSYoungGen::_to_space"],
          old + vm["PSOldGen::_object_space"],
          vm["MutableSpace::_bottom"],
          vm["MutableSpace::_top"],
          vm["MutableSpace::_end"],
          young_memory + low,
          young_memory + high,
          old_memory + low,
          old_memory + high,
          old_memory + vm["PSVirtualSpace::_reserved_high_addr"]};
}

class Generational final : public Collector {
 public:
  explicit Generational(const Jvm& jvm)
      : jvm_(jvm),
        places_(jvm.collector == CollectorName::serial ? serial_places(jvm) : parallel_places(jvm)),
        request_(jvm),
        resizing_writes_(jvm.collector == CollectorName::parallel && jvm.vm.is_on("AlwaysPreTouch")) {
    for (const Region& region : map().regions) {
      check_layout(jvm.encoding.reserved.contains(region.space.bottom), "the heap's spaces");
    }
  }

  RangeSet tenured() const override { return RangeSet({space(places_.old, SpaceKind::old).used()}); }

  std::uint64_t used_bytes() const override { return filled(map()).bytes(); }

  HeapMap begin() override {
    request_.find();
    earlier_ = map();
    return earlier_;
  }

  // These collectors compact the heap when the old space may not hold what is promoted, or the failed
  // allocation. Before JDK 25 they do so in the same pause, and also if the old space had to grow (Serial) or
  // has less room left than they expect the next collection to promote (Parallel).
  Outlook outlook(const PauseCause& cause, std::uint64_t likely_copied) const override {
    const Space eden = space(places_.eden, SpaceKind::eden);
    const Space old = space(places_.old, SpaceKind::old);
    const std::optional<std::uint64_t> request = request_.young_request(cause.collections);
    // Without the JVM's counters, Parallel's estimate is not known.
    if (!cause.has_counters && jvm_.collector == CollectorName::parallel) return Outlook::unknown;
    // An empty eden, or objects in both survivor spaces, mean that a young collection has just been in vain.
    if (!request || *request > (eden.end - eden.bottom) / 2 || eden.used().empty() || pretenures_ ||
        (!space(places_.to, SpaceKind::survivor).used().empty() &&
         !space(places_.from, SpaceKind::survivor).used().empty()))
      return Outlook::unknown;
    const std::uint64_t young = filled(earlier_, is_young).bytes();
    const Address limit = jvm_.release.allocates_before_finish ? old.end : load(places_.old_limit);
    // Buffers waste up to an eighth of what is copied.
    const double room_per_byte = 1.125 * (1 + estimate_growth(cause));
    const auto has_room = [&](std::uint64_t promoted) {
      constexpr std::uint64_t buffer_waste = 1 << 20;
      const auto needed = static_cast<std::uint64_t>(room_per_byte * static_cast<double>(promoted));
      return limit - old.top > needed + cause.expected_promotion + buffer_waste;
    };
    if (resizing_writes_ && resizes_) return Outlook::unknown;
    return has_room(young)           ? Outlook::copies
           : has_room(likely_copied) ? Outlook::likely_copies
                                     : Outlook::unknown;
  }

  Outcome end(const PauseResult& pause) override {
    Outcome outcome{map()};
    if (jvm_.release.allocates_before_finish)
      outcome.map.unused = RangeSet({request_.granted(outcome.map.regions)});
    const Range young_memory{load(places_.young_low), load(places_.young_high)};
    outcome.info.kind = pause.full ? GcKind::full : pause.collected ? GcKind::young : GcKind::other;
    outcome.compacted = pause.full;
    if (outcome.info.kind != GcKind::young) return outcome;

    std::vector<Range> young;
    for (const Region& region : earlier_.regions) {
      if (is_young(region.space.kind)) young.push_back(region.space.used());
    }
    const RangeSet collected(std::move(young));
    // The copies go to the survivor space that was empty.
    const RangeSet left =
        RangeSet({space(places_.eden, SpaceKind::eden).used(), space(places_.to, SpaceKind::survivor).used(),
                  space(places_.from, SpaceKind::survivor).used()}) -
        outcome.map.unused;
    if (!(left & collected).empty()) {
      // Objects are left behind, so promotion failed. JDK 17 and 21 would have gone on to a full collection:
      // there, it can only be a block that PendingRequest failed to find.
      check_layout(!jvm_.release.allocates_before_finish, "the allocation that caused a collection");
      outcome.unmoved = collected;
      outcome.moves_complete = false;
      outcome.info.evacuation_failed = true;
      return outcome;
    }
    // Resizing can give back, or write to, the memory that holds the forwarding words.
    if (!resizing_writes_ || has_same_bounds(outcome.map))
      outcome.evacuated = collected & RangeSet({young_memory});
    outcome.moves_complete = outcome.evacuated == collected;
    outcome.only_young_slots_changed = true;
    return outcome;
  }

  std::uint64_t committed_bytes() const override {
    return (load(places_.young_high) - load(places_.young_low)) +
           (load(places_.old_high) - load(places_.old_low));
  }

 private:
  // The most that Parallel's estimate of the next promotion rises for each byte that is promoted now. The
  // estimate is a moving average plus some deviations, and its first samples weigh more.
  double estimate_growth(const PauseCause& cause) const {
    if (!jvm_.release.allocates_before_finish || jvm_.collector != CollectorName::parallel) return 0;
    const double weight = std::max(policy_weight_, 1 / static_cast<double>(cause.scavenges + 1));
    return weight + padding_ * weight * (1 - weight);
  }

  double number_flag(const std::string& name) const {
    return static_cast<double>(jvm_.vm.flag(name).value_or(Flag{}).value);
  }

  Space space(Address place, SpaceKind kind) const {
    const Address space = load(place);
    return {kind, load(space + places_.bottom), load(space + places_.top), load(space + places_.end)};
  }

  HeapMap map() const {
    HeapMap map{{{space(places_.old, SpaceKind::old)},
                 {space(places_.eden, SpaceKind::eden)},
                 {space(places_.from, SpaceKind::survivor)},
                 {space(places_.to, SpaceKind::survivor)}}};
    std::ranges::sort(map.regions, {}, [](const Region& region) { return region.space.bottom; });
    return map;
  }

  bool has_same_bounds(const HeapMap& later) const {
    const auto bounds = [](const Region& region) {
      return is_young(region.space.kind) ? Range{region.space.bottom, region.space.end} : Range{};
    };
    return std::ranges::equal(earlier_.regions, later.regions, {}, bounds, bounds);
  }

  const Jvm& jvm_;
  const Places places_;
  PendingRequest request_;
  const bool resizing_writes_;
  const bool resizes_ = jvm_.vm.is_on("UseAdaptiveSizePolicy");
  const bool pretenures_ = jvm_.vm.is_on("PretenureSizeThreshold");
  const double policy_weight_ = number_flag("AdaptiveSizePolicyWeight") / 100;
  const double padding_ = number_flag("PromotedPadding");
  HeapMap earlier_;
};

}  // namespace

std::unique_ptr<Collector> make_generational(const Jvm& jvm) { return std::make_unique<Generational>(jvm); }

}  // namespace heapreel::hotspot
