// Runs a Java program under the agent, and holds the trace against what the JVM itself wrote.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "rebuild/hprof/compare.h"
#include "rebuild/replay/replay.h"
#include "tests/support/jvms.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {

/// `-cp`, for the programs beside the tests.
Words test_classes();
/// The path of the tests' own native library.
std::string test_library();
/// The path of libheapreel.so.
std::string agent_library();
/// Flags under which G1 marks all the time, and then collects every old region that it can.
Words eager_marking();

hprof::Comparison expect_equals_dump(const Snapshot& heap, const std::string& dump);

/// Which id each Numbered object was given.
class IdentityLedger {
 public:
  /// Fails if an object of the dump has another's id, or a new one without being reported as unidentified.
  void check(const Snapshot& heap, const std::string& dump);
  /// How often an object had the id that it had in an earlier dump.
  std::size_t kept() const { return kept_; }

 private:
  std::unordered_map<std::uint64_t, ObjectId> ids_;
  std::unordered_map<ObjectId, std::uint64_t> numbers_;
  std::size_t kept_ = 0;
};

using Histogram = std::map<std::string, Amount>;
/// The last one in `text`, which is from a log or from `jcmd`.
Histogram read_histogram(const std::string& text);

enum class Flags : std::uint8_t { small_heap, defaults };

class RecordedRun {
 public:
  /// `arguments` are the JVM's flags and the program. They win over the flags of `base`.
  RecordedRun(const Jvm& jvm, const Words& arguments, const std::string& agent_options = "",
              Flags base = Flags::small_heap);

  const ScratchFolder& folder() const { return folder_; }
  const RunResult& result() const { return result_; }
  Recording recording() const { return Recording(folder_ / "run.reel"); }
  std::size_t count(const std::function<bool(const CollectionInfo&)>& wanted) const;
  std::size_t count(GcKind kind) const;
  /// The collections that the program asked for.
  std::vector<GcIndex> check_points() const;
  Snapshot snapshot(State state) const;

  /// Expects that the program ran in silence and printed `output`; that the trace is whole and verifies; that
  /// it equals the JVM's dumps around `dumped`; and that no Numbered object changes its id or takes
  /// another's.
  void expect_exact(const std::string& output) const { expect_exact(output, check_points()); }
  void expect_exact(const std::string& output, const std::vector<GcIndex>& dumped) const;
  /// Expects that each collection leaves under 0.1% of its survivors unidentified.
  void expect_identified() const;

 private:
  ScratchFolder folder_;
  RunResult result_;
};

/// The first state of a growing trace whose pause began after this call.
State next_state(const std::string& path);
/// Returns once the process is blocked on its standard input. Stepped is then at rest.
void wait_until_reading(const Process& process);
void expect_sound(const Recording& recording);
std::vector<ObjectIndex> instances(const Snapshot& heap, const std::string& class_name);

}  // namespace heapreel::test
