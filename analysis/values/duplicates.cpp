#include "analysis/values/duplicates.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "analysis/values/rules.h"
#include "rebuild/heap/parallel.h"

namespace heapreel {
namespace {

using Objects = std::span<const ObjectIndex>;

/// Sorts objects into sets with equal contents: by a hash first, and then by the bytes themselves.
class EqualSets {
 public:
  /// Those whose contents the input lacks are in no set.
  EqualSets(const Values& values, Objects objects) : values_(values), hashed_(objects.size()) {
    for_ranges_in_parallel(objects.size(), [&](std::size_t first, std::size_t last) {
      for (std::size_t index = first; index < last; ++index) {
        if (const std::optional<Contents> contents = contents_of(objects[index]))
          hashed_[index] = {std::hash<std::string_view>()(contents->bytes) + contents->length,
                            objects[index]};
      }
    });
    std::erase_if(hashed_, [](const Hashed& each) { return each.object == no_object; });
    tbb::parallel_sort(hashed_);
  }

  /// Calls `visit` for each set of two or more, whose objects are in ascending order.
  void for_each(const std::function<void(Objects)>& visit) const {
    std::vector<ObjectIndex> rest;
    for (auto next = hashed_.begin(); next != hashed_.end();) {
      rest.clear();
      for (const std::size_t hash = next->hash; next != hashed_.end() && next->hash == hash; ++next)
        rest.push_back(next->object);
      while (rest.size() > 1) {
        const std::optional<Contents> first = contents_of(rest[0]);
        const auto end = std::stable_partition(rest.begin() + 1, rest.end(),
                                               [&](ObjectIndex each) { return contents_of(each) == first; });
        if (end - rest.begin() > 1) visit({rest.begin(), end});
        rest.erase(rest.begin(), end);
      }
    }
  }

 private:
  struct Contents {
    ClassId type{};
    std::uint64_t length = 0;  ///< It tells a UTF-16 string from a Latin-1 string with the same bytes.
    std::string_view bytes;

    bool operator==(const Contents&) const = default;
  };
  struct Hashed {
    std::size_t hash = 0;
    ObjectIndex object = no_object;

    bool operator<(const Hashed& other) const {
      return std::tie(hash, object) < std::tie(other.hash, other.object);
    }
  };

  std::optional<Contents> contents_of(ObjectIndex object) const {
    const Snapshot& heap = values_.heap();
    const bool is_array = heap.class_of(object).is_array();
    if (is_array && heap.length(object) == 0) return Contents{heap.class_id(object)};
    const auto bytes = values_.source().raw_contents(object);
    if (!bytes) return std::nullopt;
    return Contents{heap.class_id(object),
                    is_array ? heap.length(object) : values_.source().text(object, 0).value_or(Text()).length,
                    {reinterpret_cast<const char*>(bytes->data()), bytes->size()}};
  }

