#include "runtime/capture/write_tracker.h"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include "runtime/capture/memory.h"
#include "runtime/capture/pages.h"

namespace heapreel::test {
namespace {

TEST(WriteTracker, KnowsWrittenPagesAndOnesThatWereMappedAnew) {
  const std::uint64_t page = page_bytes();
  const auto map = [](void* place, std::uint64_t bytes, int fixed) {
    return static_cast<char*>(mmap(place, bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | fixed, -1, 0));
  };
  char* memory = map(nullptr, 8 * page, 0);
  const auto pages = [&](int first, int last) {
    return Range{address_of(memory + first * page), address_of(memory + last * page)};
  };
  const RangeSet all({pages(0, 8)});
  WriteTracker tracker(pages(0, 8));
  EXPECT_EQ(tracker.untouched(all), RangeSet());
  if (!tracker.works()) GTEST_SKIP() << "this kernel does not track writes";

  EXPECT_EQ(tracker.untouched(all), all);
  memory[2 * page + 5] = 1;
  map(memory + 5 * page, page, MAP_FIXED);
  EXPECT_EQ(tracker.untouched(all), RangeSet({pages(0, 2), pages(3, 5), pages(6, 8)}));
  EXPECT_EQ(tracker.untouched(all), all);
  munmap(memory, 8 * page);
}

}  // namespace
}  // namespace heapreel::test
