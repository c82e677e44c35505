// The commands on a production-sized heap. Times are also given in T, the time that `jcmd GC.heap_dump` takes
// to write the same heap.
//
// Each trace, and T, is made once and kept in the build folder, so that a part can be run again quickly.
#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "tests/bench/measure.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

const Words service = {"@" HEAPREEL_WORKLOADS "/service.args"};
const Words service_flags = {"-Xms3g", "-Xmx3g", "-Xmn256m"};

Jvm g1() { return jvms_with("G1").front(); }

std::string kept(const std::string& name) {
  fs::create_directories(HEAPREEL_BENCH_FOLDER);
  return HEAPREEL_BENCH_FOLDER "/" + name;
}

std::string trace_of(const std::string& name, const Words& program) {
  std::string trace = kept(name + ".reel");
  if (fs::exists(trace)) return trace;
  const std::string part = trace + ".part";
  fs::remove(part);
  timed(g1().command(Words{agent_flag("output=" + part)} + program));
  fs::rename(part, trace);
  return trace;
}

std::string service_trace() {
  return trace_of("service30", service_flags + service + Words{"3000000", "25"});
}

double dump_seconds() {
  if (!fs::exists(kept("dump-seconds"))) {
    const ScratchFolder folder;
    Process java(g1().command(service_flags + service + Words{"3000000", "120"}));
    java.read_line();
    const Timed dump =
        timed({g1().tool("jcmd"), std::to_string(java.pid()), "GC.heap_dump", folder / "heap.hprof"});
    std::ofstream(kept("dump-seconds")) << dump.seconds;
  }
  return std::stod(read_file(kept("dump-seconds")));
}

/// With an empty cache.
Timed first_use(const std::string& command, const std::string& trace) {
  const ScratchFolder folder;
  return heapreel(Words{command, trace} +
                  (command == "report" ? Words{"-o", folder / "report.html"} : Words{}));
}

std::string in_t(const Timed& result) {
  return fmt::format("{:.2f} s, {:.2f} T", result.seconds, result.seconds / dump_seconds());
}

std::string bytes_each(std::uint64_t peak_bytes, double objects) {
  return fmt::format("{:.0f}", static_cast<double>(peak_bytes) / objects);
}

std::string service_title(const char* what, double objects) {
  return fmt::format("{}: {:.1f} million objects, T = {:.1f} s", what, objects / 1e6, dump_seconds());
}

}  // namespace

void measure_first_use() {
  const std::string trace = service_trace();
  const double objects = objects_at_end(trace);
  Table table(service_title("First use", objects), {"Command", "Time", "Peak bytes an object"});
  for (const std::string command : {"leaks", "audit", "stats", "report"}) {
    const Timed result = first_use(command, trace);
    table.add({"`" + command + "`", in_t(result), bytes_each(result.peak_bytes, objects)});
  }
  table.print();
}

void measure_second_use() {
  const std::string trace = service_trace();
  const double objects = objects_at_end(trace);
  Table table(service_title("A state that was asked about before", objects),
              {"First question", "Time", "Second question", "Time", "Peak bytes an object"});
  const std::vector<std::pair<Words, Words>> questions = {
      {{"top"}, {"top", "-n", "50"}},
      {{"why", "java.util.ArrayList"}, {"why", "Service$Row"}},
      {{"whatif", "--cut", "Service.CACHE"}, {"whatif", "--cut", "Service$Row.tags"}},
      {{"diff", "after:3", "last"}, {"diff", "after:3", "last", "-n", "0"}}};
  for (const auto& [first, second] : questions) {
    const ScratchFolder cache;
    const auto ask = [&](Words question) {
      question.insert(question.begin() + 1, trace);
      return heapreel(question, cache.path());
    };
    const Timed cold = ask(first);
    const Timed warm = ask(second);
    table.add({fmt::format("`{}`", fmt::join(first, " ")), in_t(cold),
               fmt::format("`{}`", fmt::join(second, " ")), in_t(warm),
               bytes_each(std::max(cold.peak_bytes, warm.peak_bytes), objects)});
  }
  table.print();
}

void measure_idle() {
  const auto trace = [](const std::string& collections) {
    return trace_of("idle" + collections,
                    {"-Xms1g", "-Xmx1g", "-Xmn4m", HEAPREEL_IDLE_OBJECTS, "5000000", collections});
  };
  Table table("5 million idle objects", {"Command", "100 collections", "1,000 collections", "Ratio"});
  for (const std::string command : {"leaks", "audit", "stats", "report"}) {
    const double few = first_use(command, trace("100")).seconds;
    const double many = first_use(command, trace("1000")).seconds;
    table.add({"`" + command + "`", fmt::format("{:.2f} s", few), fmt::format("{:.2f} s", many),
               fmt::format("{:.2f}", many / few)});
  }
  table.print();
}

void measure_huge() {
  const std::string trace =
      trace_of("service150", Words{"-Xms8g", "-Xmx8g", "-Xmn256m"} + service + Words{"15000000", "25"});
  const double objects = objects_at_end(trace);
  Table table(fmt::format("{:.0f} million objects", objects / 1e6),
              {"Command", "Time", "Against 30 million", "Peak memory", "Peak bytes an object"});
  for (const std::string command : {"leaks", "report"}) {
    const Timed result = first_use(command, trace);
    table.add({"`" + command + "`", fmt::format("{:.1f} s", result.seconds),
               fmt::format("{:.1f} times", result.seconds / first_use(command, service_trace()).seconds),
               fmt::format("{:.1f} GiB", static_cast<double>(result.peak_bytes) / mebibyte / 1024),
               bytes_each(result.peak_bytes, objects)});
  }
  table.print();
}

}  // namespace heapreel::test
