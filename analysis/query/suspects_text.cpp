#include "analysis/query/suspects_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/output/readable.h"
#include "analysis/query/keys_text.h"
#include "analysis/query/leaks_text.h"

namespace heapreel {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t shown_by_default = 3;
constexpr std::size_t top_frames = 6;

std::string sizes_text(const std::vector<Amount>& series) {
  Lines sizes;
  for (const Amount amount : series) sizes.push_back(size_text(amount.bytes));
  return fmt::format("{}", fmt::join(sizes, ", "));
}

std::size_t shown_of(std::size_t count, std::optional<std::size_t> limit) {
  return limit == 0 ? count : std::min(count, limit.value_or(shown_by_default));
}

/// The top of the stack, and the frame that has the suspect with its neighbours.
void add_thread_lines(const SuspectThread& thread, bool whole_stack, Lines& lines) {
  const std::string who = thread.threads > 1
                              ? fmt::format("{}, such as {}", counted(thread.threads, "thread"), thread.name)
                              : "thread " + thread.name;
  lines.push_back((thread.holds ? "in " + who : who + " was working on it") +
                  (thread.frames.empty() ? "" : ":"));
  bool is_skipping = false;
  for (std::size_t index = 0; index < thread.frames.size(); ++index) {
    const bool is_near = thread.frame && index + 1 >= *thread.frame && index <= *thread.frame + 1;
    const bool is_shown = whole_stack || index < top_frames || is_near;
    const char* mark = index != thread.frame ? "" : thread.holds ? "  <- holds it" : "  <- has it as a local";
    if (is_shown) lines.push_back("  at " + thread.frames[index] + mark);
    if (!is_shown && !is_skipping) lines.emplace_back("  ...");
    is_skipping = !is_shown;
  }
}

void add_suspect_lines(const Suspect& suspect, std::size_t number, const std::string& measure,
                       std::optional<std::size_t> limit, Lines& all) {
  all.push_back(fmt::format("{}. {}: {}, {}, {}", number, suspect.class_name,
                            counted(suspect.objects, "object"), size_text(suspect.held.bytes), measure));
  Lines lines = holder_lines(suspect.holders, suspect.freed, suspect.has_other_holders);
  for (std::size_t index = 0; index < suspect.holders.size() && suspect.holders.size() > 1; ++index)
    lines.push_back((index == 0 ? "paths: " : "       ") + in_brief(suspect.holders[index].path));
  if (!suspect.inner_holder.empty())
    lines.push_back(fmt::format("{} of it is in {}", size_text(suspect.inner.bytes), suspect.inner_holder));
  std::ranges::copy(keys_lines(suspect.keys), std::back_inserter(lines));
  if (!suspect.pattern.empty()) lines.push_back("they are named " + suspect.pattern);
  if (!suspect.outside_heap.empty())
    lines.push_back("they stand for memory outside the heap, not counted here: " + suspect.outside_heap);
  if (suspect.bound)
    lines.push_back("it is known to be bounded" + (suspect.bound->empty() ? "" : ": " + *suspect.bound));
  if (suspect.thread) add_thread_lines(*suspect.thread, limit == 0, lines);
  for (const std::string& line : lines) all.push_back("   " + line);
}

void add_left_out(std::size_t count, Lines& lines) {
  if (count > 0) lines.push_back(fmt::format("... and {} more (-n 0 shows all)", count));
}

std::string next_line(const Suspect& suspect, const std::filesystem::path& dump) {
  return fmt::format("Next: heapreel show {} {}", shell_word(dump.string()),
                     raw(suspect.holders[0].path.steps.back().id));
}

}  // namespace

std::string reason_text(const OtherGrowth& other) {
  const std::string gained = "gained " + size_text(other.series.back().bytes - other.series.front().bytes);
  const std::string detail = other.detail.empty() ? "" : ": " + other.detail;
  switch (other.reason) {
    case NotALeak::plateau: return gained + ", and next to nothing in the last step";
    case NotALeak::sawtooth: return gained + ", but shrank in the last step";
    case NotALeak::slowing: return gained + ", ever more slowly";
    case NotALeak::bounded: return gained + ", but is bounded" + detail;
    case NotALeak::ignored: return gained + ", and is ignored" + detail;
    case NotALeak::minor: return gained + ", which is too little to tell";
    default: return "undecided: it " + gained + ", but not in every step";
  }
}

Lines suspects_lines(const SuspectReport& report, const std::filesystem::path& dump,
                     std::optional<std::size_t> limit) {
  Lines lines{fmt::format("INCONCLUSIVE: {}. {} in {} of live objects.", one_dump_doubt,
                          counted(report.suspects.size(), "suspect"), size_text(report.live.bytes))};
  const std::size_t shown = shown_of(report.suspects.size(), limit);
  for (std::size_t index = 0; index < shown; ++index) {
    const Suspect& suspect = report.suspects[index];
    add_suspect_lines(suspect, index + 1,
                      percent(suspect.held.bytes, report.live.bytes) + " of the live heap", limit, lines);
  }
  add_left_out(report.suspects.size() - shown, lines);
  if (shown > 0) lines.push_back(next_line(report.suspects[0], dump));
  lines.push_back(fmt::format("{:6}{}", shown > 0 ? "" : "Next:", one_dump_advice));
  return lines;
}

Lines series_lines(const SeriesReport& report, Nanoseconds span, const std::filesystem::path& last_dump,
                   std::optional<std::size_t> limit) {
  const std::string summary = report.verdict == Verdict::leak    ? counted(report.growing.size(), "finding")
                              : report.verdict == Verdict::clean ? "no holder grows steadily"
                                                                 : report.doubt;
  Lines lines{fmt::format("{}: {}. {} over {}, by size and without identity; live: {}.",
                          std::array{"CLEAN", "LEAK", "INCONCLUSIVE"}.at(raw(report.verdict)), summary,
                          counted(report.live.size(), "dump"), readable(span), sizes_text(report.live))};
  const std::size_t shown = shown_of(report.growing.size(), limit);
  for (std::size_t index = 0; index < shown; ++index) {
    const GrowingHolder& growing = report.growing[index];
    const std::string rate =
        raw(span) == 0 ? "growing"
                       : "+" + size_text(std::llround(std::max(growing.growth_bytes_per_s, 0.0))) + "/s";
    add_suspect_lines(growing.suspect, index + 1, rate, limit, lines);
    lines.push_back("   evidence: " + sizes_text(growing.series) + " in the dumps");
  }
  const std::size_t others = shown_of(report.ruled_out.size(), limit);
  for (std::size_t index = 0; index < others; ++index) {
    const OtherGrowth& other = report.ruled_out[index];
    lines.push_back(fmt::format("{:11}{}, {}, {}", index == 0 ? "Also grew:" : "", other.holder,
                                size_text(other.series.back().bytes), reason_text(other)));
  }
  add_left_out(report.growing.size() - shown + report.ruled_out.size() - others, lines);
  if (shown > 0) lines.push_back(next_line(report.growing[0].suspect, last_dump));
  if (report.verdict == Verdict::inconclusive)
    lines.push_back(
        fmt::format("{:6}take another dump later, and give it all of them", shown > 0 ? "" : "Next:"));
  return lines;
}

}  // namespace heapreel
