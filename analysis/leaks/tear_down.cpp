#include "analysis/leaks/tear_down.h"

#include <algorithm>

namespace heapreel {
namespace {

const Leak* with_holder(const std::string& holder, const std::vector<Leak>& leaks) {
  const auto found = std::ranges::find_if(leaks, [&](const Leak& each) {
    return std::ranges::count(each.holders, holder, &LeakHolder::name) > 0;
  });
  return found == leaks.end() ? nullptr : &*found;
}

/// Empty if the report does not mention the holder.
std::optional<std::uint64_t> bytes_held(const std::string& holder, const LeakReport& report) {
  for (const std::vector<Leak>* leaks : {&report.findings, &report.watch}) {
    if (const Leak* leak = with_holder(holder, *leaks)) return leak->freed.bytes;
  }
  const auto listed = std::ranges::find(report.ruled_out, holder, &RuledOut::holder);
  if (listed == report.ruled_out.end()) return std::nullopt;
  return listed->series.back().held.bytes;
}

/// The sizes of `later`, and the rate that `proven` has the evidence for.
Leak with_rate_of(const Leak& proven, Leak later) {
  later.kind = proven.kind;
  later.growth_bytes_per_s = proven.growth_bytes_per_s;
  later.evidence = proven.evidence;
  later.seconds_to_full = proven.seconds_to_full;
  later.limit = proven.limit;
  later.limit_is_assumed = proven.limit_is_assumed;
  later.is_too_small = false;
  return later;
}

void bring_up_to_date(Leak& leak, const LeakReport& last) {
  const std::string holder = leak.holders[0].name;
  const Leak* proven_again = with_holder(holder, last.findings);
  const Leak* later = proven_again != nullptr ? proven_again : with_holder(holder, last.watch);
  const bool has_grown =
      later != nullptr && (later->freed.bytes >= leak.freed.bytes ||
                           (later->class_name == leak.class_name && later->objects > leak.objects));
  if (has_grown) {
    leak = proven_again != nullptr ? *later : with_rate_of(leak, *later);
  } else {
    leak.torn_down = bytes_held(holder, last).value_or(0) < leak.grown.bytes / 2;
  }
}

/// True if the tear-down took away proven growth that left `earlier` undecided. A late rise that is gone
/// again was only work in progress.
bool has_lost_evidence(const LeakReport& earlier, const LeakReport& last) {
  return std::ranges::any_of(earlier.ruled_out, [&](const RuledOut& open) {
    if (open.reason != NotALeak::undecided || !open.grew_steadily || open.grown_bytes <= 0) return false;
    const auto half = static_cast<std::uint64_t>(open.grown_bytes / 2);
    // A small holder is not mentioned, so the whole heap must show the loss too.
    return bytes_held(open.holder, last).value_or(0) < half &&
           last.live.back().held.bytes + half < earlier.live.back().held.bytes;
  });
}

}  // namespace

LeakReport across_tear_down(LeakReport earlier, LeakReport last) {
  if (earlier.verdict == Verdict::leak ||
      (last.verdict != Verdict::leak && has_lost_evidence(earlier, last))) {
    for (Leak& leak : earlier.findings) bring_up_to_date(leak, last);
    earlier.live = std::move(last.live);
    return earlier;
  }
  for (Leak& slow : earlier.watch) {
    slow.torn_down = true;
    if (!bytes_held(slow.holders[0].name, last)) last.watch.push_back(std::move(slow));
  }
  return last;
}

}  // namespace heapreel
