// Shenandoah, in its default mode. A cycle has up to four pauses:
//
//   Init Mark          what is allocated from now on counts as live
//   Final Mark         regions without a mark are freed, and the collection set is evacuated from now on
//   Init Update Refs   every original in the collection set has a forwarding word
//   Final Update Refs  the collection set is freed
//
// If it runs out of room, a *degenerated* pause does the rest of the cycle, or all of it. A *full* one
// compacts the heap, and a degenerated one can turn into that. Nothing announces either, so they are told by
// what they leave.
#include <algorithm>
#include <array>

#include "runtime/hotspot/concurrent_collector.h"
#include "runtime/hotspot/shenandoah_heap.h"

namespace heapreel::hotspot {
namespace {

namespace state = shenandoah_state;
using Use = ShenandoahRegion::Use;

constexpr Deadlines marks_deadline = 1;
constexpr Deadlines moves_deadline = 2;
/// Marks are needed only for an observation, so a pause copies no more of them than this.
constexpr std::uint64_t most_mark_bytes_per_pause = 2 << 20;

bool is_unmarked(const ShenandoahRegion& region) { return region.marked_below == region.range.begin; }

class Shenandoah final : public ConcurrentCollector {
 public:
  explicit Shenandoah(const Jvm& jvm) : jvm_(jvm), heap_(jvm), marked_below_(heap_.regions().size()) {}

  std::uint64_t used_bytes() const override { return bytes_in(heap_.regions()); }
  std::uint64_t committed_bytes() const override { return heap_.committed_bytes(); }

  bool begin_pause() override {
    knows_heap_ = knows_heap();
    has_paused_ = true;
    heap_.begin_search();
    state_before_ = heap_.state();
    are_marks_intact_ = has_newer_marks_ = false;
    if (has_marked(state_before_)) return false;
    before_ = heap_.regions();
    // A degenerated collection turns full when it frees too little. Only then is there also so little garbage
    // that a state before it is cheap.
    const std::string_view words = cause();
    if (words == "Allocation Failure") return bytes_in(before_) <= 2 * surviving_bytes_;
    const GcCause kind = cause_from(words);
    return !are_requests_concurrent_ && (kind == GcCause::system_gc || kind == GcCause::tool);
  }

  PauseNews end_pause() override {
    heap_.end_search();
    const std::uint8_t now = heap_.state();
    const std::vector<ShenandoahRegion> regions = heap_.regions();
    const auto any = [&](Use use) { return std::ranges::count(regions, use, &ShenandoahRegion::use) != 0; };
    const auto is_compacted = [](const ShenandoahRegion& region) {
      return region.use == Use::regular ? is_unmarked(region)
                                        : region.use != Use::collection_set && region.use != Use::trash;
    };
    PauseNews news{.info = {.kind = GcKind::concurrent, .cause = std::string(cause())}};
    are_marks_intact_ = has_marked(state_before_);
    mark_bytes_left_ = most_mark_bytes_per_pause;

    if (now == state::marking) {
      // The Final Mark of a cancelled cycle does nothing.
      name(state_before_ == 0 ? "Init Mark" : "Final Mark", news);
      news.expired = all_deadlines;
    } else if (now != 0 && state_before_ == state::marking) {
      name("Final Mark", news);
      end_marking(regions, now, news);
    } else if (now != 0) {
      name("Init Update Refs", news);
    } else if (state_before_ == state::weak_roots ||
               ((state_before_ & state::updating) != 0 && any(Use::trash))) {
      name(state_before_ == state::weak_roots ? "Final Roots" : "Final Update Refs", news);
      news.expired = all_deadlines;
      end_cycle(regions);
    } else if (std::ranges::all_of(regions, is_compacted)) {
      name("Full GC", news);
      news.compacted = true;
      end_stopped_cycle(regions, news);
    } else if (heap_.has_found_state() || knows_heap_) {
      name("Degenerated GC", news);
      news.expired = all_deadlines;
      if (!has_marked(state_before_)) add_degenerated_moves(regions, news);
      end_stopped_cycle(regions, news);
    } else {
      name("Unknown", news);
      news.compacted = true;
    }
    return news;
  }

  Readiness readiness(bool is_last) const override {
    const std::uint8_t now = heap_.state();
    if (!knows_heap() || has_missed_marks_)
      return now == 0 && can_request_cycle_ ? Readiness::needs_cycle : Readiness::later;
    // After a degenerated collection, a region that was new during marking cannot be told from a reused one.
    // So the last state must have no object in such a region.
    return now == 0 || (now == state::marking && is_last) ? Readiness::ready : Readiness::later;
  }

