#include "analysis/cli/leaks_by_dumps.h"

#include <fmt/core.h>

#include "analysis/cli/leaks_options.h"
#include "analysis/cli/parameters.h"
#include "analysis/cli/recording_options.h"
#include "analysis/output/readable.h"
#include "analysis/query/suspects_query.h"
#include "runtime/launch/heap_dumper.h"
#include "runtime/launch/held_signals.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t dump_count = 3;
constexpr std::chrono::nanoseconds default_dumping_time = 2min;
/// A dump has 8 bytes for each reference, where the heap has 4, and a longer header for each object.
constexpr double dump_bytes_per_heap_byte = 1.7;
/// Of small objects, collection included: see docs/performance.md.
constexpr double heap_bytes_per_s = 100 << 20;

std::uint64_t likely_dump_bytes(const TargetJvm& jvm) {
  return static_cast<std::uint64_t>(dump_bytes_per_heap_byte * static_cast<double>(resident_bytes(jvm)));
}

/// `--trace`, or the first of `run.dumps`, `run-2.dumps` and so on that does not exist.
fs::path make_folder(const Arguments& arguments) {
  fs::path folder = arguments.text("--trace", "run.dumps");
  for (int number = 2; !arguments.has("--trace") && fs::exists(folder); ++number)
    folder = fmt::format("run-{}.dumps", number);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw UsageError(fmt::format("{} exists: --by-dumps needs a new or empty folder", folder.string()));
  std::error_code error;
  fs::create_directory(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  return folder;
}

void take_dump(const TargetJvm& jvm, const fs::path& file, std::uint64_t needed_bytes,
               const HeldSignals& signals, Console& console) {
  if (const std::uintmax_t free = fs::space(file.parent_path()).available; free < needed_bytes) {
    throw InputError(fmt::format("{} has {} free, and a dump may take {}: name another folder with --trace",
                                 file.parent_path().string(), readable(ByteCount{free}),
                                 readable(ByteCount{needed_bytes})));
  }
  const Clock::time_point start = Clock::now();
  dump_heap(jvm, file, [&] {
    if (signals.take_within({}) != 0)
      throw InputError(fmt::format("interrupted while JVM {} writes {}", jvm.pid(), file.string()));
  });
  console.say(fmt::format("wrote {} ({}) in {}", file.string(), readable(ByteCount{fs::file_size(file)}),
                          duration_text(Clock::now() - start)));
}

}  // namespace

int show_leaks_in_dumps(Context& context, const std::vector<fs::path>& dumps) {
  const Arguments& arguments = context.arguments();
  if (arguments.has("--horizon"))
    throw UsageError("--horizon needs a trace: a dump does not give the heap's limit");
  const SuspectsQuery query{descriptions_from(arguments), !arguments.has("--no-values")};
  fails_check(arguments, Verdict::clean);  // Refuses a wrong value before the work.
  InputOptions options = input_options_from(arguments, context.console());
  options.one_question = true;
  SeriesAnswer judged;
  if (dumps.size() > 1) {
    judged = judge_dumps(dumps, options, query);
  } else if (arguments.has("--pid")) {
    Input input(dumps[0], options);
    judged.answer = ask(input, query);
  } else {
    judged.answer = ask(context.input(), query);
  }
  context.show(judged.answer);
  if (omits_verdict(context.rendering().format)) context.console().say(judged.answer.as_text(1)[0].lead[0]);
  return fails_check(arguments, judged.verdict) ? exit_check_failed : exit_done;
}

std::string cost_of_dumps(const TargetJvm& jvm) {
  const std::uint64_t in_use = resident_bytes(jvm);
  return fmt::format(
      "each of {} heap dumps forces a full collection and stops JVM {} while it is written. The JVM has "
      "{} in memory, so expect up to about {} for each pause and {} of disk in all. The dumps hold all of "
      "the program's data",
      dump_count, jvm.pid(), readable(ByteCount{in_use}),
      duration_text(std::chrono::duration<double>(static_cast<double>(in_use) / heap_bytes_per_s)),
      readable(ByteCount{dump_count * likely_dump_bytes(jvm)}));
}

std::vector<fs::path> take_dumps(const Arguments& arguments, Console& console) {
  const std::chrono::nanoseconds duration = arguments.time("--duration").value_or(default_dumping_time);
  if (duration == 0ns) throw UsageError("--duration must be more than 0");
  const TargetJvm jvm(pid_from(arguments, "--pid"));
  const HeldSignals signals{SIGINT, SIGTERM, SIGHUP};
  const fs::path folder = make_folder(arguments);
  console.say(cost_of_dumps(jvm));
  console.say(fmt::format("dumping over {}; Ctrl-C answers now", duration_text(duration)));

  // The JVM gets to run for a whole step between two dumps, however long they take.
  const Clock::duration step = duration / (dump_count - 1);
  const auto waits_a_step = [&] {
    for (const Clock::time_point end = Clock::now() + step; Clock::now() < end && jvm.is_running();) {
      if (signals.take_within(20ms) != 0) return false;
    }
    return true;
  };
  std::vector<fs::path> dumps;
  try {
    do {
      const fs::path file = folder / fmt::format("{}.hprof", dumps.size() + 1);
      if (!jvm.is_running()) throw InputError(fmt::format("JVM {} has ended", jvm.pid()));
      take_dump(jvm, file, dumps.empty() ? likely_dump_bytes(jvm) : 2 * fs::file_size(dumps.back()), signals,
                console);
      dumps.push_back(file);
    } while (dumps.size() < dump_count && waits_a_step());
  } catch (const InputError& error) {
    std::error_code not_empty;
    if (dumps.empty() && !arguments.has("--trace")) fs::remove(folder, not_empty);
    if (dumps.empty()) throw;
    console.say(fmt::format("stopped after {}: {}", counted(dumps.size(), "dump"), error.what()));
  }
  return dumps;
}

}  // namespace heapreel
