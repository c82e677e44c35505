#include <fmt/format.h>

#include <algorithm>

#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/cli/parameters.h"
#include "analysis/leaks/leaks.h"
#include "analysis/leaks/wording.h"
#include "analysis/output/readable.h"

namespace heapreel {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t screen_lines = 25;
constexpr std::size_t ruled_out_in_text = 3;

std::string size_text(std::uint64_t bytes) { return readable(ByteCount{bytes}); }

std::string headline(const LeakReport& report, const Recording& recording) {
  const std::string verdict = report.verdict == Verdict::leak
                                  ? "LEAK: " + counted(report.findings.size(), "finding")
                              : report.verdict == Verdict::clean ? "CLEAN: nothing keeps growing"
                                                                 : "INCONCLUSIVE: " + report.doubt;
  return fmt::format("{}. JDK {}, {}, {}, {}.", verdict, recording.run().runtime_major,
                     recording.run().collector, counted(recording.collections().size(), "collection"),
                     recording.gaps().empty() ? "no gaps" : counted(recording.gaps().size(), "gap"));
}

void add_holder_lines(const Leak& leak, Lines& lines) {
  const std::size_t count = leak.holders.size();
  std::string prefix = count == 1 ? "held by " : count == 2 ? "held by both  " : "held by all of  ";
  std::uint64_t most_alone = 0;
  for (const LeakHolder& holder : leak.holders) {
    lines.push_back(fmt::format("   {}{}{}", prefix, holder.label,
                                holder.structure.empty() ? "" : "  (" + holder.structure + ")"));
    prefix.assign(prefix.size(), ' ');
    most_alone = std::max(most_alone, holder.freed_alone.bytes);
  }
  if (count == 1) {
    lines.push_back("   path: " + in_brief(leak.holders[0].path));
    lines.push_back("   letting go frees " + size_text(leak.freed.bytes));
  } else {
    lines.push_back(fmt::format("   cutting one frees {} at most; cutting {} frees {}", size_text(most_alone),
                                count == 2 ? "both" : "all", size_text(leak.freed.bytes)));
  }
}

Lines finding_lines(const Leak& leak, std::size_t number) {
  Lines lines{fmt::format("{}. {}: {}, {}, +{}/s since collection {}, {}", number, leak.class_name,
                          counted(leak.objects, "object"), size_text(leak.freed.bytes),
                          size_text(static_cast<std::uint64_t>(leak.growth_bytes_per_s)), raw(leak.from),
                          manner(leak))};
  add_holder_lines(leak, lines);
  for (const std::string& remark : remarks_on(leak)) lines.push_back("   " + remark);
  lines.push_back(leak.sites.empty()
                      ? "   no allocation of theirs was sampled: record with --sites all to see the line"
                      : (leak.sites_are_of_class ? "   none was sampled; the class is mostly allocated at "
                                                 : "   allocated at ") +
                            leak.sites[0]);
  return lines;
}

Lines ruled_out_lines(const LeakReport& report, std::size_t limit) {
  Lines lines;
  for (const RuledOut& entry : std::span(report.ruled_out).first(std::min(limit, report.ruled_out.size()))) {
    const char* prefix = entry.reason == NotALeak::undecided ? "Watch:     " : "Not leaks: ";
    const bool is_first = lines.empty() || (&entry - 1)->reason == NotALeak::undecided;
    lines.push_back(fmt::format("{:11}{}, {}, {}", is_first ? prefix : "",
                                entry.holder.empty() ? "garbage" : entry.holder, size_text(entry.bytes),
                                reason_text(entry)));
  }
  return lines;
}

std::string next_line(const LeakReport& report, const Recording& recording) {
  if (report.findings.empty()) return report.advice.empty() ? "" : "Next: " + report.advice;
  const Leak& worst = report.findings[0];
  const Path& path = worst.holders[0].path;
  // A class of the JDK has too many other objects to ask about.
  const bool by_id = worst.kind == LeakKind::growing_buffer || worst.class_name.starts_with("java.") ||
                     worst.class_name.ends_with("[]");
  const bool is_last = raw(worst.to) + 1 == recording.collections().size();
  return fmt::format("Next: heapreel why {} {}{}", shell_word(recording.path().string()),
                     by_id ? std::to_string(raw(path.steps.back().id)) : shell_word(worst.class_name),
                     is_last ? "" : " --at " + to_string(after(worst.to)));
}

/// Without a limit, what fits on one screen.
Lines report_lines(const LeakReport& report, const Recording& recording, std::optional<std::size_t> limit) {
  const bool wants_all = limit == 0;
  const Lines ruled_out = ruled_out_lines(report, wants_all ? report.ruled_out.size() : ruled_out_in_text);
  Lines lines{headline(report, recording)};
  std::size_t shown = 0;
  for (; shown < report.findings.size(); ++shown) {
    const Lines more = finding_lines(report.findings[shown], shown + 1);
    if (limit ? !wants_all && shown == *limit
              : lines.size() + more.size() + ruled_out.size() + 2 > screen_lines)
      break;
    lines.insert(lines.end(), more.begin(), more.end());
  }
  lines.insert(lines.end(), ruled_out.begin(), ruled_out.end());
  Lines left_out;
  if (shown < report.findings.size()) left_out.push_back(counted(report.findings.size() - shown, "finding"));
  if (ruled_out.size() < report.ruled_out.size())
    left_out.push_back(counted(report.ruled_out.size() - ruled_out.size(), "smaller holder"));
  if (!left_out.empty())
    lines.push_back(fmt::format("... and {} left out (-n 0 shows all)", fmt::join(left_out, " and ")));
  if (const std::string next = next_line(report, recording); !next.empty()) lines.push_back(next);
  return lines;
}

List series_list(const GrowthSeries& series) {
  List points;
  for (const GrowthPoint& point : series) {
    points.emplace_back(Record{{"collection", std::uint64_t{raw(point.collection)}},
                               {"time_ns", Nanoseconds{point.time_ns}},
                               {"objects", Count{point.held.objects}},
                               {"bytes", ByteCount{point.held.bytes}}});
  }
  return points;
}

Row finding_row(const Leak& leak) {
  List holders;
  List paths;
  List freed_alone;
  for (const LeakHolder& holder : leak.holders) {
    holders.emplace_back(holder.name);
    paths.emplace_back(to_string(holder.path));
    freed_alone.emplace_back(holder.freed_alone);
  }
  return {holders,
          leak.class_name,
          Count{leak.objects},
          ByteCount{leak.freed.bytes},
          leak.growth_bytes_per_s,
          paths,
          list_of(leak.sites),
          leak.sites_are_of_class,
          std::string(name_of(leak.kind)),
          to_string(after(leak.from)),
          to_string(after(leak.to)),
          freed_alone,
          unless_empty(leak.outside_heap),
          leak.awaits_finalizer,
          leak.only_possibly_held,
          leak.torn_down,
          series_list(leak.series)};
}

Table report_table(const LeakReport& report) {
  List ruled_out;
  for (const RuledOut& entry : report.ruled_out) {
    ruled_out.emplace_back(Record{{"holder", unless_empty(entry.holder)},
                                  {"reason", std::string(name_of(entry.reason))},
                                  {"bytes", ByteCount{entry.bytes}},
                                  {"text", reason_text(entry)}});
  }
  return {.summary = {{"verdict", std::string(name_of(report.verdict))},
                      {"doubt", unless_empty(report.doubt)},
                      {"advice", unless_empty(report.advice)},
                      {"ruled_out", ruled_out}},
          .rows_key = "findings",
          .columns = {{"holders"},
                      {"class"},
                      {"objects"},
                      {"bytes"},
                      {"growth_bytes_per_s"},
                      {"paths"},
                      {"sites"},
                      {"sites_are_of_class"},
                      {"kind"},
                      {"from"},
                      {"to"},
                      {"freed_alone"},
                      {"outside_heap"},
                      {"awaits_finalizer"},
                      {"only_possibly_held"},
                      {"torn_down"},
                      {"series"}},
          .row_count = report.findings.size(),
          .row = [&report](std::size_t index) { return finding_row(report.findings[index]); }};
}

int run_leaks(Context& context) {
  const Descriptions descriptions = descriptions_from(context.arguments());
  const Recording& recording = context.input().recording();
  const LeakReport report =
      find_leaks(context.input().replay(), descriptions, context.progress("following holders"));
  const Format format = context.rendering().format;
  context.print(format == Format::text
                    ? Table{.lead = report_lines(report, recording, context.rendering().limit)}
                    : report_table(report));
  // Rows alone cannot tell clean from inconclusive.
  if (format != Format::text && format != Format::json) context.console().say(headline(report, recording));
  context.warn(gap_caveat(recording));
  return report.verdict == Verdict::leak && context.arguments().has("--check") ? exit_check_failed
                                                                               : exit_done;
}

}  // namespace

Command leaks_command() {
  return {.name = "leaks",
          .summary = "Whether the program leaks, and which field to fix",
          .parameters = {flag("--check", "Exit with 1 if the verdict is a leak"), structures_parameter()},
          .examples = {"heapreel leaks run.reel --check"},
          .run = run_leaks};
}

}  // namespace heapreel
