#include "analysis/query/leaks_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/output/readable.h"
#include "analysis/query/keys_text.h"

namespace heapreel {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t screen_lines = 25;
constexpr std::size_t others_in_text = 3;

std::string rate_text(double bytes_per_s) {
  return size_text(std::llround(std::max(bytes_per_s, 0.0))) + "/s";
}

/// In the largest unit of which there are at least two.
std::string time_text(double seconds) {
  static constexpr std::array<std::pair<double, const char*>, 4> units{
      {{365 * 86400.0, "year"}, {86400, "day"}, {3600, "hour"}, {60, "minute"}}};
  for (const auto& [length, name] : units) {
    if (seconds >= 2 * length) return counted(std::llround(seconds / length), name);
  }
  return counted(std::llround(seconds), "second");
}

void add_site_lines(const Leak& leak, const Recording& recording, Lines& lines) {
  if (!leak.inserted_at.empty()) lines.push_back("inserted at " + leak.inserted_at.back());
  if (leak.sites_are_of_class) {
    lines.push_back("none was sampled; the class is mostly allocated at " + leak.sites[0]);
  } else if (!leak.sites.empty()) {
    lines.push_back(fmt::format("{} allocated at {}", without_package(leak.site_classes[0]), leak.sites[0]));
  } else if (recording.run().sites != SiteMode::all) {
    lines.emplace_back(
        "no allocation of theirs was sampled: record with --sample-interval 16k to see the line");
  }
}

Lines finding_lines(const Leak& leak, std::size_t number, const Recording& recording) {
  Lines lines;
  if (leak.seconds_to_full && *leak.seconds_to_full > 0) lines.push_back(outlook(leak));
  std::ranges::copy(holder_lines(leak.holders, leak.freed, leak.has_other_holders),
                    std::back_inserter(lines));
  std::ranges::copy(keys_lines(leak.keys), std::back_inserter(lines));
  for (const std::string& remark : remarks_on(leak, recording)) lines.push_back(remark);
  add_site_lines(leak, recording, lines);
  lines.push_back("evidence: " + evidence_text(leak));
  for (std::string& line : lines) line.insert(0, "   ");
  lines.insert(lines.begin(),
               fmt::format("{}. {}: {}, {}, +{} since {}, {}", number, leak.class_name,
                           counted(leak.objects, "object"), size_text(leak.freed.bytes),
                           rate_text(leak.growth_bytes_per_s), recording.name_of(leak.from), manner(leak)));
  return lines;
}

/// The first `limit` of each kind: undecided, watched, and ruled out. Counts the rest in `left_out`.
Lines other_lines(const LeakReport& report, const Recording& recording, std::size_t limit,
                  std::size_t& left_out) {
  Lines undecided;
  Lines watched;
  Lines ruled_out;
  for (const Leak& leak : report.watch)
    watched.push_back(fmt::format("{}, +{}, {}", leak.holders[0].name, rate_text(leak.growth_bytes_per_s),
                                  watch_text(leak)));
  std::vector<RuledOut> entries = report.ruled_out;
  std::ranges::stable_sort(entries, std::greater(),
                           [](const RuledOut& entry) { return entry.grew_steadily; });
  for (const RuledOut& entry : entries) {
    (entry.reason == NotALeak::undecided ? undecided : ruled_out)
        .push_back(fmt::format("{}, {}, {}", entry.holder.empty() ? "garbage" : entry.holder,
                               size_text(entry.bytes), reason_text(entry, recording)));
  }
  Lines lines;
  for (const auto& [label, some] :
       {std::pair("Grew most:", &undecided), {"Watch:", &watched}, {"Not leaks:", &ruled_out}}) {
    for (std::size_t index = 0; index < std::min(limit, some->size()); ++index)
      lines.push_back(fmt::format("{:11}{}", index == 0 ? label : "", (*some)[index]));
    left_out += some->size() - std::min(limit, some->size());
  }
  return lines;
}

std::string next_line(const LeakReport& report, const Recording& recording) {
  if (report.findings.empty()) return report.advice.empty() ? "" : "Next: " + report.advice;
  const Leak& worst = report.findings[0];
  // A class of the JDK has too many other objects to ask about.
  const bool by_id = worst.kind == LeakKind::growing_buffer || worst.class_name.starts_with("java.") ||
                     worst.class_name.ends_with("[]") || !worst.pattern.empty();
  const bool is_last = raw(worst.to) + 1 == recording.collections().size();
  return fmt::format(
      "Next: heapreel why {} {}{}", shell_word(recording.path().string()),
      by_id ? std::to_string(raw(worst.holders[0].path.steps.back().id)) : shell_word(worst.class_name),
      is_last ? "" : fmt::format(" --at after:{}", recording.number_of(worst.to)));
}

}  // namespace

