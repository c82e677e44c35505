#include "runtime/hotspot/native_memory.h"

#include <array>

#include "runtime/capture/object_reader.h"
#include "runtime/hotspot/class_registry.h"

namespace heapreel::hotspot {

// The counters that `jstat` reads are updated only after a collection, and the running ones are not exported.
// But each MetaspaceArena ends with a pointer to its running counter, and then its name.
Address NativeMemory::counter_of(Address arena, std::string_view name_prefix) const {
  constexpr std::uint64_t most_words = 12;
  for (std::uint64_t word = 1; word < most_words; ++word) {
    const auto pair = jvm_.safe.read<std::array<Address, 2>>(arena + word * word_bytes);
    if (!pair) break;
    const auto [counter, name] = *pair;
    const auto text = jvm_.safe.read<std::array<char, 16>>(name);
    if (text && std::string_view(text->data(), text->size()).starts_with(name_prefix) &&
        jvm_.safe.read(counter))
      return counter;
  }
  return Address::null;
}

// An early field of a ClassLoaderData points to its ClassLoaderMetaspace: a lock, a type, and the two arenas.
void NativeMemory::find_counters(Address loader_data) {
  const Address end = loader_data + jvm_.vm["ClassLoaderData::_klasses"];
  for (Address field = loader_data; field < end && non_class_counter_ == Address::null; field += word_bytes) {
    const auto metaspace = jvm_.safe.read<std::array<Address, 4>>(load(field));
    if (!metaspace) continue;
    non_class_counter_ = counter_of((*metaspace)[2], "non-class ");
    class_counter_ = counter_of((*metaspace)[3], "class ");
  }
}

std::uint64_t NativeMemory::metaspace_bytes() {
  // The bootstrap loader is the last. It has no arenas until it needs them.
  if (non_class_counter_ == Address::null && searches_left_ > 0) {
    --searches_left_;
    find_counters(loader_data_list(jvm_).back());
  }
  if (non_class_counter_ == Address::null) return 0;
  const std::uint64_t class_words = class_counter_ == Address::null ? 0 : load<std::uint64_t>(class_counter_);
  return (load<std::uint64_t>(non_class_counter_) + class_words) * word_bytes;
}

/// Where `object` has the field that `klass` declares; null if there is no such field.
Address NativeMemory::field_of(Address klass, std::string_view name, Address object) const {
  for (const DeclaredField& field : reader_.fields(klass)) {
    if (field.name == name) return object + field.offset;
  }
  return Address::null;
}

std::uint64_t NativeMemory::direct_bytes(Address bits) const {
  if (bits == Address::null || !reader_.is_initialized(bits)) return 0;
  const Address slot =
      field_of(bits, "TOTAL_CAPACITY", load_handle(jvm_.encoding, reader_.mirror_handle(bits)));
  if (slot == Address::null) return 0;
  const Address atomic_long = load_reference(jvm_.encoding, slot);
  const Address value = field_of(jvm_.klass_of(atomic_long), "value", atomic_long);
  return value == Address::null ? 0 : load<std::uint64_t>(value);
}

}  // namespace heapreel::hotspot
