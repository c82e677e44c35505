#include "analysis/values/waste.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/values/duplicates.h"
#include "analysis/values/rules.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

/// A collection is sparse if its entries fill at most one in this many slots of its array.
constexpr std::uint64_t sparse_ratio = 4;
/// A hash table needs free slots: the JDK's are at least half full just before they grow.
constexpr std::uint64_t hash_table_slack = 2;

struct Found {
  WasteKind kind{};
  WasteTally::Item item;
};

/// `collection` is no wrapper. It counts as one with the wrappers that own it, as a `HashSet` does its map.
void examine_collection(const Values& values, const OwnerTree& tree, ObjectIndex collection,
                        std::vector<Found>& found) {
  const Snapshot& heap = values.heap();
  const std::optional<CollectionFacts> facts = values.collections().info(collection);
  if (!facts) return;
  // A subclass with fields of its own is more than a collection, and is needed even without entries.
  const auto bytes_if_plain = [&](ObjectIndex object) {
    return std::ranges::count(tree.structures().of(heap, object).inside, false) == 0 ? heap.bytes(object) : 0;
  };
  ObjectIndex outermost = collection;
  std::uint64_t own_bytes = bytes_if_plain(collection);
  while (tree.parent(outermost) != no_object &&
         values.collections().wrapped(tree.parent(outermost)) == outermost) {
    outermost = tree.parent(outermost);
    own_bytes += bytes_if_plain(outermost);
  }
  const bool owns_array = facts->array != no_object && tree.parent(facts->array) == collection;
  const std::uint64_t array_bytes = owns_array ? heap.bytes(facts->array) : 0;
  if (facts->size == 0)
    return found.push_back({WasteKind::empty_collections, {outermost, own_bytes + array_bytes}});
  if (!owns_array || facts->size > heap.length(facts->array) / sparse_ratio / facts->slots_per_entry) return;
  const std::uint64_t slots = facts->size * facts->slots_per_entry * (facts->is_map ? hash_table_slack : 1);
  const std::uint64_t needed_bytes = heap.class_of(facts->array).object_bytes(slots, heap.data().alignment);
  found.push_back({WasteKind::sparse_collections, {outermost, array_bytes - needed_bytes}});
}

void find_idle_collections(const Values& values, const OwnerTree& tree, WasteTally& tally) {
  const Collections& collections = values.collections();
  for_each_found<Found>(
      values.heap().size(),
      [&](ObjectIndex object, std::vector<Found>& found) {
        if (collections.knows(values.heap().class_id(object)) && tree.holds_strongly(object) &&
            collections.wrapped(object) == no_object)
          examine_collection(values, tree, object, found);
      },
      [&](const Found& each) { tally.add(each.kind, each.item); });
}

void find_boxes(const Holders& holders, WasteTally& tally) {
  constexpr std::array<std::pair<std::string_view, std::uint8_t>, 7> boxes{{{"Byte", 1},
                                                                            {"Character", 2},
                                                                            {"Short", 2},
                                                                            {"Integer", 4},
                                                                            {"Float", 4},
                                                                            {"Long", 8},
                                                                            {"Double", 8}}};
  const OwnerTree& tree = holders.tree();
  const Snapshot& heap = tree.snapshot();
  std::vector<std::uint8_t> value_bytes(heap.catalog().classes.size());
  // The JDK keeps a box of each small number for good, and hands those out.
  std::vector<bool> is_cached(heap.size());
  for (const auto& [name, bytes] : boxes) {
    const std::string full_name = fmt::format("java.lang.{}", name);
    for (std::size_t type = 0; type < value_bytes.size(); ++type) {
      if (heap.catalog().classes[type].name == full_name) value_bytes[type] = bytes;
    }
    const ObjectIndex cache = static_target(heap, fmt::format("{}${}Cache.cache", full_name, name));
    if (cache == no_object) continue;
    for (const ObjectIndex box : heap.slots(cache)) {
      if (box != no_object) is_cached[box] = true;
    }
  }
  const auto examine = [&](ObjectIndex object, std::vector<WasteTally::Item>& found) {
    const std::uint64_t needed = value_bytes[raw(heap.class_id(object))];
    if (needed == 0 || is_cached[object] || !tree.holds_strongly(object)) return;
    // Until its class is initialised, only the JVM holds a cache that comes from the class data archive.
    const Holder::Kind held_by = holders[holders.of(object)].kind;
    if (held_by != Holder::Kind::jni && held_by != Holder::Kind::other)
      found.push_back({object, heap.bytes(object) - std::min(needed, heap.bytes(object))});
  };
  for_each_found<WasteTally::Item>(
      heap.size(), examine, [&](const WasteTally::Item& item) { tally.add(WasteKind::boxed_numbers, item); });
}

}  // namespace

const std::vector<std::string>& waste_kind_names() {
  static const std::vector<std::string> names{"duplicate_strings",  "duplicate_arrays", "empty_collections",
                                              "sparse_collections", "boxed_numbers",    "duplicate_classes"};
  return names;
}

std::vector<Waste> find_waste(const Values& values, const Holders& holders) {
  WasteTally tally(holders);
  find_duplicate_contents(values, holders.tree(), tally);
  find_idle_collections(values, holders.tree(), tally);
  find_boxes(holders, tally);
  find_duplicate_classes(holders.tree(), tally);
  return tally.rows();
}

}  // namespace heapreel
