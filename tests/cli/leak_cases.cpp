#include "tests/cli/leak_cases.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace heapreel::test {
namespace {

namespace fs = std::filesystem;

/// With default flags these collect once or never.
const std::set<std::string> always_with_default_flags = {"control_skewed_cache", "lazy_head",
                                                         "pending_orders", "redeploy_driver"};

const Words always_concurrent = {"two_owners", "control_skewed_cache", "pending_orders", "slow_beside_cache",
                                 "listener"};

std::vector<LeakCase> with_variations(const LeakCase& plain) {
  std::vector<LeakCase> cases{plain};
  const Json variations = plain.answer.value("variations", Json::object());
  for (const auto& [name, changes] : variations.items()) {
    cases.push_back({plain.name, "_" + name, plain.answer});
    cases.back().answer.update(changes);
  }
  if (plain.answer["leak"] == true) {
    const std::string variant = "-Dvariant=" + plain.answer.value("fixed_variant", Json(1)).dump();
    cases.push_back({plain.name, "_repaired", plain.answer});
    cases.back().answer.update({{"leak", false}, {"out_of_memory", false}, {"flags", Words{variant}}});
  }
  return cases;
}

Words collectors_for(const LeakCase& each) {
  Words collectors{"Serial", "Parallel", "G1"};
  for (const std::string& collector : collectors) {
    if (each.answer["jvm_options"].dump().find("Use" + collector) != std::string::npos) return {collector};
  }
  return collectors;
}

/// Whether a run belongs to the short list. `turn` is the place of its case among all of them.
bool has_turn(const LeakCase& each, Way way, std::size_t turn) {
  if (way == Way::default_flags) return each.suffix.empty() && always_with_default_flags.contains(each.name);
  if (each.suffix == "_repaired" && turn % 5 != 1) return false;
  return (way == Way::recorded) == (turn % 2 == 0 || each.answer.value("never_collects", false));
}

void add_runs(std::vector<CaseRun>& runs, const LeakCase& each, std::size_t turn) {
  const Words collectors = collectors_for(each);
  for (std::size_t collector = 0; collector < collectors.size(); ++collector) {
    const std::vector<Jvm> jvms = jvms_with(collectors[collector]);
    for (const Way way : {Way::recorded, Way::no_final_gc, Way::default_flags}) {
      if (way == Way::no_final_gc && each.answer.value("never_collects", false)) continue;
      if (!tests_everything() && !(collector == turn % collectors.size() && has_turn(each, way, turn)))
        continue;
      runs.push_back({each, jvms[(turn / 3 + collector + static_cast<std::size_t>(way)) % jvms.size()], way});
    }
  }
}

/// A case that needs no collector of its own gets the same verdict under a concurrent one.
void add_concurrent_runs(std::vector<CaseRun>& runs, const LeakCase& each, std::size_t turn) {
  const std::vector<Jvm> jvms = concurrent_jvms();
  if (jvms.empty() || collectors_for(each).size() == 1) return;
  if (!tests_everything()) {
    const auto place = std::ranges::find(always_concurrent, each.name);
    if (each.suffix.empty() && place != always_concurrent.end())
      runs.push_back({each, jvms[(place - always_concurrent.begin()) % jvms.size()], Way::recorded});
    return;
  }
  for (const std::vector<Jvm>& choice : {jvms_with("Shenandoah"), jvms_with("Z", 21)}) {
    for (const Way way : {Way::recorded, Way::default_flags}) {
      if (!choice.empty()) runs.push_back({each, choice[turn % choice.size()], way});
    }
  }
}

}  // namespace

bool LeakCase::is_built() const { return fs::exists(HEAPREEL_BUILT_CASES "/" + name + ".args"); }

Words LeakCase::arguments(bool own_sizes) const {
  std::string class_path = HEAPREEL_BUILT_CASES "/" + name;
  for (const std::string& jar : answer["classpath"].get<Words>()) class_path += ":" + jar;
  return answer.value(own_sizes ? "jvm_options" : "required_options", Words{}) +
         answer.value("flags", Words{}) + Words{"-cp", class_path, "Main"};
}

LeakCase leak_case(const std::string& name) {
  return {name, "", Json::parse(read_file(fs::path(HEAPREEL_CASES) / name / "expected.json"))};
}

Words CaseRun::arguments() const {
  Words cycles;
  if (leak_case.answer.value("needs_cleared_references", false)) {
    // ZGC clears references only in its old generation.
    if (jvm.collector == "Z")
      cycles = {"-XX:ZCollectionIntervalMajor=0.05", "-XX:+UnlockDiagnosticVMOptions",
                "-XX:ZTenuringThreshold=1"};
    if (jvm.collector == "Shenandoah")
      cycles = {"-XX:+UnlockExperimentalVMOptions", "-XX:ShenandoahGuaranteedGCInterval=50"};
  }
  return cycles + leak_case.arguments(way != Way::default_flags);
}

std::string CaseRun::name() const {
  return leak_case.name + leak_case.suffix + "_" + jvm.collector +
         (way == Way::no_final_gc ? "_no_final_gc" : "") +
         (way == Way::default_flags ? "_default_flags" : "");
}

std::vector<CaseRun> case_runs() {
  std::set<std::string> names;
  for (const fs::path& folder : fs::directory_iterator(HEAPREEL_CASES)) {
    if (fs::is_directory(folder)) names.insert(folder.filename());
  }
  std::vector<CaseRun> runs;
  std::size_t turn = 0;
  for (const std::string& name : names) {
    for (const LeakCase& each : with_variations(leak_case(name))) {
      add_runs(runs, each, turn);
      add_concurrent_runs(runs, each, turn);
    }
    ++turn;
  }
  return runs;
}

}  // namespace heapreel::test
