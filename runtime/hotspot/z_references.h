// ZGC's coloured references. The low 16 bits are the colour, and the address lies above them.
//
// Bits 12 to 15 number the relocations that a reference has seen: one binary digit for the young generation,
// and one for the old. A digit that is not the current one means that the object may have moved since, and
// that generation's forwarding table says where. On x86-64 one of the four bits is set, and the address
// begins right above it. On AArch64 one is clear, and the address begins at bit 16.
#pragma once

#include "runtime/capture/heap_view.h"
#include "runtime/hotspot/z_heap.h"

namespace heapreel::hotspot {

class ZReferences final : public ReferenceDecoder {
 public:
  explicit ZReferences(ZHeap heap);

  Address decode(std::uint64_t reference) const override { return decode(reference, heap_.good_bits()); }
  void decode_all(std::span<std::uint64_t> references) const override;
  Address update(Address address, std::uint64_t bits) const override {
    return update(address, bits, heap_.good_bits());
  }

 private:
  /// With one bit set, if it is a colour at all.
  unsigned relocation_bits(std::uint64_t colour) const { return ((colour >> 12) & 0xf) ^ inverted_bits_; }
  Address decode(std::uint64_t reference, std::uint64_t good) const;
  Address update(Address address, std::uint64_t colour, std::uint64_t good) const;
  Address forward(Address forwarding, Address address) const;

  const ZHeap heap_;
  const unsigned inverted_bits_;
};

}  // namespace heapreel::hotspot
