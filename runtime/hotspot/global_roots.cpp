#include "runtime/hotspot/global_roots.h"

#include <algorithm>
#include <cstddef>

#include "runtime/hotspot/class_registry.h"

namespace heapreel::hotspot {
namespace {

constexpr std::size_t fewest_storages = 8;

/// The start of an OopStorage.
struct StorageHeader {
  Address name;
  Address active;
};
/// Its block pointers follow.
struct ActiveArray {
  std::uint64_t capacity;
  std::uint64_t blocks;
  std::uint64_t users;
};
// In a block, after 64 handles.
constexpr std::uint64_t block_in_use = 64 * word_bytes;
constexpr std::uint64_t block_owner = block_in_use + word_bytes;

// In a chunk of a class loader's handles, after 32 of them.
constexpr std::uint64_t chunk_handles = 32;
constexpr std::uint64_t chunk_size = chunk_handles * word_bytes;
constexpr std::uint64_t chunk_next = chunk_size + word_bytes;

}  // namespace

// The JVM exports only its two JNI OopStorages. To find the array of all of them, search the library's data
// for a pointer to a JNI one whose neighbours point to storages too.
GlobalRoots::GlobalRoots(const Jvm& jvm) : jvm_(jvm) {
  check_layout(std::ranges::any_of(jvm.vm.data(), [&](Range data) { return find_storages(data); }),
               "the table of handle storages");
}

bool GlobalRoots::find_storages(Range data) {
  const Address known = jvm_.vm.value("JNIHandles::_global_handles");
  for (Address at{align_up(raw(data.begin), word_bytes)}; at + word_bytes <= data.end; at += word_bytes) {
    if (load(at) != known) continue;
    Address slot = at;
    while (storage_at(Address{raw(slot) - word_bytes})) slot = Address{raw(slot) - word_bytes};
    storages_.clear();
    for (; const std::optional<Storage> storage = storage_at(slot); slot += word_bytes) {
      if (std::ranges::count(storages_, storage->place, &Storage::place) == 0) storages_.push_back(*storage);
    }
    if (storages_.size() >= fewest_storages) return true;
  }
  return false;
}

std::optional<GlobalRoots::Storage> GlobalRoots::storage_at(Address slot) const {
  const SafeReader& safe = jvm_.safe;
  const Address place = safe.read(slot).value_or(Address::null);
  const std::optional<StorageHeader> header = safe.read<StorageHeader>(place);
  const std::optional<ActiveArray> active = header ? safe.read<ActiveArray>(header->active) : std::nullopt;
  // The program runs meanwhile, and a storage that grows frees its array.
  if (header && safe.read(place + offsetof(StorageHeader, active)) != header->active) return storage_at(slot);
  if (!active || active->capacity == 0 || active->capacity >> 32 != 0 || active->blocks > active->capacity)
    return {};
  std::string name;
  while (const char letter = safe.read<char>(header->name + name.size()).value_or('\0')) name += letter;
  const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (!has("Weak") && !has("Global") && !has("OopStorage")) return {};
  if (has("JNI")) return Storage{place, has("Weak") ? RootKind::jni_weak : RootKind::jni_global};
  return Storage{place, has("Weak") ? RootKind::vm_weak : RootKind::vm_global};
}

void GlobalRoots::add_storages(const RootSink& sink, std::span<const Address> reported) const {
  for (const Storage& storage : storages_) {
    const RootEvent kind{.kind = storage.kind};
    const Address active = load<StorageHeader>(storage.place).active;
    const std::uint64_t blocks = load<ActiveArray>(active).blocks;
    for (std::uint64_t index = 0; index < blocks; ++index) {
      const Address block = load(active + sizeof(ActiveArray) + index * word_bytes);
      check_layout(load(block + block_owner) == storage.place, "a block of handles");
      for (auto in_use = load<std::uint64_t>(block + block_in_use); in_use != 0; in_use &= in_use - 1) {
        const Address slot = block + std::countr_zero(in_use) * word_bytes;
        if (storage.kind != RootKind::vm_global || !std::ranges::binary_search(reported, slot))
          sink.add(kind, slot, load_handle(jvm_.encoding, slot));
      }
    }
  }
}

// A ClassLoaderData begins with a weak handle to what keeps it alive: its loader, or its hidden class. A
// count after its flags keeps it alive regardless, and the list of its handles stands just before that of its
// classes.
void GlobalRoots::add_class_data(const RootSink& sink) const {
  const std::uint64_t keep_alive = align_up(jvm_.vm["ClassLoaderData::_has_class_mirror_holder"] + 2, 4);
  const std::uint64_t handles = jvm_.vm["ClassLoaderData::_klasses"] - word_bytes;
  const bool unloads = jvm_.vm.is_on("ClassUnloading");
  for (const Address data : loader_data_list(jvm_)) {
    RootEvent kind{.kind = RootKind::class_data};
    if (const Address holder = load(data);
        unloads && holder != Address::null && load<std::int32_t>(data + keep_alive) == 0) {
      kind.holder = load_handle(jvm_.encoding, holder);
      if (!sink.starts.may_contain(kind.holder)) continue;
    }
    for (Address chunk = load(data + handles); chunk != Address::null; chunk = load(chunk + chunk_next)) {
      const auto size = load<std::uint32_t>(chunk + chunk_size);
      check_layout(size <= chunk_handles, "a class loader's handles");
      for (Address slot = chunk; slot < chunk + size * word_bytes; slot += word_bytes)
        sink.add(kind, slot, load_handle(jvm_.encoding, slot));
    }
  }
}

}  // namespace heapreel::hotspot