  const Values& values_;
  std::vector<Hashed> hashed_;
};

/// Whether the JVM keeps the object for a class, as it does a lock for initialising it and an array of its
/// constants. Dumps give those as static fields with names such as `<init_lock>`.
bool is_kept_for_class(const OwnerTree& tree, ObjectIndex object) {
  const Snapshot& heap = tree.snapshot();
  const ObjectIndex parent = object == no_object ? no_object : tree.parent(object);
  if (parent == no_object || heap.class_of(parent).shape != Shape::class_object) return false;
  const std::uint32_t slot = tree.edge_to(object).slot;
  const FieldInfo* field = slot < vm_slot ? heap.field(parent, slot) : nullptr;
  return field == nullptr || slot < heap.class_of(parent).fields.size() || field->name.starts_with('<');
}

/// Strings may share an array: after `new String(s)`, G1's deduplication, or `substring` until JDK 7. So an
/// array is wasted only if all the strings that use it are.
void tally_strings(const Values& values, const OwnerTree& tree, Objects strings, WasteTally& tally) {
  const Snapshot& heap = values.heap();
  std::vector<ObjectIndex> copies;  // Those of each set in turn, and then `no_object`.
  std::vector<bool> is_surplus(heap.size());
  EqualSets(values, strings).for_each([&](Objects equal) {
    // A literal stays whatever the program does, so that is the copy to keep.
    const auto literal = std::ranges::find_if(
        equal, [&](ObjectIndex each) { return is_kept_for_class(tree, tree.parent(each)); });
    const ObjectIndex needed = literal == equal.end() ? equal[0] : *literal;
    for (const ObjectIndex copy : equal) {
      is_surplus[copy] = copy != needed;
      if (copy != needed) copies.push_back(copy);
    }
    copies.push_back(no_object);
  });
  std::vector<bool> is_settled(heap.size());
  const auto settle_array = [&](ObjectIndex string) -> std::uint64_t {
    const ObjectIndex array = target_named(heap, string, "value");
    if (array == no_object || is_settled[array]) return 0;
    is_settled[array] = true;
    return heap.bytes(array);
  };
  for (const ObjectIndex string : strings) {
    if (!is_surplus[string]) settle_array(string);
  }
  std::vector<WasteTally::Item> items;
  for (const ObjectIndex copy : copies) {
    if (copy != no_object) {
      items.push_back({copy, heap.bytes(copy) + settle_array(copy)});
    } else {
      tally.add(WasteKind::duplicate_strings, std::exchange(items, {}));
    }
  }
}

void tally_arrays(const Values& values, Objects arrays, WasteTally& tally) {
  std::vector<WasteTally::Item> items;
  EqualSets(values, arrays).for_each([&](Objects equal) {
    items.clear();
    for (const ObjectIndex copy : equal.subspan(1)) items.push_back({copy, values.heap().bytes(copy)});
    tally.add(WasteKind::duplicate_arrays, items);
  });
}

/// The first object on the path to a class that is its loader, a class of that loader or an instance of one.
/// Whoever holds that keeps all the loader's classes alive.
ObjectIndex way_into_loader(const OwnerTree& tree, ObjectIndex class_object) {
  const Snapshot& heap = tree.snapshot();
  const LoaderId loader = heap.catalog()[heap.class_stood_for(class_object)].loader;
  const auto is_of_loader = [&](ObjectIndex object) {
    const ClassId type = heap.class_of(object).shape == Shape::class_object ? heap.class_stood_for(object)
                                                                            : heap.class_id(object);
    return type != ClassId::none && heap.catalog()[type].loader == loader;
  };
  ObjectIndex first = class_object;
  for (ObjectIndex object = class_object; tree.parent(object) != no_object; object = tree.parent(object)) {
    const bool parent_is_loader = is_of_loader(object) && tree.edge_to(object).slot == vm_slot;
    if (parent_is_loader || is_of_loader(tree.parent(object))) first = tree.parent(object);
  }
  return first;
}

}  // namespace

void find_duplicate_contents(const Values& values, const OwnerTree& tree, WasteTally& tally) {
  const Snapshot& heap = values.heap();
  std::vector<ObjectIndex> strings;
  std::vector<ObjectIndex> arrays;
  std::vector<bool> is_of_string(heap.size());
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (!tree.holds_strongly(object)) continue;
    if (heap.class_of(object).shape == Shape::primitive_array) arrays.push_back(object);
    if (heap.class_of(object).name != "java.lang.String") continue;
    strings.push_back(object);
    if (const ObjectIndex array = target_named(heap, object, "value"); array != no_object)
      is_of_string[array] = true;
  }
  std::erase_if(arrays,
                [&](ObjectIndex array) { return is_of_string[array] || is_kept_for_class(tree, array); });
  tally_strings(values, tree, strings, tally);
  tally_arrays(values, arrays, tally);
}

void find_duplicate_classes(const OwnerTree& tree, WasteTally& tally) {
  const Snapshot& heap = tree.snapshot();
  // Until JDK 14 the JVM's own anonymous classes share names within a loader. They are no copies.
  std::map<std::string_view, std::map<LoaderId, ObjectIndex>> by_name;
  for (std::size_t type = 0; type < heap.data().class_objects.size(); ++type) {
    const ObjectIndex object = heap.data().class_objects[type];
    const ClassInfo& info = heap.catalog().classes[type];
    if (object != no_object && tree.holds_strongly(object) && !info.is_array())
      by_name[info.name].emplace(info.loader, object);
  }
  std::map<LoaderId, ObjectIndex> ways_in;
  for (const auto& [name, copies] : by_name) {
    if (copies.size() < 2) continue;
    std::vector<WasteTally::Item> items;
    for (const auto& [loader, object] : copies) {
      const auto [way, is_new] = ways_in.try_emplace(loader);
      if (is_new) way->second = way_into_loader(tree, object);
      items.push_back({object, heap.bytes(object), way->second});
    }
    // A class that is a root can never be unloaded, so that is the copy to keep.
    items.erase(std::ranges::min_element(
        items, {}, [&](const WasteTally::Item& item) { return tree.parent(item.object) != no_object; }));
    tally.add(WasteKind::duplicate_classes, items);
  }
}

}  // namespace heapreel
