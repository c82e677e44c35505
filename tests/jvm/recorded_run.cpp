#include "tests/jvm/recorded_run.h"

#include <gmock/gmock.h>
#include <sys/syscall.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

#include "rebuild/hprof/compare.h"
#include "rebuild/replay/verify.h"
#include "tests/support/dump_fields.h"
#include "tracing/format/jvm_names.h"

namespace heapreel::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

}  // namespace

hprof::Comparison expect_equals_dump(const Snapshot& heap, const std::string& dump) {
  hprof::Comparison comparison = hprof::compare(heap, hprof::read_dump(dump, {.thread_names = false}), 5);
  EXPECT_EQ(comparison.differences, 0) << ::testing::PrintToString(comparison.first_differences);
  EXPECT_GT(comparison.references, 10'000);
  return comparison;
}

void IdentityLedger::check(const Snapshot& heap, const std::string& dump) {
  std::size_t wrong = 0;
  for (const auto& [address, number] : read_field_values(dump, "Numbered", "number")) {
    const ObjectIndex object = heap.find(address);
    if (object == no_object || number == 0) continue;
    const ObjectId id = heap.id(object);
    const auto [earlier, is_new] = ids_.emplace(number, id);
    if (earlier->second != id && heap.origin(object).arrival != Arrival::unidentified) ++wrong;
    if (numbers_.emplace(id, number).first->second != number) ++wrong;
    kept_ += !is_new && earlier->second == id ? 1 : 0;
    earlier->second = id;
  }
  EXPECT_EQ(wrong, 0) << "wrong identities";
}

Histogram read_histogram(const std::string& text) {
  std::istringstream lines(text.substr(text.rfind("#instances")));
  Histogram histogram;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.substr(line.find(':') + 1));
    std::string name;
    Amount amount;
    if (line.find(':') != std::string::npos && words >> amount.objects >> amount.bytes >> name)
      histogram[source_name(name)] += amount;
  }
  return histogram;
}

Words test_classes() { return {"-cp", HEAPREEL_TEST_CLASSES}; }

std::string test_library() {
  const char* chosen = std::getenv("HEAPREEL_TEST_LIBRARY");
  return chosen != nullptr ? chosen : HEAPREEL_TEST_NATIVE;
}

std::string agent_library() {
  const std::string flag = agent_flag("");
  return flag.substr(flag.find(':') + 1, flag.size() - flag.find(':') - 2);
}

Words eager_marking() {
  return {"-XX:+UnlockExperimentalVMOptions",      "-XX:-G1UseAdaptiveIHOP",
          "-XX:InitiatingHeapOccupancyPercent=1",  "-XX:G1HeapWastePercent=0",
          "-XX:G1MixedGCLiveThresholdPercent=100", "-XX:MaxTenuringThreshold=1"};
}

RecordedRun::RecordedRun(const Jvm& jvm, const Words& arguments, const std::string& agent_options,
                         Flags base) {
  Words flags = {agent_flag("output=run.reel," + agent_options), "-XX:HeapDumpPath=dump"};
  if (base == Flags::small_heap) flags = flags + Words{"-Xmx96m", "-Xmn8m"};
  if (base == Flags::small_heap && jvm.major < 25) flags.emplace_back("-XX:-ScavengeBeforeFullGC");
  result_ =
      run(jvm.command(flags + test_classes() + arguments), {{{"LC_ALL", "C.UTF-8"}}, "", folder_.path()});
}

std::size_t RecordedRun::count(const std::function<bool(const CollectionInfo&)>& wanted) const {
  return std::ranges::count_if(recording().collections(), wanted);
}

std::size_t RecordedRun::count(GcKind kind) const {
  return count([&](const CollectionInfo& info) { return info.kind == kind; });
}

std::vector<GcIndex> RecordedRun::check_points() const {
  const Recording trace = recording();
  std::vector<GcIndex> points;
  for (std::uint32_t index = 0; index < trace.collections().size(); ++index) {
    const CollectionInfo& info = trace.collections()[index];
    const bool was_asked =
        info.cause == "System.gc()" || (info.cause == "unknown" && !info.requested_by_recorder);
    if (info.kind == GcKind::full && was_asked) points.push_back(GcIndex{index});
  }
  return points;
}

Snapshot RecordedRun::snapshot(State state) const {
  Replay replay(recording());
  replay.seek(state);
  return replay.take_snapshot();
}

void RecordedRun::expect_exact(const std::string& output, const std::vector<GcIndex>& dumped) const {
  ASSERT_EQ(result_.status, 0) << result_.out << result_.err;
  EXPECT_THAT(result_.out, HasSubstr(output));
  EXPECT_THAT(result_.err, ::testing::Not(HasSubstr("heapreel: ")));
  Replay replay(recording());
  EXPECT_TRUE(replay.recording().complete());
  expect_sound(replay.recording());
  for (const Gap& gap : replay.recording().gaps()) EXPECT_THAT(gap.reason, HasSubstr("without telling"));
  ASSERT_THAT(dumped, ::testing::Not(IsEmpty()));

  IdentityLedger ledger;
  for (std::size_t number = 0; number < 2 * dumped.size(); ++number) {
    const State state{dumped[number / 2], static_cast<Side>(number % 2)};
    // The JVM writes its first dump after any scavenge that begins the same stop.
    if (state.side == Side::before && replay.recording().collections()[raw(state.collection)].scavenged)
      continue;
    SCOPED_TRACE(to_string(state));
    const std::string dump = folder_ / (number == 0 ? "dump" : "dump." + std::to_string(number));
    replay.seek(state);
    const Snapshot heap = replay.snapshot();
    EXPECT_GT(expect_equals_dump(heap, dump).roots, 100);
    ledger.check(heap, dump);
  }
}

void RecordedRun::expect_identified() const {
  Replay replay(recording());
  for (std::uint32_t index = 0; index < replay.recording().collections().size(); ++index) {
    replay.seek(after(GcIndex{index}));
    EXPECT_LT(replay.totals().unidentified.objects * 1000, replay.totals().after.objects)
        << "collection " << index;
  }
}

State next_state(const std::string& path) {
  const std::uint64_t now_ns =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  for (Recording trace(path);; trace = trace.refreshed()) {
    const std::vector<CollectionInfo>& pauses = trace.collections();
    // The recorder's clock starts a little after the trace's, so this errs towards a later state.
    const auto found =
        std::ranges::upper_bound(pauses, now_ns - trace.run().start_unix_ns, {}, &CollectionInfo::start_ns);
    if (found != pauses.end()) return after(static_cast<GcIndex>(found - pauses.begin()));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void wait_until_reading(const Process& process) {
  for (int tries = 0; tries < 10'000; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    for (const auto& task :
         std::filesystem::directory_iterator("/proc/" + std::to_string(process.pid()) + "/task")) {
      // The number of the system call, which is `read`, and its first argument.
      std::string call;
      std::string descriptor;
      std::ifstream(task.path() / "syscall") >> call >> descriptor;
      if (call == std::to_string(SYS_read) && descriptor == "0x0") return;
    }
  }
  ADD_FAILURE() << "the program does not wait for input";
}

void expect_sound(const Recording& recording) {
  const Verification verification = verify(recording);
  EXPECT_THAT(verification.problems, IsEmpty());
  EXPECT_GT(verification.states, 0);
}

std::vector<ObjectIndex> instances(const Snapshot& heap, const std::string& class_name) {
  std::vector<ObjectIndex> found;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (heap.class_of(object).name == class_name) found.push_back(object);
  }
  return found;
}

}  // namespace heapreel::test
