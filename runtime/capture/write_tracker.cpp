#include "runtime/capture/write_tracker.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "runtime/capture/pages.h"

namespace heapreel {
namespace {

// The kernel's interface, which is newer than the headers that heapreel may be built with.
constexpr int user_mode_only = 1;
constexpr std::uint64_t register_to_protect = 1U << 1;
constexpr std::uint64_t feature_protect_unpopulated = 1U << 13;
constexpr std::uint64_t feature_protect_async = 1U << 15;
constexpr std::uint64_t scan_protects_matches = 1U << 0;
constexpr std::uint64_t scan_requires_async = 1U << 1;
constexpr std::uint64_t page_is_written = 1U << 1;

struct Protection {
  uffdio_range range;
  std::uint64_t mode;
};
constexpr unsigned long set_protection = _IOWR(UFFDIO, 6, Protection);

struct PageRegion {
  std::uint64_t start, end, categories;
};
struct PageScan {
  std::uint64_t size, flags, start, end, walk_end;
  PageRegion* regions;
  std::uint64_t region_count, max_pages, inverted, all_of, any_of, returned;
};
constexpr unsigned long scan_pages = _IOWR('f', 16, PageScan);

}  // namespace

WriteTracker::WriteTracker(Range heap) : heap_(heap) {
  // A system call filter may answer a call that it forbids by killing the process.
  if (prctl(PR_GET_SECCOMP) > 0) return;
  faults_ = static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | user_mode_only));
  page_map_ = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  uffdio_api api{.api = UFFD_API, .features = feature_protect_async | feature_protect_unpopulated};
  if (page_map_ < 0 || ioctl(faults_, UFFDIO_API, &api) != 0) give_up();
}

void WriteTracker::give_up() {
  for (int* descriptor : {&faults_, &page_map_}) {
    if (*descriptor >= 0) close(std::exchange(*descriptor, -1));
  }
}

RangeSet WriteTracker::untouched(const RangeSet& ranges) {
  if (!works()) return {};
  std::vector<Range> inner;
  for (const Range range : ranges)
    inner.push_back({page_edge_above(range.begin), page_edge_below(range.end)});
  const RangeSet pages(std::move(inner));
  // Memory that was given back and committed again has lost its registration.
  uffdio_register registration{.range = {raw(heap_.begin), heap_.bytes()}, .mode = register_to_protect};
  bool succeeded = ioctl(faults_, UFFDIO_REGISTER, &registration) == 0;
  for (const Range range : protected_ - pages) {
    Protection release{.range = {raw(range.begin), range.bytes()}, .mode = 0};
    ioctl(faults_, set_protection, &release);
  }
  std::vector<Range> written;
  for (const Range range : pages) succeeded = succeeded && collect_written(range, written);
  if (!succeeded) {
    give_up();
    return {};
  }
  return (std::exchange(protected_, pages) & pages) - RangeSet(std::move(written));
}

bool WriteTracker::collect_written(Range pages, std::vector<Range>& written) const {
  std::array<PageRegion, 512> regions{};
  for (std::uint64_t start = raw(pages.begin); start < raw(pages.end);) {
    PageScan scan{.size = sizeof(PageScan),
                  .flags = scan_protects_matches | scan_requires_async,
                  .start = start,
                  .end = raw(pages.end),
                  .regions = regions.data(),
                  .region_count = regions.size(),
                  .all_of = page_is_written,
                  .returned = page_is_written};
    const int found = ioctl(page_map_, scan_pages, &scan);
    if (found < 0 || scan.walk_end <= start) return false;
    for (int index = 0; index < found; ++index) {
      written.push_back({Address{regions.at(index).start}, Address{regions.at(index).end}});
    }
    start = scan.walk_end;
  }
  return true;
}

}  // namespace heapreel