  HeapMap map(const SizeOf& /*size_of*/) override {
    knows_heap_ = true;
    const std::vector<ShenandoahRegion> regions = heap_.regions();
    HeapMap map;
    for (std::size_t index = 0; index < regions.size(); ++index) {
      const ShenandoahRegion& region = regions[index];
      if (!region.has_objects() || region.top == region.range.begin) continue;
      if (region.use == Use::humongous_rest) {
        map.regions.back().space.top = region.top;
        map.regions.back().space.end = region.range.end;
        continue;
      }
      map.regions.push_back({{region.is_humongous() ? SpaceKind::humongous : SpaceKind::old,
                              region.range.begin, region.top, region.range.end},
                             std::max(region.range.begin, marked_below_[index])});
    }
    counted_bytes_ = has_marked(heap_.state()) ? surviving_bytes_ : bytes_in(regions);
    return map;
  }

 private:
  /// Whether a cycle is past its marking. Its marks may be cleared as soon as it ends.
  static bool has_marked(std::uint8_t bits) { return (bits & ~state::marking) != 0; }

  static std::uint64_t bytes_in(const std::vector<ShenandoahRegion>& regions) {
    std::uint64_t bytes = 0;
    for (const ShenandoahRegion& region : regions)
      bytes += region.has_objects() ? region.top - region.range.begin : 0;
    return bytes;
  }

  /// Either no region has been marked yet, or the agent has seen a marking end.
  bool knows_heap() const {
    return knows_heap_ || (!has_paused_ && std::ranges::all_of(heap_.regions(), is_unmarked));
  }

  std::string_view cause() const {
    return cause_ == Address::null ? "unknown" : static_cast<const char*>(pointer_to(cause_));
  }

  void name(const char* pause, PauseNews& news) {
    const bool is_first = state_before_ == 0 || cycles_ == 0;
    cycles_ += is_first ? 1 : 0;
    news.info.phase = {cycles_, pause, is_first};
  }

  std::uint64_t mark_bytes_of(const ShenandoahRegion& region) const {
    return align_up((region.marked_below - region.range.begin) / jvm_.encoding.alignment * 2, 64) / 8;
  }

  void add_marks(const std::vector<ShenandoahRegion>& regions, PauseNews& news) {
    knows_heap_ = true;
    has_missed_marks_ = false;
    for (std::size_t index = 0; index < regions.size(); ++index) {
      const ShenandoahRegion& region = regions[index];
      const bool has_marks = region.has_objects() && !region.is_humongous() && !is_unmarked(region);
      marked_below_[index] = has_marks ? region.marked_below : Address::null;
      if (has_marks)
        news.marked.push_back({region.range, marks_deadline,
                               [this, region](ReadTime time) { return read_marks(region, time); }});
    }
    news.offers_state = true;
  }

  ZoneSource moves_of(const ShenandoahRegion& region) const {
    return {region.range, moves_deadline, [this, region](ReadTime time) { return read_moves(region, time); }};
  }

  /// For a pause that ends a marking. What was allocated during the marking is left for the next state or the
  /// next marking to count, since a marking takes it for live.
  void count_allocation(PauseNews& news) {
    std::uint64_t fresh = 0;
    for (const ShenandoahRegion& region : before_) {
      if (state_before_ == state::marking && region.has_objects()) fresh += region.top - region.marked_below;
    }
    const std::uint64_t used = bytes_in(before_) - fresh;
    news.info.unread_bytes = used - std::min(used, counted_bytes_);
    news.ends_marking = true;
    counted_bytes_ = surviving_bytes_ - std::min(surviving_bytes_, fresh);
  }

  void end_marking(const std::vector<ShenandoahRegion>& regions, std::uint8_t now, PauseNews& news) {
    add_marks(regions, news);
    surviving_bytes_ = bytes_in(regions);
    std::uint64_t mark_bytes = 0;
    for (const ShenandoahRegion& region : regions) {
      if (region.use == Use::trash) news.freed.push_back(region.range);
      if (region.use == Use::collection_set) {
        news.evacuating.push_back(moves_of(region));
        surviving_bytes_ -= region.top - region.range.begin;
      }
      if (region.has_objects() && !region.is_humongous()) mark_bytes += mark_bytes_of(region);
    }
    count_allocation(news);
    // With nothing to evacuate, the cycle ends at once, and since JDK 25 without another pause.
    news.needs_reading = (now & state::forwarded) == 0 && mark_bytes <= most_mark_bytes_per_pause;
  }

  void end_cycle(const std::vector<ShenandoahRegion>& regions) {
    for (std::size_t index = 0; index < regions.size(); ++index) {
      if (!regions[index].has_objects()) marked_below_[index] = Address::null;
    }
  }

  void end_stopped_cycle(const std::vector<ShenandoahRegion>& regions, PauseNews& news) {
    news.info.kind = GcKind::full;
    add_marks(regions, news);
    surviving_bytes_ = bytes_in(regions);
    if (has_marked(state_before_)) {
      counted_bytes_ = surviving_bytes_;
    } else {
      count_allocation(news);
    }
    news.needs_reading = has_newer_marks_ = true;
  }

