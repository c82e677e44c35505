// Generational ZGC. Each generation's cycle has three pauses, and an old cycle spans several young ones.
//
//   Mark Start      the last cycle's marks are about to be overwritten
//   Mark End        pages without a mark are freed; the last cycle's forwarding tables are about to go
//   Relocate Start  the chosen pages are evacuated from now on, and reused one by one
//
// Eden's pages can be walked from end to end until they have been marked. In all others, dead objects may
// have lost their classes.
#include <algorithm>
#include <utility>

#include "runtime/hotspot/concurrent_collector.h"
#include "runtime/hotspot/z_heap.h"

namespace heapreel::hotspot {
namespace {

constexpr Deadlines marks_deadline_of(ZGeneration generation) { return 1U << (2 * raw(generation)); }
constexpr Deadlines moves_deadline_of(ZGeneration generation) { return 2U << (2 * raw(generation)); }

class Zgc final : public ConcurrentCollector {
 public:
  explicit Zgc(const Jvm& jvm) : heap_(jvm.vm, jvm.heap) {}

  std::uint64_t used_bytes() const override { return heap_.used_bytes(); }
  std::uint64_t committed_bytes() const override { return heap_.committed_bytes(); }

  bool begin_pause() override {
    knows_heap_ = knows_heap();
    for (Generation& generation : generations_) {
      const ZProgress now = heap_.progress(generation.id);
      check_layout(!has_paused_ || now == generation.progress, "the order of ZGC's pauses");
      generation.progress = now;
    }
    has_paused_ = true;
    return false;
  }

  PauseNews end_pause() override {
    PauseNews news{.info = {.cause = "unknown"}};
    // A major collection's two cycles begin in one pause, which counts as the young one's.
    for (Generation* generation : {&old_, &young_}) {
      const ZProgress now = heap_.progress(generation->id);
      if (std::exchange(generation->progress, now) == now) continue;
      if (now.phase == ZPhase::marking) start_marking(*generation, news);
      if (now.phase == ZPhase::marked) end_marking(*generation, news);
      if (now.phase == ZPhase::relocating) start_relocation(*generation, news);
    }
    if (news.info.phase.cycle == 0) {
      Generation& marking = young_.progress.phase == ZPhase::marking ? young_ : old_;
      name(marking, "Mark End, to be repeated", news);
    }
    return news;
  }

  Readiness readiness(bool is_last) const override {
    if (!knows_heap()) return has_seen_old_start_ ? Readiness::later : Readiness::needs_cycle;
    // A young marking is about to give a state, and one without eden's garbage.
    const ZPhase young = heap_.progress(ZGeneration::young).phase;
    const bool is_young_at_rest = young == ZPhase::relocating || (young == ZPhase::marking && is_last);
    return is_young_at_rest && is_settled() ? Readiness::ready : Readiness::later;
  }

  HeapMap map(const SizeOf& size_of) override {
    knows_heap_ = true;
    const ZPhase young_phase = heap_.progress(ZGeneration::young).phase;
    HeapMap map;
    std::vector<Range> padding;
    described_eden_bytes_ = 0;
    for (const ZPage& page : heap_.pages()) {
      const bool is_judged =
          young_phase == ZPhase::marked && page.generation == ZGeneration::young && !page.is_allocating;
      if (page.top == page.range.begin || (is_judged && !is_marked(page))) continue;
      const bool is_walkable = page.is_eden && !is_judged;
      const bool is_large = page.size == ZPage::Size::large;
      const SpaceKind kind = is_large                              ? SpaceKind::humongous
                             : page.generation == ZGeneration::old ? SpaceKind::old
                             : is_walkable                         ? SpaceKind::eden
                                                                   : SpaceKind::survivor;
      map.regions.push_back({{kind, page.range.begin, page.top, page.range.end},
                             is_walkable || is_large ? page.range.begin : page.top});
      if (is_walkable) described_eden_bytes_ += page.top - page.range.begin;
      if (!is_walkable || page.size != ZPage::Size::medium) continue;
      for (Address object = page.range.begin; object < page.top; object = padding.back().end) {
        const std::uint64_t bytes = size_of(object);
        padding.push_back({object + bytes, object + align_up(bytes, page.unit_bytes)});
      }
    }
    map.unused = RangeSet(std::move(padding));
    return map;
  }

 private:
  struct Generation {
    ZGeneration id;
    ZProgress progress;  ///< As of the last pause.
    std::uint32_t cycle = 0;
    bool has_named_cycle = false;
    std::vector<ZForwarding> forwardings;
  };

  /// Either nothing has been collected yet, or the agent has seen a whole old marking.
  bool knows_heap() const {
    return knows_heap_ || (!has_paused_ && heap_.progress(ZGeneration::young).sequence == 1);
  }

  /// No object is on its way, and the old generation is not unloading classes and freeing pages.
  bool is_settled() const {
    const auto is_done = [](const ZForwarding& forwarding) {
      return load<std::int32_t>(forwarding.users) == 0;
    };
    return heap_.progress(ZGeneration::old).phase != ZPhase::marked &&
           std::ranges::all_of(young_.forwardings, is_done) && std::ranges::all_of(old_.forwardings, is_done);
  }

