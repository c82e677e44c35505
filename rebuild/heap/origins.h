// When and how each id first appeared. Ids are handed out in ranges, so this costs nothing per object.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "tracing/format/ids.h"

namespace heapreel {

enum class Arrival : std::uint8_t {
  allocated,     ///< Born after the previous collection and before `Origin::collection`.
  preexisting,   ///< There when recording began, or in a heap dump: its birth is unknown.
  unidentified,  ///< May be an earlier object under a new id: a gap, or a match that could not be proven.
};

struct Origin {
  GcIndex collection{};
  Arrival arrival = Arrival::preexisting;

  friend bool operator==(const Origin&, const Origin&) = default;
};

class Origins {
 public:
  /// Ids from `first` on have this origin. Calls come in ascending order of `first`.
  void begin(ObjectId first, Origin origin) {
    if (ranges_.empty() || ranges_.back().origin != origin) ranges_.push_back({first, origin});
  }

  /// Logarithmic in the number of collections.
  Origin of(ObjectId id) const {
    const auto next =
        std::upper_bound(ranges_.begin(), ranges_.end(), id,
                         [](ObjectId value, const IdRange& range) { return value < range.first; });
    return next == ranges_.begin() ? Origin{} : std::prev(next)->origin;
  }

  struct IdRange {
    ObjectId first;
    Origin origin;
  };
  const std::vector<IdRange>& ranges() const { return ranges_; }

 private:
  std::vector<IdRange> ranges_;
};

}  // namespace heapreel
