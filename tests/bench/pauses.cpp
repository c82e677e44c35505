// What the default and `--light` add to pauses, with write tracking and under a filter that forbids it.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

#include "rebuild/replay/rebuilder.h"
#include "rebuild/replay/replay.h"
#include "tests/bench/measure.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

struct Variant {
  std::string name;
  std::string options;  ///< Empty for no agent.
  bool is_filtered = false;

  Words command(const Jvm& jvm, const Words& program) const {
    const Words agent = options.empty() ? Words{} : Words{agent_flag("output=run.reel," + options)};
    return (is_filtered ? Words{HEAPREEL_FILTER} : Words{}) + jvm.command(agent + program);
  }
};

const std::string service_arguments = "@" HEAPREEL_WORKLOADS "/service.args";

const Variant plain{"Not recorded"};
const std::vector<Variant> recorded = {{"Default", "final-gc=false"},
                                       {"Default, under the filter", "final-gc=false", true},
                                       {"`--light`", "light=true"},
                                       {"`--light`, under the filter", "light=true", true}};

/// The young collections after the last full one, earliest first.
std::vector<SkippedCollection> young_pauses(const Recording& recording) {
  std::vector<SkippedCollection> pauses;
  for (const CollectionInfo& info : recording.collections()) {
    pauses.insert(pauses.end(), info.skipped.begin(), info.skipped.end());
    pauses.push_back({info.kind, info.start_ns, info.pause_ns, info.recorder_ns});
    if (info.kind == GcKind::full) pauses.clear();
  }
  std::erase_if(pauses, [](const SkippedCollection& pause) { return pause.kind != GcKind::young; });
  return pauses;
}

double median_ms(std::span<const SkippedCollection> pauses, std::uint64_t SkippedCollection::*time) {
  Series times;
  for (const SkippedCollection& pause : pauses) times.add(static_cast<double>(pause.*time) / 1e6);
  return times.median();
}

double added_to_idle_heap_ms(const Variant& variant, const std::string& idle_mib) {
  constexpr std::size_t measured = 20;
  const ScratchFolder folder;
  timed(variant.command(
            jvms_with("Parallel").front(),
            {"-Xms6g", "-Xmx6g", "-Xmn256m", "-XX:MaxTenuringThreshold=1", "-XX:-UseAdaptiveSizePolicy",
             "-XX:MetaspaceSize=200m", HEAPREEL_IDLE_HEAP, idle_mib, "25"}),
        folder.path());
  const std::vector<SkippedCollection> pauses = young_pauses(Recording(folder / "run.reel"));
  return median_ms(std::span(pauses).last(measured), &SkippedCollection::recorder_ns);
}

/// The ratios of one way of recording to the plain run of the same round.
}  // namespace

void measure_pauses() {
  Table table("Time added to a young pause by idle old objects", {"Recording", "400 MiB", "4 GiB", "Ratio"});
  for (const Variant& variant : recorded) {
    const double small = added_to_idle_heap_ms(variant, "400");
    const double large = added_to_idle_heap_ms(variant, "4096");
    table.add({variant.name, fmt::format("{:.2f} ms", small), fmt::format("{:.2f} ms", large),
               fmt::format("{:.1f}", large / small)});
  }
  table.print();
}

