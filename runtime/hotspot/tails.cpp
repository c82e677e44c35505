#include "runtime/hotspot/tails.h"

#include <algorithm>

#include "runtime/capture/object_reader.h"

namespace heapreel::hotspot {

const Tails::ChunkFields& Tails::chunk_fields(Address chunk) const {
  std::call_once(chunk_fields_found_, [&] {
    const Address klass = jvm_.klass_of(chunk);
    chunk_fields_ = {reader_.offset_of(klass, "size"), reader_.offset_of(klass, "sp"),
                     reader_.offset_of(klass, "flags")};
    for (const DeclaredField& field : reader_.fields(klass)) {
      if (field.name == "lockStackSize") chunk_fields_.lock_count = field.offset;
    }
  });
  return chunk_fields_;
}

std::uint32_t Tails::words(Address object, const Layout& layout) const {
  if (layout.shape == Shape::class_object)
    return load<std::uint32_t>(object + mirror_words_) - layout.base_bytes / word_bytes;
  // The stack, then one bit for each place in it that could hold a reference.
  const std::uint64_t stack_words = load<std::uint32_t>(object + chunk_fields(object).size);
  return stack_words + align_up(stack_words * word_bytes / jvm_.encoding.reference_bytes, 64) / 64;
}

void Tails::read(Address object, const Layout& layout, const ObjectStarts& starts,
                 std::span<Address> slots) const {
  const Address tail = object + layout.base_bytes;
  if (layout.shape == Shape::stack_chunk) return read_frames(object, tail, starts, slots);
  const std::size_t statics =
      std::min<std::size_t>(slots.size(), load<std::uint32_t>(object + static_count_));
  for (std::size_t slot = 0; slot < statics; ++slot) {
    slots[slot] = load_reference(jvm_.encoding, tail + slot * jvm_.encoding.reference_bytes);
  }
}

// A chunk gets its bitmap from the first collection that sees it. Until then its references are full-width,
// and any word that hits an object is taken for one. ZGC makes no bitmap. It adds its bits to a chunk's
// references when it first sees them, and until then keeps those bits once, behind the stack.
void Tails::read_frames(Address chunk, Address stack, const ObjectStarts& starts,
                        std::span<Address> slots) const {
  constexpr std::uint8_t flag_has_bitmap = 1U << 4;
  constexpr std::uint32_t words_below_sp = 2;  // The return address and the saved frame pointer.
  const Encoding& encoding = jvm_.encoding;
  const ChunkFields& fields = chunk_fields(chunk);
  const std::uint64_t size = load<std::uint32_t>(chunk + fields.size);
  const std::uint64_t sp = load<std::uint32_t>(chunk + fields.sp);
  const std::uint64_t locks = fields.lock_count == 0 ? 0 : load<std::uint8_t>(chunk + fields.lock_count);
  const bool has_bitmap = (load<std::uint8_t>(chunk + fields.flags) & flag_has_bitmap) != 0;
  const std::uint64_t per_word = word_bytes / encoding.reference_bytes;

  const auto read_word = [&](std::uint64_t word) {
    Address whole = load(stack + word * word_bytes);
    if (encoding.decoder != nullptr && encoding.reserved.contains(whole)) {
      whole = encoding.decoder->update(whole, load<std::uint64_t>(stack + size * word_bytes));
    }
    if (!has_bitmap && starts.may_contain(whole)) {
      slots[word * per_word] = whole;
      return;
    }
    for (std::uint64_t slot = word * per_word; slot < (word + 1) * per_word; ++slot) {
      const bool counts = !has_bitmap || (word < locks && slot % per_word == 0) ||
                          ((load<std::uint8_t>(stack + size * word_bytes + slot / 8) >> slot % 8) & 1) != 0;
      const Address target = load_reference(encoding, stack + slot * encoding.reference_bytes);
      if (counts && starts.may_contain(target)) slots[slot] = target;
    }
  };
  for (std::uint64_t word = 0; word < std::min(locks, size); ++word) read_word(word);
  if (sp >= size) return;
  for (std::uint64_t word = sp - std::min<std::uint64_t>(sp, words_below_sp); word < size; ++word)
    read_word(word);
}

}  // namespace heapreel::hotspot
