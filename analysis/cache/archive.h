// Turns a result into the sections of a cache entry, and back. Only the program that wrote an entry reads it,
// so numbers and flat structs are stored as they lie in memory.
//
// A type that is not flat needs one function, which serves both directions:
//
//   template <typename Archive> void transfer(Archive& archive, Group& group) {
//     auto& [key, amount] = group;  // Stops compiling when Group gains a member.
//     archive(key, amount);
//   }
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "rebuild/heap/column.h"

namespace heapreel {

using Section = std::span<const std::byte>;

/// `Direction` moves the bytes.
template <typename Direction>
class ArchiveBase {
 public:
  template <typename... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }

 private:
  Direction& direction() { return static_cast<Direction&>(*this); }

  template <typename Sequence>
  void length(Sequence& sequence) {
    std::size_t size = sequence.size();
    one(size);
    if constexpr (Direction::reads) sequence.resize(size);
  }

  template <typename T>
  void one(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      direction().bytes(&value, sizeof value);
    } else {
      transfer(direction(), value);
    }
  }
  void one(std::string& text) {
    length(text);
    direction().bytes(text.data(), text.size());
  }
  template <typename T>
  void one(std::vector<T>& values) {
    length(values);
    if constexpr (std::is_trivially_copyable_v<T>) {
      direction().bytes(values.data(), values.size() * sizeof(T));
    } else {
      for (T& value : values) one(value);
    }
  }
  template <typename T>
  void one(Column<T>& column) {
    length(column);
    const std::size_t size = column.size() * sizeof(T);
    size < large_column_bytes ? direction().bytes(column.data(), size)
                              : direction().column(column.data(), size);
  }
};

/// It changes nothing that it is given, and does not copy large columns, which must outlive it.
class ArchiveWriter : public ArchiveBase<ArchiveWriter> {
 public:
  static constexpr bool reads = false;

  template <typename T>
  void add(const T& value) {
    (*this)(const_cast<T&>(value));
  }
  /// All that is small, and then each large column.
  std::vector<Section> sections() const {
    std::vector<Section> all{small_};
    all.insert(all.end(), columns_.begin(), columns_.end());
    return all;
  }

  void bytes(const void* data, std::size_t size) {
    small_.insert(small_.end(), static_cast<const std::byte*>(data),
                  static_cast<const std::byte*>(data) + size);
  }
  void column(const void* data, std::size_t size) {
    columns_.emplace_back(static_cast<const std::byte*>(data), size);
  }

 private:
  std::vector<std::byte> small_;
  std::vector<Section> columns_;
};

}  // namespace heapreel
