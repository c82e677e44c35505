#include "rebuild/heap/column.h"

#include <sys/mman.h>

#include <cstdint>

namespace heapreel {
namespace {

std::size_t to_huge_pages(std::size_t bytes) {
  return (bytes + large_column_bytes - 1) & ~(large_column_bytes - 1);
}

}  // namespace

void* allocate_column_pages(std::size_t bytes) {
  // The kernel gives huge pages only to aligned ranges, so map one more and cut off both ends.
  const std::size_t kept = to_huge_pages(bytes);
  void* const mapped =
      mmap(nullptr, kept + large_column_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto start = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t skipped = to_huge_pages(start) - start;
  char* const memory = static_cast<char*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(memory + kept, large_column_bytes - skipped);
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void free_column_pages(void* memory, std::size_t bytes) { munmap(memory, to_huge_pages(bytes)); }

}  // namespace heapreel
