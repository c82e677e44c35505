// Reads memory that may not be mapped, by having the kernel copy it through a pipe. One thread at a time.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "tracing/format/ids.h"

namespace heapreel::hotspot {

class SafeReader {
 public:
  /// Throws std::system_error.
  SafeReader();
  SafeReader(const SafeReader&) = delete;
  SafeReader& operator=(const SafeReader&) = delete;
  ~SafeReader();

  template <typename T = Address>
  std::optional<T> read(Address address) const {
    T value;
    return copy(address, &value, sizeof(value)) ? std::optional(value) : std::nullopt;
  }

  // These are false if any of the memory is not mapped.
  bool copy(Address address, void* target, std::size_t bytes) const;
  /// The word at each address.
  bool gather(std::span<const Address> addresses, std::uint64_t* words) const;

 private:
  std::array<int, 2> pipe_{};
};

}  // namespace heapreel::hotspot
