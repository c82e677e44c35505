#include "tracing/format/range_set.h"

#include <algorithm>

namespace heapreel {

namespace {

constexpr auto begins_earlier = [](Range left, Range right) { return left.begin < right.begin; };

}  // namespace

RangeSet::RangeSet(std::vector<Range> ranges) {
  if (!std::ranges::is_sorted(ranges, begins_earlier)) std::ranges::sort(ranges, begins_earlier);
  for (const Range range : ranges) {
    if (range.empty()) continue;
    if (!ranges_.empty() && range.begin <= ranges_.back().end) {
      ranges_.back().end = std::max(ranges_.back().end, range.end);
    } else {
      ranges_.push_back(range);
    }
  }
}

std::uint64_t RangeSet::bytes() const {
  std::uint64_t total = 0;
  for (const Range range : ranges_) total += range.bytes();
  return total;
}

std::vector<Range>::const_iterator RangeSet::first_ending_after(Address address) const {
  return std::partition_point(begin(), end(), [&](Range range) { return range.end <= address; });
}

Range RangeSet::range_at(Address address) const {
  const auto found = first_ending_after(address);
  return found != end() && found->begin <= address ? *found : Range{};
}

std::vector<Range> RangeSet::within(Range range) const {
  std::vector<Range> parts;
  if (range.empty()) return parts;
  for (auto next = first_ending_after(range.begin); next != end() && next->begin < range.end; ++next) {
    parts.push_back({std::max(next->begin, range.begin), std::min(next->end, range.end)});
  }
  return parts;
}

RangeSet operator|(const RangeSet& left, const RangeSet& right) {
  std::vector<Range> both(left.ranges_.size() + right.ranges_.size());
  std::ranges::merge(left.ranges_, right.ranges_, both.begin(), begins_earlier);
  return RangeSet(std::move(both));
}

RangeSet operator-(const RangeSet& left, const RangeSet& right) {
  RangeSet rest;
  for (Range range : left) {
    for (const Range hole : right.within(range)) {
      if (range.begin < hole.begin) rest.ranges_.push_back({range.begin, hole.begin});
      range.begin = hole.end;
    }
    if (!range.empty()) rest.ranges_.push_back(range);
  }
  return rest;
}

}  // namespace heapreel
