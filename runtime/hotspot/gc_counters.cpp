#include "runtime/hotspot/gc_counters.h"

#include <algorithm>
#include <array>

namespace heapreel::hotspot {
namespace {

constexpr std::uint64_t full_collections_offset = 4;
constexpr std::uint64_t cause_offset = 8;

}  // namespace

GcCounters::GcCounters(const Jvm& jvm, const std::function<void()>& pass_safepoint) : jvm_(jvm) {
  // Each release numbers the causes differently. To learn the number of "no collection", read the cause while
  // none is under way.
  Reading reading;
  do {
    reading = read();
    pass_safepoint();
    idle_cause_ = load<std::uint32_t>(collections_ + cause_offset);
    pass_safepoint();
  } while (reading != read());
  check_layout(reading.full_collections <= reading.collections && idle_cause_ > 0 && idle_cause_ < 64,
               "the count of collections");
}

GcCounters::Reading GcCounters::read() const {
  Reading reading{load<std::uint32_t>(collections_),
                  load<std::uint32_t>(collections_ + full_collections_offset)};
  if (scavenges_ != Address::null) reading.scavenges = load<std::int64_t>(scavenges_);
  return reading;
}

PauseCause GcCounters::cause() const {
  constexpr std::array<std::string_view, 5> allocations = {
      "Allocation Failure", "G1 Evacuation Pause", "G1 Humongous Allocation", "G1 Preventive Collection",
      "GCLocker Initiated GC"};
  const bool has_counters = cause_ != Address::null;
  const std::string_view words = has_counters ? static_cast<const char*>(pointer_to(cause_)) : "";
  const Reading reading = read();
  return {.is_idle = load<std::uint32_t>(collections_ + cause_offset) == idle_cause_,
          .is_allocation = std::ranges::count(allocations, words) != 0,
          .has_counters = has_counters,
          .collections = reading.collections,
          .scavenges = static_cast<std::uint64_t>(reading.scavenges.value_or(0)),
          .expected_promotion = promotion_ == Address::null ? 0 : load<std::uint64_t>(promotion_)};
}

PauseResult GcCounters::pause_since(const Reading& start) const {
  const Reading now = read();
  const bool full = now.full_collections != start.full_collections;
  // G1 counts one of its marking pauses as a collection too, but gives it no cause.
  const bool is_marking =
      jvm_.collector == CollectorName::g1 && load<std::uint32_t>(collections_ + cause_offset) == idle_cause_;
  return {full || (now.collections != start.collections && !is_marking), full};
}

void GcCounters::describe(const Reading& start, CollectionInfo& info) const {
  // Without the counters, assume that a full pause began with a young collection wherever it can.
  const bool may_do_both = jvm_.collector != CollectorName::g1 && jvm_.release.allocates_before_finish;
  info.scavenged = info.kind == GcKind::full
                       ? may_do_both && (!start.scavenges || start.scavenges != read().scavenges)
                       : info.kind != GcKind::other;
  if (tenuring_threshold_ != Address::null) info.tenuring_threshold = load<std::int64_t>(tenuring_threshold_);
  info.cause = "unknown";
  if (cause_ == Address::null || last_cause_ == Address::null) return;
  info.cause = static_cast<const char*>(pointer_to(cause_));
  if (info.cause != "No GC") return;
  info.cause = jvm_.collector == CollectorName::g1 ? "Concurrent Marking"
                                                   : static_cast<const char*>(pointer_to(last_cause_));
}

}  // namespace heapreel::hotspot