Lines holder_lines(const std::vector<LeakHolder>& holders, Amount freed, bool has_other_holders) {
  Lines lines;
  const std::size_t count = holders.size();
  std::string prefix = count == 1 ? "held by " : count == 2 ? "held by both  " : "held by all of  ";
  std::uint64_t most_alone = 0;
  for (const LeakHolder& holder : holders) {
    lines.push_back(prefix + holder.label + (holder.structure.empty() ? "" : "  (" + holder.structure + ")"));
    prefix.assign(prefix.size(), ' ');
    most_alone = std::max(most_alone, holder.freed_alone.bytes);
  }
  if (count == 1) lines.push_back("path: " + in_brief(holders[0].path));
  if (has_other_holders) {
    lines.push_back(fmt::format("others hold them too, which `why` lists; {} is freed once all let go",
                                size_text(freed.bytes)));
  } else if (count == 1) {
    lines.push_back("letting go frees " + size_text(freed.bytes));
  } else {
    const std::string one = holders[0].frees_most_of(freed)
                                ? "the first frees " + size_text(holders[0].freed_alone.bytes)
                                : "one frees " + size_text(most_alone) + " at most";
    lines.push_back(fmt::format("cutting {}; cutting {} frees {}", one, count == 2 ? "both" : "all",
                                size_text(freed.bytes)));
  }
  return lines;
}

std::string summary_of(const LeakReport& report) {
  std::string text = report.doubt;
  if (report.verdict == Verdict::leak) {
    text = counted(report.findings.size(), "finding");
  } else if (report.verdict == Verdict::clean) {
    const std::size_t growing =
        report.watch.size() + std::ranges::count(report.ruled_out, true, &RuledOut::grew_steadily);
    text = growing == 0 ? "no holder grows steadily"
                        : fmt::format("no leak, though {} still {}", counted(growing, "holder"),
                                      growing == 1 ? "grows" : "grow");
  }
  if (!report.out_of_memory) return text;
  const OutOfMemory& error = *report.out_of_memory;
  return fmt::format("the program {}ran out of memory ({}); {}", error.inferred ? "probably " : "",
                     error.message.empty() ? "OutOfMemoryError" : "OutOfMemoryError: " + error.message, text);
}

std::string headline(const LeakReport& report, const Recording& recording) {
  RunCost held;
  for (const CollectionInfo& pause : recording.collections()) held.add(pause);
  const std::uint64_t observations = held.observations;
  return fmt::format("{}: {}. JDK {}, {}, {}{}, {}.",
                     std::array{"CLEAN", "LEAK", "INCONCLUSIVE"}.at(raw(report.verdict)), summary_of(report),
                     recording.run().runtime_major, recording.run().collector,
                     counted(held.collections, "collection"),
                     observations == 0 ? "" : " and " + counted(observations, "observation"),
                     recording.gaps().empty() ? "no gaps" : counted(recording.gaps().size(), "gap"));
}

std::string manner(const Leak& leak) {
  if (leak.kind == LeakKind::growing_buffer) return "replaced by ever larger ones";
  if (leak.kind == LeakKind::backlog) return "a backlog: more arrive than leave";
  if (leak.some_released) return "others come and go, but the old ones stay";
  return leak.release_known ? "none ever released" : "a gap hides whether any were released";
}

std::string outlook(const Leak& leak) {
  if (!leak.seconds_to_full) return {};
  static constexpr std::array what{"the heap is full", "Metaspace is full", "threads run out",
                                   "native memory or handles run out"};
  return fmt::format("{} in {} at this rate{}", what.at(raw(leak.limit)), time_text(*leak.seconds_to_full),
                     leak.limit_is_assumed ? ", assuming a typical limit" : "");
}

std::string evidence_text(const Leak& leak) {
  const GrowthEvidence& evidence = leak.evidence;
  std::string flow = fmt::format("{} arrived and {} left in {}", size_text(evidence.arrived.bytes),
                                 size_text(evidence.left.bytes),
                                 readable(static_cast<Nanoseconds>(std::llround(evidence.seconds * 1e9))));
  if (evidence.periods == 0) return flow;
  return fmt::format("{}; {} to {} over {} of {}{}", flow, rate_text(evidence.low_bytes_per_s),
                     rate_text(evidence.high_bytes_per_s), counted(evidence.periods, "period"),
                     counted(evidence.states, "state"),
                     evidence.by_allocation_order ? ", by allocation order" : "");
}

