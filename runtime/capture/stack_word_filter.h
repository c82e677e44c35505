// Tells real stack roots from stale words by what the collector did to them. A real root points to the same
// object after a collection as before it; a stale stack word is left alone while its object moves or dies.
#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "runtime/capture/object_reader.h"

namespace heapreel {

/// The words that a collection proved stale, although they point to an object: one was moved to their
/// address. Such a word would pass for a root in every later state, and could bring a dead object back to
/// life.
class StaleWords {
 public:
  void add(const RootEvent& word) { words_.insert(key_of(word)); }
  bool contains(const RootEvent& word) const { return !word.certain && words_.contains(key_of(word)); }
  /// For a state without a collection. Takes them out of `set`, and forgets those that have changed.
  void remove_from(RootSet& set);

 private:
  using Key = std::tuple<Address, ThreadId, Address>;
  static Key key_of(const RootEvent& word) { return {word.slot, word.thread, word.target}; }

  std::set<Key> words_;
};

class StackWordFilter {
 public:
  /// Call before the collection.
  StackWordFilter(RootSet before, const ObjectStarts& starts, ObjectReader& reader);

  /// Call after it. Takes the words that proved stale out of both sets, and marks those that followed a
  /// forwarding word as certain. `dropped` is what the collection emptied or rearranged. Updates `stale`, and
  /// returns the earlier set.
  RootSet filter(RootSet& after, const RangeSet& evacuated, const RangeSet& dropped, ObjectReader& reader,
                 StaleWords& stale);

 private:
  struct Fingerprint {
    ClassId type = ClassId::none;
    std::uint32_t length = 0;

    friend bool operator==(const Fingerprint&, const Fingerprint&) = default;
  };
  static Fingerprint fingerprint(Address object, ObjectReader& reader);

  RootSet before_;
  std::vector<Fingerprint>
      fingerprints_;  ///< Of the possible roots' targets, in order; empty for one not walked.
};

}  // namespace heapreel
