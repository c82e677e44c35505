#include "analysis/cli/live_leaks.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/cli/context.h"
#include "analysis/cli/leaks_by_dumps.h"
#include "analysis/cli/leaks_options.h"
#include "analysis/cli/leaks_recording.h"
#include "analysis/cli/parameters.h"
#include "analysis/cli/recording_options.h"
#include "analysis/output/readable.h"
#include "analysis/query/leaks_text.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;

struct JudgedJvm {
  Recording recording;
  std::shared_ptr<const LeakReport> report;
  bool values = true;

  /// A leak is worse than a doubt, and a faster leak worse than a slower. Of the rest, the longer run says
  /// more.
  auto severity() const {
    return std::tuple(report->verdict == Verdict::leak, report->verdict == Verdict::inconclusive,
                      report->findings.empty() ? 0 : report->findings[0].growth_bytes_per_s,
                      recording.duration_ns());
  }

  /// `com.example.Main (process 4242, run.reel)`.
  std::string name() const {
    const std::string& main_class = recording.run().main_class;
    return fmt::format("{} (process {}, {})", main_class.empty() ? "a JVM without a main class" : main_class,
                       recording.run().process_id, recording.path().string());
  }

  Answer answer() const {
    Answer answer = leaks_answer(report, recording, values);
    answer.table.summary.push_back({"trace", recording.path().string()});
    return answer;
  }
};

/// The worst first. A trace that cannot be read is warned of and left out, unless all are.
std::vector<JudgedJvm> judge(const std::vector<fs::path>& traces, const LeaksQuery& query, Context& context) {
  InputOptions options = input_options_from(context.arguments(), context.console());
  options.one_question = true;
  std::vector<JudgedJvm> jvms;
  for (const fs::path& trace : traces) {
    try {
      Input input(trace, options);
      jvms.push_back({input.recording(), verdict_on(input, query), query.values});
    } catch (const InputError& error) {
      if (jvms.empty() && &trace == &traces.back()) throw;
      context.warn(fmt::format("a JVM was not judged: {}", error.what()));
    }
  }
  std::ranges::stable_sort(jvms, std::greater(), &JudgedJvm::severity);
  return jvms;
}

void say_where_kept(const Recording& recording, Console& console) {
  const std::uint64_t added_ns = recording.cost().recorder_ns;
  console.say(fmt::format("the trace is kept in {} ({}); recording added {} of pauses ({} of the run)",
                          recording.path().string(), readable(ByteCount{recording.file_bytes()}),
                          readable(Nanoseconds{added_ns}), percent(added_ns, recording.duration_ns())));
}

/// The answer for the first JVM, with the others below it.
Answer answer_for_all(const std::vector<JudgedJvm>& jvms) {
  List others;
  std::vector<std::string> lines;
  for (const JudgedJvm& jvm : std::span(jvms).subspan(1)) {
    const Answer other = jvm.answer();
    Record record = other.table.summary;
    record.push_back({"caveats", records_of(other.caveats)});
    record.push_back({other.table.rows_key, records_of(other.table)});
    others.emplace_back(std::move(record));
    lines.push_back("Other JVM: " + jvm.name());
    lines.push_back("   " + headline(*jvm.report, jvm.recording));
  }
  Answer answer = jvms[0].answer();
  answer.table.summary.push_back({"others", others});
  answer.as_text = [alone = answer.as_text, name = jvms[0].name(), lines](std::optional<std::size_t> limit) {
    std::vector<Table> tables = alone(limit);
    tables.front().lead.insert(tables.front().lead.begin() + 1, "JVM: " + name);
    std::ranges::copy(lines, std::back_inserter(tables.back().lead));
    return tables;
  };
  return answer;
}

int run_live(Context& context) {
  const Arguments& arguments = context.arguments();
  Console& console = context.console();
  // Every option is read before the program runs.
  const LeaksQuery query = leaks_query_from(arguments);
  const bool fails_on_doubt = fails_check(arguments, Verdict::inconclusive);
  if (arguments.has("--by-dumps")) return show_leaks_in_dumps(context, take_dumps(arguments, console));
  const Recorded recorded = arguments.has("--pid") ? record_until_settled(arguments, query, console)
                                                   : record_whole_command(arguments, console);
  const std::vector<JudgedJvm> jvms = judge(recorded.traces, query, context);
  for (const JudgedJvm& jvm : jvms) say_where_kept(jvm.recording, console);
  context.show(answer_for_all(jvms));
  if (omits_verdict(context.rendering().format)) {
    for (const JudgedJvm& jvm : jvms) console.say(jvm.name() + ": " + headline(*jvm.report, jvm.recording));
  }
  if (recorded.exit.status != 0)
    console.say(fmt::format("{} ended with status {}", arguments.program[0], recorded.exit.status));
  const bool fails = fails_check(arguments, jvms[0].report->verdict) ||
                     (fails_on_doubt && jvms.size() < recorded.traces.size());
  return fails ? exit_check_failed : recorded.exit.status;
}

void check_form(const Arguments& arguments) {
  if (int{arguments.has("TRACE")} + int{arguments.has("--pid")} + int{!arguments.program.empty()} != 1)
    throw UsageError("leaks needs TRACE, --pid PID or -- COMMAND, and only one of them");
  if (arguments.has("--pid") && arguments.has("--attach"))
    throw UsageError("--attach goes only with a command");
  for (const Parameter& parameter : leaks_recording_parameters()) {
    if (arguments.has("TRACE") && arguments.has(parameter.key()))
      throw UsageError(parameter.key() + " is for recording, with --pid or a command");
  }
  if (!arguments.has("--by-dumps")) {
    if (!arguments.has("TRACE") && (arguments.has("--layout") || arguments.has("--dump")))
      throw UsageError("--layout and --dump are for heap dumps");
    return;
  }
  if (!arguments.has("--pid")) throw UsageError("--by-dumps goes only with --pid");
  for (const Parameter& parameter : recording_parameters({{"--horizon"}})) {
    if (arguments.has(parameter.key()) && parameter.key() != "--output" && parameter.key() != "--force")
      throw UsageError(parameter.key() + " does not go with --by-dumps, which records no trace");
  }
}

}  // namespace

Command with_live_forms(Command leaks) {
  std::ranges::copy(leaks_recording_parameters(), std::back_inserter(leaks.parameters));
  leaks.rest = "[-- COMMAND...]";
  leaks.details =
      "In place of TRACE it records a running JVM, or every JVM that a command starts, without forcing a "
      "collection, and keeps the traces. The answer is for the worst JVM, and lists the others. Unless "
      "--check fails, the exit status is the command's.";
  leaks.examples.insert(leaks.examples.end(),
                        {"heapreel leaks --pid 4242", "heapreel leaks --check -o leaks.txt -- mvn test"});
  leaks.run = [on_trace = leaks.run](Context& context) {
    check_form(context.arguments());
    return context.arguments().has("TRACE") ? on_trace(context) : run_live(context);
  };
  return leaks;
}

}  // namespace heapreel
