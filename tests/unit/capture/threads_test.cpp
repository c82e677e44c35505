// Keeps the agent's threads busy: the workers, the writer, and program threads that add names meanwhile.
#include <gtest/gtest.h>

#include <thread>

#include "tests/support/fake_run.h"
#include "tracing/read/trace_reader.h"

namespace heapreel::test {
namespace {

TEST(AgentThreads, WriteEveryPause) {
  // These seeds give two to four workers, with and without the shortcuts.
  for (const std::uint32_t seed : {1, 2, 3, 7}) {
    const PointerMode pointers = seed % 2 == 0 ? PointerMode::live : PointerMode::all;
    FakeRun run(seed, {.pointers = pointers, .max_bytes = 40 << 10, .gaps = true, .observes = true});
    run.collect(6);
    run.flush();
    run.collect(6);
    run.finish();
    const TraceReader reader(run.path());
    EXPECT_EQ(reader.damage(), "");
    EXPECT_EQ(reader.dropped_collections() + reader.collections().size(), 12);
  }
}

TEST(AgentThreads, AgreeOnNamesWhileTheyAreWritten) {
  NameRegistry names;
  constexpr std::uint32_t lines = 300;
  const auto add_sites = [&] {
    for (std::uint32_t line = 0; line < lines; ++line) {
      names.site({{names.method({"App", "run", "App.java"}, "()V"), line}});
      names.thread(1 + line % 10, "worker " + std::to_string(line));
    }
  };
  Catalog catalog;
  {
    const std::jthread first(add_sites);
    const std::jthread second(add_sites);
    for (int pause = 0; pause < 50; ++pause) read_names(names.take_names(false), {}, catalog);
  }
  read_names(names.take_names(false), {}, catalog);
  EXPECT_EQ(catalog.methods.size(), 1);
  EXPECT_EQ(catalog.sites.size(), lines);
  EXPECT_EQ(catalog.threads.size(), 10);
}

}  // namespace
}  // namespace heapreel::test
