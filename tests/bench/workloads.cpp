// The six workloads: what recording costs, what it changes, and how quickly their traces are read.
#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <map>
#include <sstream>

#include "rebuild/replay/replay.h"
#include "tests/bench/measure.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

/// What the JVM's own log says about its young collections.
struct Behaviour {
  double collections = 0;
  double eden_mib = 0;  ///< The mean.
  double promoted_mib = 0;
};

/// For G1 with regions of 1 MiB, and for Parallel.
Behaviour read_log(const std::string& log) {
  Behaviour total;
  Behaviour one;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const auto after = [&](const std::string& mark) {
      return std::stod(line.substr(line.find(mark) + mark.size()));
    };
    const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
    if (has("Eden regions: ")) one.eden_mib = after("regions: ");
    if (has("Old regions: ")) one.promoted_mib = std::max(0.0, after("->") - after("regions: "));
    if (has("PSYoungGen: ")) one.eden_mib = after("Eden: ") / 1024;
    if (has("ParOldGen: ")) one.promoted_mib = (after("->") - after("ParOldGen: ")) / 1024;
    if (has("Pause Young"))
      total = {total.collections + 1, total.eden_mib + one.eden_mib, total.promoted_mib + one.promoted_mib};
  }
  total.eden_mib /= total.collections;
  return total;
}

double objects_allocated(const std::string& trace) {
  Replay replay{Recording(trace)};
  std::uint64_t objects = 0;
  for (std::uint32_t index = 0; index < replay.recording().collections().size(); ++index) {
    replay.seek(after(GcIndex{index}));
    objects += replay.totals().allocated.objects;
  }
  return static_cast<double>(objects);
}

class WorkloadBench {
 public:
  void measure(const std::string& name, const Jvm& jvm) {
    const Words program = {"-Xms1g", "-Xmx1g", "-Xlog:gc,gc+heap:file=gc.log:none",
                           "@" HEAPREEL_WORKLOADS "/" + name + ".args"};
    std::vector<std::pair<std::string, Words>> variants = {
        {"plain", {}},
        {"all", {agent_flag("output=all.reel")}},
        {"light", {agent_flag("output=light.reel,light=true")}},
        {"live", {agent_flag("output=live.reel,pointers=live")}}};
    const bool with_baselines = jvm.collector == "G1";
    if (with_baselines)
      variants.push_back({"jfr", {"-XX:StartFlightRecording=settings=profile,filename=run.jfr"}});

    std::map<std::string, Series> seconds;
    std::map<std::string, Series> ratios;
    std::map<std::string, Series> extra_mib;
    std::map<std::string, std::array<Series, 3>> behaviour;
    for (int round = 0; round < rounds(); ++round) {
      std::map<std::string, Timed> runs;
      for (const auto& [variant, flags] : variants) {
        std::filesystem::remove(folder_ / (variant + ".reel"));
        runs[variant] = timed(jvm.command(flags + program), folder_.path());
        const Behaviour logged = read_log(read_file(folder_ / "gc.log"));
        behaviour[variant][0].add(logged.collections);
        behaviour[variant][1].add(logged.eden_mib);
        behaviour[variant][2].add(logged.promoted_mib);
      }
      for (const auto& [variant, result] : runs) {
        seconds[variant].add(result.seconds);
        ratios[variant].add(result.seconds / runs["plain"].seconds);
        means_["time " + variant].add(result.seconds / runs["plain"].seconds);
        extra_mib[variant].add(
            (static_cast<double>(result.peak_bytes) - static_cast<double>(runs["plain"].peak_bytes)) /
            mebibyte);
      }
      std::rotate(variants.begin(), variants.begin() + 1, variants.end());
    }

    const auto both = [&](std::size_t figure) {
      return fmt::format("{:.0f}, {:.0f}", behaviour["plain"].at(figure).median(),
                         behaviour["all"].at(figure).median());
    };
    Words row = {name, jvm.collector, fmt::format("{:.1f} s", seconds["plain"].median())};
    Words sizes = {name, jvm.collector};
    Words memory;
    const double objects = objects_allocated(folder_ / "all.reel");
    for (const std::string variant : {"all", "light", "live"}) {
      const auto bytes = static_cast<double>(std::filesystem::file_size(folder_ / (variant + ".reel")));
      row.push_back(ratios[variant].as_overhead());
      sizes.push_back(mean_of("size " + variant, bytes / objects));
      memory.push_back(fmt::format("{:.0f}", extra_mib[variant].median()));
    }
    row.push_back(with_baselines ? ratios["jfr"].as_overhead() : "");
    time_.add(row);
    size_.add(sizes + Words{fmt::format("{} MiB", fmt::join(memory, ", "))});
    behaviour_.add({name, jvm.collector, both(0), both(1), both(2)});
    if (!with_baselines) return;
    measure_reading(name, seconds["all"].median());
    measure_dumps(
        name, jvm.command(Words{"-Dlive=1", "-XX:+HeapDumpAfterFullGC", "-XX:HeapDumpPath=dump"} + program),
        seconds["plain"].median(), behaviour["plain"][0].median());
  }