std::vector<std::string> remarks_on(const Leak& leak, const Recording& recording) {
  const GrowthEvidence& evidence = leak.evidence;
  std::vector<std::string> remarks;
  if (leak.awaits_finalizer)
    remarks.emplace_back("they wait for finalize(): the Finalizer thread is blocked or too slow");
  if (leak.in_virtual_threads)
    remarks.emplace_back("they are held for virtual threads, which must end to let go");
  const std::string named = leak.pattern.empty() ? "" : ", named " + leak.pattern;
  if (evidence.threads_gained > 1) {
    remarks.push_back(fmt::format("{} more threads are running{}", evidence.threads_gained, named));
  } else if (evidence.classes_gained > 1) {
    remarks.push_back(fmt::format("{} more classes are loaded{}",
                                  readable(static_cast<Count>(evidence.classes_gained)), named));
  }
  if (!leak.outside_heap.empty())
    remarks.push_back("they stand for memory outside the heap, not counted here: " + leak.outside_heap);
  if (leak.only_possibly_held) remarks.emplace_back("only a stack word holds them, and that may be stale");
  if (leak.torn_down)
    remarks.push_back(fmt::format("let go only as the program ended, after {}", recording.name_of(leak.to)));
  return remarks;
}

std::string watch_text(const Leak& leak) {
  return leak.is_too_small ? fmt::format("only {} so far", size_text(leak.grown.bytes)) : outlook(leak);
}

std::string reason_text(const RuledOut& entry, const Recording& recording) {
  const std::string since = entry.reason == NotALeak::uncollected ? "" : recording.name_of(entry.since);
  const std::string gained =
      fmt::format("gained {} since {}", size_text(std::max<std::int64_t>(entry.grown_bytes, 0)), since);
  const std::string detail = entry.detail.empty() ? "" : ": " + entry.detail;
  switch (entry.reason) {
    case NotALeak::plateau: return fmt::format("flat since {}", since);
    case NotALeak::turnover: return fmt::format("turns over at one size since {}", since);
    case NotALeak::sawtooth: return entry.grown_bytes > 0 ? gained + ", but not steadily" : "rises and falls";
    case NotALeak::slowing: return "grows ever more slowly";
    case NotALeak::weak_cache: return "held softly or weakly, so the collector can take it";
    case NotALeak::uncollected: return "unreachable, and waits to be collected";
    case NotALeak::bounded: return gained + ", but is bounded" + detail;
    case NotALeak::rising_load: return "grows with the load, and keeps its entries no longer than it did";
    case NotALeak::minor: return gained + ", which is too little to matter";
    case NotALeak::ignored: return gained + ", and is ignored" + detail;
    default: return "undecided: it " + gained;
  }
}

Lines verdict_lines(const LeakReport& report, const Recording& recording, std::optional<std::size_t> limit) {
  const bool wants_all = limit == 0;
  std::size_t others_left_out = 0;
  const Lines others = other_lines(report, recording, wants_all ? SIZE_MAX : others_in_text, others_left_out);
  Lines lines{headline(report, recording)};
  std::size_t shown = 0;
  for (; shown < report.findings.size(); ++shown) {
    const Lines more = finding_lines(report.findings[shown], shown + 1, recording);
    if (limit ? !wants_all && shown == *limit
              : shown > 0 && lines.size() + more.size() + others.size() + 2 > screen_lines)
      break;
    lines.insert(lines.end(), more.begin(), more.end());
  }
  lines.insert(lines.end(), others.begin(), others.end());
  Lines left_out;
  if (shown < report.findings.size()) left_out.push_back(counted(report.findings.size() - shown, "finding"));
  if (others_left_out > 0) left_out.push_back(counted(others_left_out, "smaller holder"));
  if (!left_out.empty())
    lines.push_back(fmt::format("... and {} left out (-n 0 shows all)", fmt::join(left_out, " and ")));
  if (recording.run().value_length > 0)
    lines.push_back("Note: " + program_data_text(recording.run().value_length) + ".");
  if (const std::string next = next_line(report, recording); !next.empty()) lines.push_back(next);
  return lines;
}

}  // namespace heapreel