void measure_service() {
  const Words program = {"-Xms3g", "-Xmx3g", "-Xmn256m", service_arguments, "3000000", "25"};
  std::vector<Variant> variants = recorded;
  variants.push_back({"`--values`", "values=true"});
  const std::vector<Variant> in_table = variants;
  variants.push_back(plain);
  std::map<std::string, std::map<std::string, Series>> figures;
  for (int round = 0; round < rounds(); ++round) {
    std::map<std::string, std::pair<double, double>> p99_and_mib;
    for (const Variant& variant : variants) {
      const ScratchFolder folder;
      const Timed result = timed(variant.command(jvms_with("G1").front(), program), folder.path());
      p99_and_mib[variant.name] = {std::stod(result.out.substr(result.out.find("p99_ms=") + 7)),
                                   static_cast<double>(result.peak_bytes) / mebibyte};
      if (variant.options.empty()) continue;
      const Recording recording(folder / "run.reel");
      const std::vector<SkippedCollection> pauses = young_pauses(recording);
      std::map<std::string, Series>& own = figures[variant.name];
      own["collector"].add(median_ms(pauses, &SkippedCollection::pause_ns));
      own["added"].add(median_ms(pauses, &SkippedCollection::recorder_ns));
      own["share"].add(median_ms(pauses, &SkippedCollection::recorder_ns) /
                       median_ms(pauses, &SkippedCollection::pause_ns));
      own["trace"].add(static_cast<double>(recording.file_bytes()) / mebibyte);
    }
    for (const auto& [name, figure] : p99_and_mib) {
      figures[name]["p99"].add(figure.first);
      figures[name]["times"].add(figure.first / p99_and_mib[plain.name].first);
      figures[name]["memory"].add(figure.second - p99_and_mib[plain.name].second);
    }
    std::rotate(variants.begin(), variants.begin() + 1, variants.end());
  }
  Table table("A service", {"Recording", "The collector's pause, ms", "Added, ms", "Share", "p99, ms",
                            "p99 against plain", "Added memory, MiB", "Trace, MiB"});
  table.add({plain.name, "", "", "", figures[plain.name]["p99"].with_extremes(0), "", "", ""});
  for (const Variant& variant : in_table) {
    std::map<std::string, Series>& own = figures[variant.name];
    table.add({variant.name, own["collector"].with_extremes(0), own["added"].with_extremes(1),
               own["share"].with_extremes(2), own["p99"].with_extremes(0), own["times"].with_extremes(2),
               own["memory"].with_extremes(0), own["trace"].with_extremes(0)});
  }
  table.print();
}

void measure_concurrent() {
  constexpr std::uint64_t full_cache_objects = 10'000'000;
  const Words program = {"-Xms3g", "-Xmx3g", service_arguments, "1000000", "20"};
  Table table("Concurrent collectors", {"JDK", "Collector", "Added to a pause without a state, ms", "States",
                                        "Added for a state, ms", "For each million objects, ms"});
  for (const Jvm& jvm : concurrent_jvms()) {
    const ScratchFolder folder;
    timed(recorded[2].command(jvm, program), folder.path());
    Replay replay(Recording(folder / "run.reel"), {.identity = false});
    Series skipped, states, per_million;
    std::size_t count = 0;
    for (std::uint32_t index = 0; index < replay.recording().collections().size(); ++index) {
      const CollectionInfo& info = replay.recording().collections()[index];
      for (const SkippedCollection& pause : info.skipped)
        skipped.add(static_cast<double>(pause.recorder_ns) / 1e6);
      replay.seek(after(GcIndex{index}));
      const std::uint64_t objects = replay.rebuilder().totals().after.objects;
      if (objects < full_cache_objects || info.at_exit) continue;
      ++count;
      states.add(static_cast<double>(info.recorder_ns) / 1e6);
      per_million.add(static_cast<double>(info.recorder_ns) / static_cast<double>(objects));
    }
    table.add({std::to_string(jvm.major), replay.recording().run().collector, skipped.with_extremes(2),
               std::to_string(count), states.with_extremes(0), per_million.with_extremes(1)});
  }
  table.print();
}

void measure_virtual_threads() {
  const std::vector<Jvm> jvms = jvms_with("G1", 21);
  if (jvms.empty())
    return fmt::print(stderr, "virtual threads are left out: HEAPREEL_TEST_JDKS names no JDK 21 or later\n");
  const std::vector<Variant> variants = {plain, recorded[0], recorded[2]};
  std::map<std::string, Series> seconds;
  for (int round = 0; round < rounds(); ++round) {
    for (const Variant& variant : variants) {
      const ScratchFolder folder;
      const Words program = {"-Xms2g", "-Xmx2g", "-Xmn256m", HEAPREEL_PARKED, "200000", "4096"};
      seconds[variant.name].add(
          timed(variant.command(jvms.front(), program), folder.path()).processor_seconds);
    }
  }
  Table table("200,000 parked virtual threads", {"Recording", "Processor time, s"});
  for (const Variant& variant : variants) table.add({variant.name, seconds[variant.name].with_extremes(1)});
  table.print();
}

}  // namespace heapreel::test
