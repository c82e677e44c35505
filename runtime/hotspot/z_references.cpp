#include "runtime/hotspot/z_references.h"

#include <bit>

namespace heapreel::hotspot {
namespace {

/// Thomas Wang's hash of 32 bits, by which ZGC places a forwarding table's entries.
std::uint32_t place_of(std::uint32_t unit) {
  std::uint32_t hash = unit * 32767 - 1;
  hash = (hash ^ hash >> 12) * 5;
  hash = (hash ^ hash >> 4) * 2057;
  return hash ^ hash >> 16;
}

}  // namespace

ZReferences::ZReferences(ZHeap heap)
    : heap_(std::move(heap)), inverted_bits_(std::has_single_bit(heap_.good_bits()) ? 0 : 0xf) {
  check_layout(std::has_single_bit(relocation_bits(heap_.good_bits())), "the colours of ZGC");
}

void ZReferences::decode_all(std::span<std::uint64_t> references) const {
  const std::uint64_t good = heap_.good_bits();
  for (std::uint64_t& reference : references) reference = raw(decode(reference, good));
}

Address ZReferences::decode(std::uint64_t reference, std::uint64_t good) const {
  const unsigned shift = inverted_bits_ != 0 ? 16 : 13 + std::countr_zero(relocation_bits(reference) | 8);
  const Address address{reference >> shift};
  if (!heap_.reserved().contains(address)) return Address::null;
  return relocation_bits(reference) == relocation_bits(good) ? address : update(address, reference, good);
}

Address ZReferences::update(Address address, std::uint64_t colour, std::uint64_t good) const {
  constexpr unsigned young_digit = 1;
  constexpr unsigned old_digit = 2;
  constexpr std::uint64_t from_old_to_old = 0x30;
  const unsigned bits = relocation_bits(colour);
  if ((bits & (bits - 1)) != 0 || bits == 0) return Address::null;
  const unsigned missed = std::countr_zero(bits) ^ std::countr_zero(relocation_bits(good));
  // If it missed both, only one of the two tables can have its page, unless it leads from old to old.
  const bool may_be_young =
      missed == young_digit || (missed > old_digit && (colour & from_old_to_old) != from_old_to_old);
  Address forwarding = may_be_young ? heap_.forwarding_at(ZGeneration::young, address) : Address::null;
  if (forwarding == Address::null && (missed & old_digit) != 0)
    forwarding = heap_.forwarding_at(ZGeneration::old, address);
  return forwarding == Address::null ? address : forward(forwarding, address);
}

// An object without an entry was dead.
Address ZReferences::forward(Address forwarding, Address address) const {
  const ZForwarding table = heap_.read_forwarding(forwarding);
  const std::uint64_t unit = (address - table.page.begin) >> table.unit_shift;
  for (std::uint64_t place = place_of(unit);; ++place) {
    const auto entry = load<std::uint64_t>(table.entries + (place & (table.entry_count - 1)) * word_bytes);
    if (entry == 0) return Address::null;
    if (ZForwarding::from_unit(entry) == unit) return heap_.reserved().begin + ZForwarding::to_offset(entry);
  }
}

}  // namespace heapreel::hotspot
