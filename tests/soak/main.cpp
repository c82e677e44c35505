// Records the workloads in random set-ups, and verifies each trace. A failed run's files are kept.
#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "rebuild/replay/verify.h"
#include "tests/support/jvms.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"
#include "tracing/format/errors.h"

namespace heapreel::test {
namespace {

Words random_command(std::mt19937& random) {
  const auto any = [&](const Words& choices) { return choices[random() % choices.size()]; };
  std::vector<Jvm> jvms = every_jvm();
  std::ranges::copy(concurrent_jvms(), std::back_inserter(jvms));
  const Jvm& jvm = jvms[random() % jvms.size()];
  Words words = {agent_flag("output=run.reel," + any({"", "", "pointers=live", "light=true", "light=true"}) +
                            "," + any({"", "", "shortcuts=always", "shortcuts=never"}) + "," +
                            any({"", "", "", "max-size=3m"}) + "," +
                            any({"", "observe-every=auto", "observe-every=5ms", "observe-every=300ms"})),
                 any({"-Xmx40m", "-Xmx64m", "-Xmx128m", "-Xmx1g", "-Xmx6g"}),
                 any({"-Xmn3m", "-Xmn8m", "-Xmn20m", "-Xms16m", "-Xms40m"}),
                 any({"", "", "-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=2"}),
                 any({"", "", "", "-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=16", "-Xshare:off"}),
                 any({"", "", "-XX:MetaspaceSize=2m"}),
                 any({"", "-XX:TieredStopAtLevel=1"}),
                 any({"-Dthreads=1", "-Dthreads=2", "-Dthreads=5"})};
  if (jvm.major >= 25) words.push_back(any({"", "-XX:+UseCompactObjectHeaders"}));
  if (jvm.collector == "G1" && random() % 2 == 0) {
    words = words + Words{"-XX:-G1UseAdaptiveIHOP", "-XX:InitiatingHeapOccupancyPercent=1",
                          "-XX:G1HeapWastePercent=0"};
  }
  if (jvm.is_concurrent()) {
    // They need more room, and size their generations themselves.
    std::erase_if(words, [](const std::string& word) { return word.starts_with("-Xm"); });
    words =
        words + Words{any({"-Xmx128m", "-Xmx256m", "-Xmx1g", "-Xmx6g"}), "-XX:+UnlockDiagnosticVMOptions",
                      jvm.collector == "Z"
                          ? any({"", "-XX:+ZStressRelocateInPlace", "-XX:ZCollectionIntervalMajor=0.1",
                                 "-XX:ZCollectionIntervalMinor=0.02"})
                          : any({"", "-XX:ShenandoahGCHeuristics=compact",
                                 "-XX:ShenandoahGCHeuristics=static", "-XX:-ExplicitGCInvokesConcurrent"})};
  }
  std::erase(words, "");
  return jvm.command(words + Words{"@" HEAPREEL_WORKLOADS "/" +
                                       any({"h2", "xalan", "lucene", "fop", "ecj", "sunflow"}) + ".args",
                                   "0.02"});
}

struct Tally {
  std::uint64_t failures = 0;
  std::uint64_t states = 0;
  std::uint64_t read_after_pause = 0;
  std::uint64_t skipped = 0;
  std::uint64_t gaps = 0;
  std::uint64_t moves = 0;
  std::uint64_t unidentified = 0;
};

/// Empty if all went well.
std::string trouble_with(const Words& command, const ScratchFolder& folder, Tally& tally) try {
  const RunResult result = run(command, {.folder = folder.path()});
  if (result.status != 0 || result.err.find("heapreel: ") != std::string::npos) {
    return fmt::format("exit status {}: {}{}", result.status, result.out, result.err);
  }
  const Recording recording(folder / "run.reel");
  const Verification verification = verify(recording);
  tally.states += verification.states;
  tally.moves += verification.moves;
  tally.unidentified += verification.unidentified.objects;
  for (const CollectionInfo& info : recording.collections()) {
    tally.read_after_pause += info.read_after_pause ? 1 : 0;
    tally.skipped += info.skipped.size();
  }
  // Only Shenandoah compacts unannounced here. Otherwise the agent must have misjudged a collection.
  tally.gaps += recording.gaps().size();
  if (!recording.gaps().empty() && recording.run().collector != "Shenandoah")
    return "a gap: " + recording.gaps().front().reason;
  if (!verification.problems.empty()) return verification.problems.front();
  return recording.complete() ? "" : "the trace is cut short";
} catch (const InputError& error) {
  return error.what();
}

int soak(unsigned runs, unsigned first_seed) {
  Tally tally;
  for (unsigned seed = first_seed; seed < first_seed + runs; ++seed) {
    std::mt19937 random(seed);
    const Words command = random_command(random);
    const ScratchFolder folder;
    const std::string trouble = trouble_with(command, folder, tally);
    fmt::print("seed {}: {}\n", seed, trouble.empty() ? "ok" : trouble);
    if (!trouble.empty()) {
      ++tally.failures;
      const std::string kept = folder.path().string() + "-kept";
      std::filesystem::rename(folder.path(), kept);
      fmt::print("  in {}: {}\n", kept, fmt::join(command, " "));
    }
    std::fflush(stdout);
  }
  fmt::print(
      "{} of {} recordings failed; {} states, {} moves, {} unidentified objects; {} edens read after the "
      "pause, {} collections skipped, {} gaps\n",
      tally.failures, runs, tally.states, tally.moves, tally.unidentified, tally.read_after_pause,
      tally.skipped, tally.gaps);
  return tally.failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace heapreel::test

int main(int count, char** arguments) try {
  return heapreel::test::soak(count > 1 ? std::stoul(arguments[1]) : 200,
                              count > 2 ? std::stoul(arguments[2]) : 1);
} catch (const std::exception& error) {
  fmt::print(stderr, "soak: {}\n", error.what());
  return 2;
}
