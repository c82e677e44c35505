#include "runtime/capture/object_reader.h"

#include <fmt/core.h>

#include <bit>
#include <stdexcept>
#include <utility>

namespace heapreel {
namespace {

constexpr std::size_t initial_entries = 4096;

}  // namespace

void to_positions(const Encoding& encoding, std::span<std::uint32_t> references) {
  const std::uint32_t down = encoding.reference_shift < 3 ? 3 - encoding.reference_shift : 0;
  const std::uint32_t up = encoding.reference_shift < 3 ? 0 : encoding.reference_shift - 3;
  const std::uint32_t bias = (encoding.reference_base - raw(encoding.reserved.begin)) / word_bytes + 1;
  for (std::uint32_t& reference : references)
    reference = reference == 0 ? 0 : (reference >> down << up) + bias;
}

void to_positions(const Encoding& encoding, std::span<std::uint64_t> references) {
  if (encoding.decoder != nullptr) encoding.decoder->decode_all(references);
  const PositionScale scale(encoding.reserved);
  for (std::uint64_t& reference : references) reference = scale.position(Address{reference});
}

ObjectReader::ObjectReader(HeapView& heap) : heap_(heap), encoding_(heap.encoding()) {
  reset(initial_entries);
}

void ObjectReader::refresh() {
  if (std::exchange(epoch_, heap_.class_epoch()) != epoch_) reset(initial_entries);
}

// An empty entry holds a key that would hash to another entry, so no lookup can match it.
void ObjectReader::reset(std::size_t size) {
  hash_shift_ = 64 - std::countr_zero(size);
  entries_.assign(size, Entry{0, {}});
  entries_[home_of(0)].key = 1;
  used_ = 0;
}

const Layout* ObjectReader::probe(std::uint64_t key, bool from_object) {
  std::size_t index = home_of(key);
  for (; entries_[index].layout.base_bytes != 0; index = (index + 1) % entries_.size()) {
    if (entries_[index].key == key) return &entries_[index].layout;
  }
  const Layout* found = heap_.layout(key, from_object);
  if (found == nullptr) return nullptr;
  entries_[index] = {key, *found};
  // Emptying the table is simpler than rehashing it, and the classes still in use then need no probing.
  if (++used_ > entries_.size() / 4) reset(entries_.size() * 2);
  return found;
}

void ObjectReader::throw_unparsable(Address address) {
  throw std::runtime_error(fmt::format("the heap cannot be parsed at {:#x}", raw(address)));
}

}  // namespace heapreel
