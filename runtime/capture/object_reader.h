// Reads objects' headers and references. Each thread has its own, with a private table of layouts.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/capture/heap_view.h"
#include "runtime/capture/memory.h"

namespace heapreel {

inline bool is_forwarded(const Encoding& encoding, Address object) {
  return (~load<std::uint64_t>(object) & encoding.forwarding_bits) == 0;
}

/// Where a copying collection put `object`, or null.
inline Address forwardee(const Encoding& encoding, Address object) {
  return is_forwarded(encoding, object) ? Address{load<std::uint64_t>(object) & ~(word_bytes - 1)}
                                        : Address::null;
}

inline std::uint64_t class_key(const Encoding& encoding, Address object) {
  return (load<std::uint64_t>(object + encoding.class_offset) >> encoding.class_shift) & encoding.class_mask;
}

inline Address widen(const Encoding& encoding, std::uint32_t narrow) {
  return Address{narrow == 0 ? 0
                             : encoding.reference_base + (std::uint64_t{narrow} << encoding.reference_shift)};
}

/// A reference that the runtime keeps outside the heap and the stacks. It is never compressed.
inline Address load_handle(const Encoding& encoding, Address slot) {
  return encoding.decoder == nullptr ? load(slot) : encoding.decoder->decode(load<std::uint64_t>(slot));
}

inline Address load_reference(const Encoding& encoding, Address slot) {
  return encoding.reference_bytes == 4 ? widen(encoding, load<std::uint32_t>(slot))
                                       : load_handle(encoding, slot);
}

inline std::uint32_t length_of(const HeapView& heap, const Encoding& encoding, Address object,
                               const Layout& layout) {
  if (layout.shape == Shape::instance) return 0;
  return has_tail(layout.shape) ? heap.tail_words(object, layout)
                                : load<std::uint32_t>(object + encoding.length_offset);
}

inline std::uint64_t size_of(const Encoding& encoding, const Layout& layout, std::uint32_t length) {
  return align_up(layout.base_bytes + (std::uint64_t{length} << layout.element_shift), encoding.alignment);
}

/// In place. The first form is for a heap whose positions fit in it.
void to_positions(const Encoding& encoding, std::span<std::uint32_t> references);
void to_positions(const Encoding& encoding, std::span<std::uint64_t> references);

struct ObjectShape {
  Layout layout;
  std::uint32_t length = 0;
  std::uint64_t bytes = 0;
};

class ObjectReader {
 public:
  explicit ObjectReader(HeapView& heap);

  const Encoding& encoding() const { return encoding_; }
  HeapView& heap() const { return heap_; }

  /// Forgets the layouts if classes have been unloaded.
  void refresh();

  /// From now on, objects are read `distance` bytes from their addresses, in a copy of an evacuated eden. 0
  /// goes back to the heap itself.
  void read_image(std::uint64_t distance) { distance_ = distance; }
  bool reads_image() const { return distance_ != 0; }
  /// Where the bytes of that address are.
  Address memory(Address address) const { return address + distance_; }
  /// The memory that has the object's class: the copy's, if a forwarding word has overwritten it.
  Address class_holder(Address object) const {
    const Address bytes = memory(object);
    const bool has_lost_class =
        reads_image() && encoding_.class_offset == 0 && is_forwarded(encoding_, bytes);
    return has_lost_class ? forwardee(encoding_, bytes) : bytes;
  }

  /// As HeapView::layout, but valid only until the next call.
  const Layout* layout(std::uint64_t key, bool from_object) {
    const Entry& entry = entries_[home_of(key)];
    if (entry.key == key) [[likely]]
      return &entry.layout;
    return probe(key, from_object);
  }

  std::uint32_t length(Address object, const Layout& layout) const {
    return length_of(heap_, encoding_, memory(object), layout);
  }
  std::uint64_t bytes(const Layout& layout, std::uint32_t length) const {
    return size_of(encoding_, layout, length);
  }

  /// Throws if there is no object at that address.
  ObjectShape shape(Address object) {
    const Layout* found = layout(class_key(encoding_, class_holder(object)), true);
    if (found == nullptr) [[unlikely]]
      throw_unparsable(object);
    const std::uint32_t elements = length(object, *found);
    return {*found, elements, bytes(*found, elements)};
  }

  /// Calls `visit(target)` for each slot, null ones too.
  template <typename Visit>
  void for_each_reference(Address object, const ObjectShape& shape, const ObjectStarts& starts,
                          const Visit& visit) const {
    const Layout& layout = shape.layout;
    object = memory(object);
    for (const std::uint32_t offset : std::span(layout.offsets, layout.offset_count))
      visit(load_reference(encoding_, object + offset));
    if (layout.shape == Shape::reference_array) {
      for (std::uint64_t index = 0; index < shape.length; ++index)
        visit(load_reference(encoding_, object + layout.base_bytes + index * encoding_.reference_bytes));
    } else if (has_tail(layout.shape)) {
      std::vector<Address> tail(shape.length * word_bytes / encoding_.reference_bytes);
      heap_.read_tail(object, layout, starts, tail);
      for (const Address target : tail) visit(target);
    }
  }

  [[noreturn]] static void throw_unparsable(Address address);

 private:
  struct Entry {
    std::uint64_t key;
    Layout layout;
  };

  std::size_t home_of(std::uint64_t key) const { return (key * 0x9e3779b97f4a7c15U) >> hash_shift_; }
  void reset(std::size_t size);
  const Layout* probe(std::uint64_t key, bool from_object);

  HeapView& heap_;
  const Encoding encoding_;
  std::vector<Entry> entries_;
  unsigned hash_shift_ = 0;
  std::size_t used_ = 0;
  std::uint64_t epoch_ = 0;
  std::uint64_t distance_ = 0;
};

}  // namespace heapreel
