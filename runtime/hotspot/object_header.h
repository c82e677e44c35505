// The bits of a HotSpot object's header, as markWord.hpp and oop.hpp lay them out. The first word is the mark
// word. The class pointer follows it, or lies in its top bits with compact headers.
#pragma once

#include "runtime/capture/heap_view.h"

namespace heapreel::hotspot {

enum class ClassPointer : std::uint8_t { wide, compressed, in_mark_word };

inline void set_header_layout(Encoding& encoding, ClassPointer form) {
  constexpr std::uint64_t lock_bits = 0b11;  // Both are set in a forwarding word.
  constexpr std::uint64_t unlocked = 0b01;
  constexpr std::uint64_t biased_or_self_forwarded = 0b100;
  constexpr std::uint32_t compact_class_shift = 42;

  encoding.forwarding_bits = lock_bits;
  encoding.usual_mask = lock_bits | biased_or_self_forwarded;
  encoding.usual_bits = unlocked;
  encoding.filler_word = unlocked;  // No age and no hash.

  const bool is_compact = form == ClassPointer::in_mark_word;
  encoding.class_offset = is_compact ? 0 : 8;
  encoding.class_shift = is_compact ? compact_class_shift : 0;
  encoding.class_mask = form == ClassPointer::wide ? ~std::uint64_t{0} : 0xffffffff;
  encoding.length_offset = is_compact ? 8 : form == ClassPointer::compressed ? 12 : 16;
}

}  // namespace heapreel::hotspot