  void print() {
    const auto overhead = [&](const char* key) { return means_[key].as_mean_overhead(); };
    const auto mean = [&](const char* key) {
      return fmt::format("**{:.3g}**", means_[key].geometric_mean());
    };
    time_.add({"**Geometric mean**", "", "", overhead("time all"), overhead("time light"),
               overhead("time live"), overhead("time jfr")});
    size_.add({"**Geometric mean**", "", mean("size all"), mean("size light"), mean("size live"), ""});
    reading_.add({"**Geometric mean**", mean("heap"), mean("verify"), mean("audit"), mean("speed-up")});
    for (const Table* table : {&time_, &size_, &dumps_, &behaviour_, &reading_}) table->print();
  }

 private:
  std::string mean_of(const std::string& key, double value) {
    means_[key].add(value);
    return fmt::format("{:.2g}", value);
  }

  void measure_reading(const std::string& name, double run_seconds) {
    const std::string trace = folder_ / "all.reel";
    const double verify = heapreel({"verify", trace, "-j", "2"}).seconds;
    reading_.add({name, mean_of("heap", heapreel({"heap", trace}).seconds / run_seconds),
                  mean_of("verify", verify / run_seconds),
                  mean_of("audit", heapreel({"audit", trace}).seconds / run_seconds),
                  mean_of("speed-up", heapreel({"verify", trace, "-j", "1"}).seconds / verify)});
  }

  void measure_dumps(const std::string& name, const Words& command, double run_seconds, double collections) {
    const std::string said = timed(command, folder_.path()).out;
    const double bytes = std::stod(said.substr(said.rfind("created [") + 9));
    const double seconds = std::stod(said.substr(said.rfind("bytes in ") + 9));
    dumps_.add(
        {name, fmt::format("{:.0f}", collections),
         fmt::format("{:+.0f}%", 100 * collections * seconds / run_seconds),
         fmt::format("{:.0f} MiB", collections * bytes / mebibyte),
         fmt::format("{:.0f} MiB",
                     static_cast<double>(std::filesystem::file_size(folder_ / "all.reel")) / mebibyte)});
    for (const auto& file : std::filesystem::directory_iterator(folder_.path()))
      std::filesystem::remove(file);
  }

  ScratchFolder folder_;
  std::map<std::string, Series> means_;
  Table time_{
      "Run time",
      {"Workload", "Collector", "Plain", "Default", "`--light`", "`--pointers live`", "JFR `profile`"}};
  Table size_{"Trace size and memory",
              {"Workload", "Collector", "Bytes an object", "With `--light`", "With `live`",
               "Added peak memory of the three"}};
  Table dumps_{"A heap dump at each collection",
               {"Workload", "Collections", "Run time", "The dumps", "The trace"}};
  Table behaviour_{"The collector, plain and recorded",
                   {"Workload", "Collector", "Young collections", "Mean eden, MiB", "Promoted, MiB"}};
  Table reading_{"Reading, as a share of the recorded run's time",
                 {"Workload", "`heap`", "`verify`", "`audit`", "`verify`: `-j 1` over `-j 2`"}};
};

}  // namespace

void measure_workloads() {
  WorkloadBench bench;
  for (const char* name : {"h2", "xalan", "lucene", "fop", "ecj", "sunflow"}) {
    for (const char* collector : {"G1", "Parallel"}) {
      fmt::print(stderr, "{}, {}\n", name, collector);
      bench.measure(name, jvms_with(collector).front());
    }
  }
  bench.print();
}

}  // namespace heapreel::test