  /// For a pause that marked, chose the collection set and evacuated it. What it freed first, it may have
  /// reused for copies. What it evacuated is empty, and still has its marks and forwarding words.
  void add_degenerated_moves(const std::vector<ShenandoahRegion>& regions, PauseNews& news) const {
    bool is_humongous_freed = false;
    for (std::size_t index = 0; index < regions.size(); ++index) {
      ShenandoahRegion earlier = before_[index];
      const ShenandoahRegion& now = regions[index];
      if (!earlier.has_objects()) continue;
      const bool has_stayed = now.has_objects() && !is_unmarked(now);
      if (earlier.use == Use::humongous_start) is_humongous_freed = !has_stayed;
      if (earlier.is_humongous() ? is_humongous_freed : now.has_objects() && !has_stayed) {
        news.freed.push_back(earlier.range);
      } else if (!earlier.is_humongous() && !now.has_objects()) {
        if (state_before_ == 0) earlier.marked_below = earlier.top;
        news.evacuated.push_back(moves_of(earlier));
      }
    }
  }

  std::optional<ZoneReport> read_marks(const ShenandoahRegion& region, ReadTime time) {
    const std::uint64_t bytes = mark_bytes_of(region);
    ZoneReport report{.unit_bytes = jvm_.encoding.alignment};
    bool is_good = time != ReadTime::expiring || (are_marks_intact_ && bytes <= mark_bytes_left_);
    if (is_good) {
      if (time == ReadTime::expiring) mark_bytes_left_ -= bytes;
      report.marks.resize(bytes / word_bytes);
      is_good = copy(time, heap_.marks_of(region.range.begin), report.marks.data(), bytes) &&
                (time != ReadTime::running || has_marked(heap_.state()));
    }
    if (!is_good && !(time == ReadTime::expiring && has_newer_marks_))
      report.when_used = [this] { has_missed_marks_ = true; };
    return report;
  }

  // Above the marks there is no list of objects, so every word that looks like a forwarding word is reported.
  std::optional<ZoneReport> read_moves(const ShenandoahRegion& region, ReadTime time) const {
    if (time == ReadTime::running &&
        (heap_.state() & (state::forwarded | state::evacuating)) != state::forwarded)
      return std::nullopt;
    const Encoding& encoding = jvm_.encoding;
    std::vector<std::uint64_t> marks(mark_bytes_of(region) / word_bytes);
    if (!copy(time, heap_.marks_of(region.range.begin), marks.data(), marks.size() * word_bytes))
      return std::nullopt;
    std::vector<Address> objects;
    for (std::size_t index = 0; index < marks.size(); ++index) {
      for (std::uint64_t bits = (marks[index] | marks[index] >> 1) & 0x5555555555555555; bits != 0;
           bits &= bits - 1) {
        const Address object =
            region.range.begin + (index * 32 + std::countr_zero(bits) / 2) * encoding.alignment;
        if (object < region.marked_below) objects.push_back(object);
      }
    }
    std::vector<std::uint64_t> words(objects.size() + (region.top - region.marked_below) / word_bytes);
    if (time == ReadTime::running) {
      if (!while_running_.gather(objects, words.data())) return std::nullopt;
    } else {
      std::ranges::transform(objects, words.begin(), load<std::uint64_t>);
    }
    if (!copy(time, region.marked_below, words.data() + objects.size(), region.top - region.marked_below))
      return std::nullopt;

    ZoneReport report;
    for (std::size_t index = 0; index < words.size(); ++index) {
      const Address to{words[index] & ~encoding.forwarding_bits};
      if ((~words[index] & encoding.forwarding_bits) != 0 || !encoding.reserved.contains(to)) continue;
      report.moves.push_back({index < objects.size()
                                  ? objects[index]
                                  : region.marked_below + (index - objects.size()) * word_bytes,
                              to});
    }
    return report;
  }

  const Jvm& jvm_;
  ShenandoahHeap heap_;
  const Address cause_ = jvm_.counter("sun.gc.cause");
  const bool are_requests_concurrent_ = jvm_.vm.is_on("ExplicitGCInvokesConcurrent");
  const bool can_request_cycle_ = are_requests_concurrent_ && !jvm_.vm.is_on("DisableExplicitGC");

  /// By region, as of the last marking that ended. Null if it has no marks.
  std::vector<Address> marked_below_;
  bool has_paused_ = false;
  bool knows_heap_ = false;
  std::atomic<bool> has_missed_marks_ = false;
  std::uint32_t cycles_ = 0;
  std::uint64_t surviving_bytes_ = 0;  ///< In the regions that the last cycle kept.
  std::uint64_t counted_bytes_ = 0;    ///< In use when allocation was last counted.

  // Of the current pause.
  std::uint8_t state_before_ = 0;
  std::vector<ShenandoahRegion> before_;  ///< Only before the end of marking.
  bool are_marks_intact_ = false;
  bool has_newer_marks_ = false;  ///< It reads all marks anew, so those that expire in it do not matter.
  std::uint64_t mark_bytes_left_ = 0;
};

}  // namespace

std::unique_ptr<ConcurrentCollector> make_shenandoah(const Jvm& jvm) {
  return std::make_unique<Shenandoah>(jvm);
}

}  // namespace heapreel::hotspot
