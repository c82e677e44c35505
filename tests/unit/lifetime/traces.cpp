#include "tests/unit/lifetime/traces.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace heapreel::test {
namespace {

void for_traces_in(const std::filesystem::path& folder, const TraceCheck& check) {
  std::size_t traces = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    if (path.extension() != ".reel") continue;
    SCOPED_TRACE(path.string());
    const Recording recording(path);
    if (recording.run().light) continue;
    check(recording);
    ++traces;
  }
  EXPECT_GT(traces, 0U) << folder;
}

}  // namespace

void for_fake_traces(std::uint32_t seeds, const FakeRunOptions& options, const TraceCheck& check) {
  for (std::uint32_t seed = 1; seed <= seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", style " << int{raw(options.style)});
    FakeRun run(seed, options);
    run.collect(30);
    run.finish();
    check(Recording(run.path()));
  }
}

void for_all_fake_traces(const TraceCheck& check) {
  for_fake_traces(2, {}, check);
  for_fake_traces(3, {.style = FakeStyle::varied}, check);
  for_fake_traces(8, {.style = FakeStyle::varied, .steps = 60}, check);
  for_fake_traces(8, {.style = FakeStyle::faulty, .steps = 100}, check);
  for_fake_traces(4, {.observes = true, .style = FakeStyle::varied, .steps = 100}, check);
  for_fake_traces(2, {.pointers = PointerMode::live, .style = FakeStyle::varied, .steps = 100}, check);
  for_fake_traces(4, {.max_bytes = 100 << 10, .gaps = true, .style = FakeStyle::varied, .steps = 200}, check);
}

void for_stored_traces(const TraceCheck& check) { for_traces_in(HEAPREEL_TRACES, check); }

void for_server_traces(const TraceCheck& check) {
  const char* folder = std::getenv("HEAPREEL_TEST_TRACES");
  if (folder == nullptr) GTEST_SKIP() << "HEAPREEL_TEST_TRACES is not set";
  for_traces_in(folder, check);
}

}  // namespace heapreel::test
