// G1: equal regions, each eden, survivor, old or part of one humongous object. It does not say which regions
// a pause collected, so the table of regions is compared before and after.
#include "runtime/hotspot/collector.h"
#include "runtime/hotspot/g1_pins.h"

namespace heapreel::hotspot {
namespace {

/// The start of a MarkBitMap.
struct Bitmap {
  Address covered;
  std::uint64_t covered_words;
  std::uint32_t shift;
  const std::uint64_t* bits;
  std::uint64_t bit_count;
};

struct G1Region {
  Space space;  ///< Of kind `unknown` if the region is free or not committed.
  Address marked_below{};
  std::uint64_t liveness = 0;
  bool continues = false;  ///< The humongous object of the region before it.

  bool is_used() const { return space.kind != SpaceKind::unknown; }
};

class G1 final : public Collector {
 public:
  explicit G1(const Jvm& jvm) : jvm_(jvm) {
    find_bitmap();
    check_layout(jvm.safe.read(load(table_ + vm_["G1HeapRegionTable::_base"])).has_value(), "G1's regions");
  }

  RangeSet tenured() const override {
    std::vector<Range> used;
    for (const G1Region& region : regions()) {
      if (region.is_used() && !is_young(region.space.kind)) used.push_back(region.space.used());
    }
    return RangeSet(std::move(used));
  }

  std::uint64_t used_bytes() const override { return filled(map_of(regions())).bytes(); }

  HeapMap begin() override {
    earlier_ = regions();
    return map_of(earlier_);
  }

  // An evacuation fails when the free regions run out, or a region is pinned. G1 then compacts the heap, if
  // at all, in a pause of its own, which finds eden empty.
  Outlook outlook(const PauseCause& cause, std::uint64_t likely_copied) const override {
    if (cause.is_idle) return Outlook::marks;
    std::uint64_t free = jvm_.encoding.reserved.bytes();
    std::uint64_t region_bytes = 0;
    std::uint64_t eden = 0;
    std::uint64_t young = 0;
    std::uint64_t old = 0;
    for (const G1Region& region : earlier_) {
      if (!region.is_used()) continue;
      region_bytes = region.space.end - region.space.bottom;
      free -= region_bytes;
      eden += region.space.kind == SpaceKind::eden ? region_bytes : 0;
      young += is_young(region.space.kind) ? region_bytes : 0;
      old += region.space.kind == SpaceKind::old ? region_bytes : 0;
    }
    if (!cause.is_allocation || eden == 0) return Outlook::unknown;
    const std::vector<std::size_t> pinned = pins_.pinned(load(table_ + table_base_), earlier_.size());
    // A light recording follows nothing through eden but samples, and nothing is evacuated from a humongous
    // region.
    bool pins_eden = false;
    for (const std::size_t index : pinned) {
      const SpaceKind kind = earlier_[index].space.kind;
      if (kind == SpaceKind::survivor || (kind == SpaceKind::old && may_be_mixed())) return Outlook::unknown;
      pins_eden |= kind == SpaceKind::eden;
    }
    // By default a mixed collection takes an eighth of the candidates, and no more than a tenth of the heap
    // beyond that. The copies waste up to a tenth, and part of a region of each kind.
    const std::uint64_t mixed = may_be_mixed() ? std::min(old, jvm_.encoding.reserved.bytes() / 8) : 0;
    const auto has_room = [&](std::uint64_t copied) {
      return free >= copied + copied / 8 + 2 * region_bytes;
    };
    if (has_room(young + mixed) && !pins_eden) return Outlook::copies;
    return has_room(likely_copied + mixed / 2) ? Outlook::likely_copies : Outlook::unknown;
  }

