// The vector that heap states are made of.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace heapreel {

/// A column of at least this size has pages of its own, so a file can be mapped over them.
inline constexpr std::size_t large_column_bytes = std::size_t{2} << 20;
/// Throws std::bad_alloc.
void* allocate_column_pages(std::size_t bytes);
void free_column_pages(void* memory, std::size_t bytes);

/// Leaves new elements unset and asks for huge pages. Both let the threads that fill a large column share the
/// cost of first touching it.
template <typename T>
struct ColumnAllocator {
  using value_type = T;

  ColumnAllocator() = default;
  template <typename U>
  explicit ColumnAllocator(const ColumnAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    if (count * sizeof(T) < large_column_bytes) return std::allocator<T>().allocate(count);
    return static_cast<T*>(allocate_column_pages(count * sizeof(T)));
  }

  void deallocate(T* memory, std::size_t count) {
    if (count * sizeof(T) < large_column_bytes) return std::allocator<T>().deallocate(memory, count);
    free_column_pages(memory, count * sizeof(T));
  }

  template <typename U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <typename U, typename... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    std::construct_at(place, std::forward<Arguments>(arguments)...);
  }

  friend bool operator==(const ColumnAllocator&, const ColumnAllocator&) = default;
};

/// Unlike `std::vector`, `resize(n)` leaves numbers uninitialised.
template <typename T>
using Column = std::vector<T, ColumnAllocator<T>>;

}  // namespace heapreel
