// Large heaps and long traces.
#include <fmt/core.h>

#include <filesystem>

#include "rebuild/replay/recording.h"
#include "tests/bench/measure.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

const Words big_heap = {"@" HEAPREEL_WORKLOADS "/bigheap.args"};

Jvm parallel() { return jvms_with("Parallel").front(); }

void add_scale_row(Table& table, const std::string& name, const Words& program) {
  const ScratchFolder folder;
  const std::string trace = folder / "run.reel";
  timed(parallel().command(Words{agent_flag("output=" + trace)} + program));
  const Timed counted = heapreel({"heap", trace, "--format", "json"});
  const double objects = objects_at_end(trace);
  const auto cell = [&](const Timed& result) {
    const auto peak = static_cast<double>(result.peak_bytes);
    return fmt::format("{:.2f} s, {:.0f} MiB", result.seconds, peak / mebibyte) +
           (objects < 1e6 ? "" : fmt::format(" ({:.0f} B each)", peak / objects));
  };
  table.add({name, fmt::format("{:.1f} million", objects / 1e6),
             std::to_string(Recording(trace).collections().size()), cell(counted),
             cell(heapreel({"heap", trace, "--by", "age"})), cell(heapreel({"verify", trace}))});
}

}  // namespace

void measure_scale() {
  Table table("Ten times the objects, and ten times the collections",
              {"Program", "Objects at the end", "Collections", "`heap`", "`heap --by age`", "`verify`"});
  add_scale_row(table, "BigHeap", Words{"-Xms1g", "-Xmx1g"} + big_heap + Words{"10000000", "0"});
  add_scale_row(table, "BigHeap", Words{"-Xms10g", "-Xmx10g"} + big_heap + Words{"100000000", "0"});
  for (const char* collections : {"200", "2000"}) {
    add_scale_row(table, "IdleHeap",
                  {"-Xms256m", "-Xmx256m", "-Xmn8m", HEAPREEL_IDLE_HEAP, "8", collections});
  }
  table.print();
}

void measure_dump() {
  const ScratchFolder folder;
  const Jvm jvm = jvms_with("G1").front();
  Process java(jvm.command(Words{"-Xmx2g"} + big_heap + Words{"10000000", "3600"}));
  java.read_line();
  struct Question {
    std::string command;
    Series seconds;
    Series ratios;
    Series peak;
  };
  std::vector<Question> questions{{"top"}, {"leaks"}};
  Series writing;
  for (int round = 0; round < rounds(); ++round) {
    std::filesystem::remove(folder / "heap.hprof");
    const double written =
        timed({jvm.tool("jcmd"), std::to_string(java.pid()), "GC.heap_dump", folder / "heap.hprof"}).seconds;
    writing.add(written);
    for (Question& question : questions) {
      const Timed answer = heapreel({question.command, folder / "heap.hprof"});
      question.seconds.add(answer.seconds);
      question.ratios.add(answer.seconds / written);
      question.peak.add(static_cast<double>(answer.peak_bytes) / mebibyte);
    }
  }
  Table table(
      fmt::format("A heap dump of 10 million objects, which `jcmd` writes in {:.1f} s", writing.median()),
      {"Command", "Takes", "Ratio", "Peak memory"});
  for (const Question& question : questions) {
    table.add({"`" + question.command + "`", fmt::format("{:.1f} s", question.seconds.median()),
               fmt::format("{:.2f}", question.ratios.median()),
               fmt::format("{:.0f} MiB", question.peak.median())});
  }
  table.print();
}

}  // namespace heapreel::test