  Outcome end(const PauseResult& pause) override {
    const std::vector<G1Region> now = regions();
    Outcome outcome{map_of(now)};
    outcome.compacted = pause.full;
    outcome.marked = !pause.collected;
    outcome.info.kind = pause.full ? GcKind::full : pause.collected ? GcKind::young : GcKind::other;
    outcome.frees_whole_regions = true;
    if (!pause.collected) {
      young_in_a_row_ = 0;
      return outcome;
    }

    std::vector<Range> evacuated;
    std::vector<Range> unmoved;
    for (std::size_t index = 0; index < now.size(); ++index) {
      const G1Region& was = earlier_[index];
      const G1Region& is = now[index];
      if (pause.full) {
        if (was.space.kind == SpaceKind::archive) unmoved.push_back(was.space.used());
        continue;
      }
      const bool was_old = was.space.kind == SpaceKind::old;
      if (!was_old && !is_young(was.space.kind)) continue;
      if (was_old && is.is_used() && is.liveness == was.liveness &&
          (!has_two_bitmaps() || is.marked_below == was.marked_below)) {
        continue;
      }
      (is.is_used() ? unmoved : evacuated).push_back(was.space.used());
      if (was_old) outcome.info.kind = GcKind::mixed;
    }
    outcome.evacuated = RangeSet(std::move(evacuated));
    outcome.unmoved = RangeSet(std::move(unmoved));
    outcome.moves_complete = outcome.unmoved.empty();
    outcome.info.evacuation_failed = !pause.full && !outcome.moves_complete;
    outcome.only_young_slots_changed = outcome.info.kind == GcKind::young && outcome.moves_complete;
    young_in_a_row_ = outcome.only_young_slots_changed ? young_in_a_row_ + 1 : 0;
    return outcome;
  }

  std::uint64_t committed_bytes() const override {
    const Address monitor =
        load(jvm_.heap + vm_["G1CollectedHeap::_g1mm|G1CollectedHeap::_monitoring_support"]);
    std::uint64_t bytes = 0;
    for (const char* space : {"eden_space", "survivor_space", "old_gen"}) {
      bytes +=
          load<std::uint64_t>(monitor + vm_[std::string("G1MonitoringSupport::_") + space + "_committed"]);
    }
    return bytes;
  }

 private:
  // After the last pause of a marking comes one young collection, and then the mixed ones.
  bool may_be_mixed() const { return young_in_a_row_ < 3; }

  std::uint64_t renamed(const std::string& name) const { return vm_[name + "|G1" + name]; }

  bool is_bitmap(Address place) const {
    const std::optional<Bitmap> bitmap = jvm_.safe.read<Bitmap>(place);
    const Encoding& encoding = jvm_.encoding;
    return bitmap && bitmap->covered == encoding.reserved.begin &&
           bitmap->covered_words * word_bytes == encoding.reserved.bytes() &&
           bitmap->bit_count == encoding.reserved.bytes() / encoding.alignment;
  }

  // The heap points to its G1ConcurrentMark, which begins with its thread, the heap, and the bitmaps. A
  // smaller object that lies just before it can seem to hold some of them, so the one with the most is taken.
  std::vector<Address> marker_bitmaps() const {
    std::vector<Address> most;
    for (std::uint64_t offset = 0; offset < vm_["G1CollectedHeap"]; offset += word_bytes) {
      const Address marker = load(jvm_.heap + offset);
      if (jvm_.safe.read(marker + word_bytes) != jvm_.heap) continue;
      std::vector<Address> bitmaps;
      for (Address at = marker + 2 * word_bytes; at < marker + 32 * word_bytes; at += word_bytes) {
        if (is_bitmap(at)) bitmaps.push_back(at);
      }
      if (bitmaps.size() > most.size()) most = std::move(bitmaps);
    }
    return most;
  }

  // Before JDK 20, G1 marks into one bitmap while it reads another. A pointer to the complete one follows
  // them.
  void find_bitmap() {
    const std::vector<Address> bitmaps = marker_bitmaps();
    check_layout(bitmaps.size() == 1 || bitmaps.size() == 2, "G1's mark bitmap");
    bitmap_ = bitmaps.front();
    if (bitmaps.size() == 1) return;
    // The pointers are to the objects, which may begin with a table of virtual functions.
    const std::uint64_t bitmap_bytes = bitmaps[1] - bitmaps[0];
    for (const std::uint64_t header : {std::uint64_t{0}, word_bytes}) {
      const Address pointer{raw(bitmaps[1]) - header + bitmap_bytes};
      if (is_bitmap(load(pointer) + header)) {
        complete_bitmap_ = pointer;
        bitmap_header_ = header;
        return;
      }
    }
    check_layout(false, "G1's mark bitmap");
  }