  bool is_marked(const ZPage& page) const {
    return page.live_map.sequence == heap_.progress(page.generation).sequence;
  }

  void name(Generation& generation, const std::string& pause, PauseNews& news) {
    const bool is_young = generation.id == ZGeneration::young;
    const bool is_first = !std::exchange(generation.has_named_cycle, true);
    if (is_first) generation.cycle = ++cycles_;
    news.info.kind = is_young ? GcKind::young : GcKind::concurrent;
    news.info.phase = {generation.cycle, (is_young ? "Young " : "Old ") + pause, is_first};
  }

  void start_marking(Generation& generation, PauseNews& news) {
    news.expired |= marks_deadline_of(generation.id);
    generation.has_named_cycle = false;
    if (generation.id == ZGeneration::old) {
      has_seen_old_start_ = true;
      return;
    }
    name(generation,
         (news.expired & marks_deadline_of(ZGeneration::old)) != 0 ? "and Old Mark Start" : "Mark Start",
         news);
  }

  void end_marking(Generation& generation, PauseNews& news) {
    name(generation, "Mark End", news);
    news.expired |= moves_deadline_of(generation.id);
    generation.forwardings.clear();
    std::uint64_t eden_bytes = 0;
    for (const ZPage& page : heap_.pages()) {
      if (page.generation != generation.id || page.is_allocating) continue;
      if (page.is_eden) eden_bytes += page.top - page.range.begin;
      if (!is_marked(page)) {
        news.freed.push_back(page.range);
      } else if (page.size != ZPage::Size::large) {
        check_layout(page.live_map.bit_count == 2 * page.range.bytes() / page.unit_bytes, "a page's marks");
        news.marked.push_back({page.range, marks_deadline_of(generation.id),
                               [this, page](ReadTime time) { return read_marks(page, time); }});
      }
    }
    if (generation.id == ZGeneration::old) {
      knows_heap_ |= has_seen_old_start_;
      return;
    }
    news.info.unread_bytes = eden_bytes - std::min(eden_bytes, std::exchange(described_eden_bytes_, 0));
    news.ends_marking = true;
    news.offers_state = knows_heap_ && is_settled();
  }

  void start_relocation(Generation& generation, PauseNews& news) {
    name(generation, "Relocate Start", news);
    generation.forwardings = heap_.forwardings(generation.id);
    for (const ZForwarding& forwarding : generation.forwardings) {
      news.evacuating.push_back({forwarding.page, moves_deadline_of(generation.id),
                                 [this, forwarding](ReadTime time) { return read_moves(forwarding, time); }});
    }
  }

  std::optional<ZoneReport> read_marks(const ZPage& page, ReadTime time) const {
    // Most pages are about to be chosen for relocation, and then their marks are not needed.
    if (time == ReadTime::running && heap_.progress(page.generation).phase == ZPhase::marked)
      return std::nullopt;
    ZoneReport report{.marks = std::vector<std::uint64_t>(page.live_map.bit_count / 64),
                      .unit_bytes = page.unit_bytes};
    const std::uint64_t segment_bytes = page.live_map.bit_count / 64 / 8;
    for (unsigned segment = 0; segment < 64; ++segment) {
      const unsigned live = std::countr_one(page.live_map.live_segments >> segment);
      const std::uint64_t offset = segment * segment_bytes;
      if (!copy(time, page.live_map.bits + offset, reinterpret_cast<char*>(report.marks.data()) + offset,
                live * segment_bytes))
        return std::nullopt;
      segment += live;
    }
    return report;
  }

  std::optional<ZoneReport> read_moves(const ZForwarding& forwarding, ReadTime time) const {
    std::int32_t users = 0;
    if (!copy(time, forwarding.users, &users, sizeof(users)) || users != 0) return std::nullopt;
    std::vector<std::uint64_t> entries(forwarding.entry_count);
    if (!copy(time, forwarding.entries, entries.data(), entries.size() * word_bytes)) return std::nullopt;
    ZoneReport report{.lists_all_copies = true};
    report.moves.reserve(entries.size() / 2);
    for (const std::uint64_t entry : entries) {
      if (entry == 0) continue;
      // Once the recording has ended, no pause says that the table is gone.
      if (ZForwarding::to_offset(entry) >= heap_.reserved().bytes()) return std::nullopt;
      report.moves.push_back(
          {forwarding.page.begin + (ZForwarding::from_unit(entry) << forwarding.unit_shift),
           heap_.reserved().begin + ZForwarding::to_offset(entry)});
    }
    return report;
  }

  const ZHeap heap_;
  std::array<Generation, 2> generations_{{{ZGeneration::young}, {ZGeneration::old}}};
  Generation& young_ = generations_[0];
  Generation& old_ = generations_[1];
  std::uint32_t cycles_ = 0;
  bool has_paused_ = false;
  bool has_seen_old_start_ = false;
  bool knows_heap_ = false;
  std::uint64_t described_eden_bytes_ = 0;  ///< Of the pages that the next young marking judges.
};

}  // namespace

std::unique_ptr<ConcurrentCollector> make_zgc(const Jvm& jvm) { return std::make_unique<Zgc>(jvm); }

}  // namespace heapreel::hotspot
