// Reads collections by their entries, as collections.txt describes them. It needs references only, so it
// works on traces too; with primitive fields it also knows where a list ends in nulls or a ring begins.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "rebuild/heap/value_source.h"

namespace heapreel {

/// `no_object` stands for null.
struct CollectionEntry {
  ObjectIndex key = no_object;  ///< Of a map; or the element of a list, a set or a queue.
  ObjectIndex value = no_object;
};

struct CollectionFacts {
  bool is_map = false;
  std::uint64_t size = 0;
  ObjectIndex array = no_object;      ///< The array that it grows by, if it has one.
  std::uint32_t slots_per_entry = 1;  ///< In that array.
};

struct CollectionRule;

/// The snapshot and the source must outlive it. Any number of threads may read it.
class Collections {
 public:
  using Visit = std::function<bool(const CollectionEntry&)>;

  Collections(const Snapshot& heap, const ValueSource& source);

  /// Whether objects of this class are collections. An array is none.
  bool knows(ClassId type) const { return rules_[raw(type)] != nullptr; }
  /// Empty for what is no collection. Where no field has the size, the first call counts the entries.
  std::optional<CollectionFacts> info(ObjectIndex object) const;
  /// The collection that has this one's entries, as a `HashSet`'s `HashMap` does; `no_object` if there is
  /// none.
  ObjectIndex wrapped(ObjectIndex object) const;
  /// Calls `visit` for each entry until it returns false: in the collection's order where it has one. An
  /// array of references gives its elements. Ends even if the collection's links form a cycle.
  void for_each(ObjectIndex object, const Visit& visit) const;
  /// Up to `count` entries, evenly spread over all of them.
  std::vector<CollectionEntry> sample(ObjectIndex object, std::size_t count) const;

 private:
  struct Resolved;
  struct CountedSizes;
  std::optional<Resolved> resolve(ObjectIndex object) const;
  std::optional<std::uint64_t> size_field(const Resolved& collection) const;
  std::uint64_t count_entries(const Resolved& collection) const;
  std::span<const ObjectIndex> elements(ObjectIndex array) const;
  void walk(const Resolved& collection, const Visit& visit) const;
  void walk_array(const Resolved& collection, const Visit& visit) const;

  const Snapshot& heap_;
  const ValueSource& source_;
  std::vector<const CollectionRule*> rules_;  ///< By ClassId.
  std::map<const CollectionRule*, ObjectIndex> null_markers_;
  std::shared_ptr<CountedSizes> counted_;
};

}  // namespace heapreel
