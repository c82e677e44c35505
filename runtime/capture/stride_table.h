// For each class of the run that is being walked, its *stride*: how to step over an object and copy its
// references without a branch. The walk cannot reach the next object before this lookup is done, so it takes
// only one rotation, one mask and one load.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "runtime/capture/heap_view.h"

namespace heapreel {

struct alignas(32) Stride {
  /// References are copied in two stretches of up to this many, whatever their number.
  static constexpr std::uint32_t stretch = 8;
  /// The most that such a copy reads from an object's start on.
  static constexpr std::uint32_t reach = 255 + stretch * word_bytes;

  std::uint64_t tag;           ///< The class's bits of the class word.
  std::uint32_t rounded_base;  ///< The base size, plus what rounds up to the alignment.
  std::uint32_t element_mask;  ///< All ones where each element is a reference.
  std::uint32_t length_mask;   ///< All ones for an array.
  std::uint8_t length_shift;   ///< Turns `length << 31` into bytes: into none for an instance.
  std::uint8_t code;
  std::uint8_t first_offset;
  std::uint8_t first_count;  ///< More than `stretch` if the fields do not fit in two stretches.
  std::uint8_t second_offset;
  std::uint8_t second_count;
};

class StrideTable {
 public:
  explicit StrideTable(const Encoding& encoding);

  /// Small enough to live in registers.
  struct Lookup {
    const Stride* strides;
    std::uint64_t tag_mask;
    int rotation;

    /// The caller compares the tag.
    const Stride& at(std::uint64_t class_word) const {
      const std::uint64_t offset = std::rotr(class_word, rotation) & ((size - 1) * sizeof(Stride));
      return *reinterpret_cast<const Stride*>(reinterpret_cast<const char*>(strides) + offset);
    }
    /// Where a class goes whose own place is taken.
    const Stride& second(const Stride& first) const { return strides[(&first - strides) ^ 1]; }
  };

  const Lookup& lookup() const { return lookup_; }
  /// For an instance or an array.
  void add(std::uint64_t class_word, const Layout& layout, std::uint8_t code);
  void clear();

 private:
  static constexpr std::size_t size = 4096;

  void empty(std::size_t index);

  const Encoding encoding_;
  std::vector<Stride> strides_{size};
  Lookup lookup_;
  std::vector<std::size_t> used_;
};

}  // namespace heapreel
