// The image of eden, and whether there is room for one.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>

#include "runtime/agent/memory_room.h"
#include "runtime/capture/eden_image.h"
#include "runtime/capture/memory.h"
#include "tests/support/scratch_folder.h"

namespace heapreel::test {
namespace {

constexpr std::uint64_t mib = 1 << 20;

TEST(EdenImage, KeepsTheBytesWhileTheHeapIsWrittenAgain) {
  constexpr std::uint64_t heap_bytes = 32 * mib;
  auto* words = static_cast<std::uint64_t*>(
      mmap(nullptr, heap_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const Address heap = address_of(words);
  EdenImage image({heap, heap + heap_bytes});
  if (!image.works()) GTEST_SKIP() << "this kernel cannot move pages";
  for (std::uint64_t round = 1; round <= 4; ++round) {
    const RangeSet eden({{heap + round * mib + 4104, heap + (round + 9) * mib},
                         {heap + 20 * mib, heap + (30 - 2 * round) * mib}});
    std::fill_n(words, heap_bytes / word_bytes, round);
    image.take(eden, eden);
    std::size_t wrong = 0;
    for (Address at = heap; at < heap + heap_bytes; at += 1032)
      wrong += load<std::uint64_t>(at + (eden.contains(at) ? image.distance() : 0)) == round ? 0 : 1;
    EXPECT_EQ(wrong, 0);
    image.recycle();
    EXPECT_GE(image.spare_bytes(), 6 * mib);
    EXPECT_LE(image.spare_bytes(), eden.bytes());
  }
  munmap(words, heap_bytes);
}

class Machine {
 public:
  Machine() { write("proc/meminfo", "MemTotal: 67108864 kB\nMemAvailable:   33554432 kB\n"); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_.path() / name).parent_path());
    std::ofstream(root_.path() / name) << text;
  }
  /// An eden of 256 MiB, in a heap of 3 GiB.
  bool fits(std::uint64_t held = 0) const {
    return agent::MemoryRoom(root_.path()).fits(256 * mib, held, {3072 * mib, 3072 * mib});
  }

 private:
  ScratchFolder root_;
};

TEST(MemoryRoom, FollowsTheLimitOfAControlGroupAbove) {
  const Machine machine;
  machine.write("proc/self/cgroup", "0::/pod/app\n");
  machine.write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  EXPECT_TRUE(machine.fits());
  const auto set = [&](std::uint64_t limit, std::uint64_t used) {
    machine.write("sys/fs/cgroup/pod/memory.max", std::to_string(limit * mib));
    machine.write("sys/fs/cgroup/pod/memory.stat",
                  "anon_thp 0\nanon " + std::to_string(used * mib) + "\nfile 999999999\n");
  };
  set(4096, 3200);
  EXPECT_TRUE(machine.fits());
  set(4096, 3500);
  EXPECT_FALSE(machine.fits());
  EXPECT_TRUE(machine.fits(256 * mib));
  // The heap has not been touched yet, but will be.
  set(3400, 500);
  EXPECT_FALSE(machine.fits());
}

TEST(MemoryRoom, LeavesLockedAndStrictlyCountedMemoryAlone) {
  const Machine machine;
  machine.write("proc/self/status", "Name:\tjava\nVmLck:\t      64 kB\n");
  machine.write("proc/sys/vm/overcommit_memory", "0\n");
  EXPECT_TRUE(machine.fits());
  machine.write("proc/sys/vm/overcommit_memory", "2\n");
  EXPECT_FALSE(machine.fits());
  machine.write("proc/sys/vm/overcommit_memory", "1\n");
  machine.write("proc/self/status", "Name:\tjava\nVmLck:\t 4000000 kB\n");
  EXPECT_FALSE(machine.fits());
}

TEST(MemoryRoom, FollowsAVersion1LimitAndTheMachine) {
  const Machine machine;
  machine.write("proc/self/cgroup", "4:memory:/docker/abc\n0::/\n");
  machine.write("sys/fs/cgroup/memory/memory.stat", "total_rss " + std::to_string(3500 * mib));
  machine.write("sys/fs/cgroup/memory/memory.limit_in_bytes", std::to_string(4096 * mib));
  EXPECT_FALSE(machine.fits());
  machine.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_TRUE(machine.fits());
  machine.write("proc/meminfo", "MemAvailable: 400000 kB\n");
  EXPECT_FALSE(machine.fits());
}

}  // namespace
}  // namespace heapreel::test
