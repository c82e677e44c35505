// Tells real stack roots from stale words by what the collector did to them. A real root points to the same
// object after a collection as before it; a stale stack word is left alone while its object moves or dies.
#pragma once

#include <vector>

#include "runtime/capture/object_reader.h"

namespace heapreel {

class StackWordFilter {
 public:
  /// Call before the collection.
  StackWordFilter(RootSet before, const ObjectStarts& starts, ObjectReader& reader);

  /// Call after it. Takes the words that proved stale out of both sets, and marks those that followed a
  /// forwarding word as certain. `dropped` is what the collection emptied or rearranged. Returns the earlier
  /// set.
  RootSet filter(RootSet& after, const RangeSet& evacuated, const RangeSet& dropped, ObjectReader& reader);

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