  bool has_two_bitmaps() const { return complete_bitmap_ != Address::null; }

  SpaceKind kind_of(std::uint32_t tag) const {
    if (tag == 0) return SpaceKind::unknown;
    if (tag == eden_tag_) return SpaceKind::eden;
    if (tag == survivor_tag_) return SpaceKind::survivor;
    if ((tag & humongous_mask_) != 0) return SpaceKind::humongous;
    return (tag & archive_mask_) != 0 ? SpaceKind::archive : SpaceKind::old;
  }

  std::vector<G1Region> regions() const {
    std::vector<G1Region> all(load<std::uint64_t>(table_ + table_length_));
    const Address pointers = load(table_ + table_base_);
    for (std::size_t index = 0; index < all.size(); ++index) {
      const Address place = load(pointers + index * word_bytes);
      if (place == Address::null) continue;
      const auto tag = load<std::uint32_t>(place + type_);
      G1Region& region = all[index];
      region.space = {kind_of(tag), load(place + bottom_), load(place + top_), load(place + end_)};
      region.continues = tag == continues_tag_;
      region.liveness = load<std::uint64_t>(place + type_ + jvm_.release.region_liveness);
      // Nothing in a closed archive region is ever marked, or ever dies.
      const bool is_closed_archive = region.space.kind == SpaceKind::archive && (tag & 1) != 0;
      if (region.space.kind == SpaceKind::old ||
          (region.space.kind == SpaceKind::archive && !is_closed_archive)) {
        region.marked_below = load(place + type_ + jvm_.release.region_marked_below);
        check_layout(region.space.bottom <= region.marked_below && region.marked_below <= region.space.end,
                     "a G1 region");
      }
    }
    return all;
  }

  HeapMap map_of(const std::vector<G1Region>& regions) const {
    HeapMap map;
    map.marks = load<Bitmap>(has_two_bitmaps() ? load(complete_bitmap_) + bitmap_header_ : bitmap_).bits;
    for (const G1Region& region : regions) {
      if (region.continues && !map.regions.empty()) {
        map.regions.back().space.top = region.space.top;
        map.regions.back().space.end = region.space.end;
      } else if (region.is_used()) {
        map.regions.push_back({region.space, region.marked_below});
      }
    }
    return map;
  }

  const Jvm& jvm_;
  const VmStructs& vm_ = jvm_.vm;
  const Address table_ = jvm_.heap + vm_["G1CollectedHeap::_hrm"] + renamed("HeapRegionManager::_regions");
  const std::uint64_t table_base_ = vm_["G1HeapRegionTable::_base"];
  const std::uint64_t table_length_ = vm_["G1HeapRegionTable::_length"];
  const std::uint64_t bottom_ = renamed("HeapRegion::_bottom");
  const std::uint64_t top_ = renamed("HeapRegion::_top");
  const std::uint64_t end_ = renamed("HeapRegion::_end");
  const std::uint64_t type_ = renamed("HeapRegion::_type");
  const std::uint64_t eden_tag_ = renamed("HeapRegionType::EdenTag");
  const std::uint64_t survivor_tag_ = renamed("HeapRegionType::SurvTag");
  const std::uint64_t continues_tag_ = renamed("HeapRegionType::ContinuesHumongousTag");
  const std::uint64_t humongous_mask_ = renamed("HeapRegionType::HumongousMask");
  const std::uint64_t archive_mask_ =
      vm_.has("HeapRegionType::ArchiveMask") ? vm_["HeapRegionType::ArchiveMask"] : 0;
  Address bitmap_{};
  Address complete_bitmap_{};
  std::uint64_t bitmap_header_ = 0;
  const G1Pins pins_{jvm_};
  std::vector<G1Region> earlier_;
  unsigned young_in_a_row_ = 0;  ///< Collections that took no old region.
};

}  // namespace

std::unique_ptr<Collector> make_g1(const Jvm& jvm) { return std::make_unique<G1>(jvm); }

}  // namespace heapreel::hotspot
