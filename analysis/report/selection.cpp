#include "analysis/report/selection.h"

#include <algorithm>
#include <array>
#include <set>

namespace heapreel {
namespace {

/// The budget for a large heap, as a multiple of the objects in its last state.
constexpr double budget_by_last_state = 1.6;

GcIndex fullest(std::span<const std::uint64_t> used_bytes) {
  std::size_t best = 1;
  for (std::size_t ordinal = 1; ordinal < used_bytes.size(); ordinal += 2) {
    if (used_bytes[ordinal] > used_bytes[best]) best = ordinal;
  }
  return State::at_ordinal(best).collection;
}

GcIndex longest_pause(std::span<const CollectionInfo> collections, std::size_t begin, std::size_t end) {
  const auto run = collections.subspan(begin, end - begin);
  return static_cast<GcIndex>(begin +
                              (std::ranges::max_element(run, {}, &CollectionInfo::pause_ns) - run.begin()));
}

GcIndex middle_of_widest_gap(const std::set<GcIndex>& chosen) {
  std::uint32_t previous = 0;
  std::uint32_t widest = 0;
  std::uint32_t middle = 0;
  for (const GcIndex index : chosen) {
    if (raw(index) - previous >= widest) {
      widest = raw(index) - previous;
      middle = previous + widest / 2;
    }
    previous = raw(index);
  }
  return GcIndex{middle};
}

}  // namespace

ExaminationPlan::ExaminationPlan(std::span<const CollectionInfo> collections,
                                 std::vector<std::uint64_t> used_bytes, std::span<const GcIndex> asked,
                                 std::size_t most_collections, std::uint64_t least_objects)
    : used_bytes_(std::move(used_bytes)), least_objects_(least_objects) {
  std::set<GcIndex> chosen;
  const auto want = [&](State state) {
    chosen.insert(state.collection);
    if (std::ranges::count(wanted_, state) == 0) wanted_.push_back(state);
  };
  const auto want_both = [&](GcIndex collection) {
    want(after(collection));
    want(before(collection));
  };
  const auto last = static_cast<GcIndex>(collections.size() - 1);
  want(after(last));
  std::ranges::for_each(asked, want_both);
  required_ = wanted_.size();

  const std::array notable{last, GcIndex{0}, longest_pause(collections, 0, collections.size()),
                           fullest(used_bytes_)};
  for (const GcIndex collection : notable) want(after(collection));
  for (const GcIndex collection : notable) want(before(collection));
  while (chosen.size() < std::min(most_collections, collections.size()))
    want_both(middle_of_widest_gap(chosen));
}

double ExaminationPlan::objects_at(State state) const {
  return objects_per_byte_ * static_cast<double>(used_bytes_[state.ordinal()]);
}

bool ExaminationPlan::fits(State state) const {
  double left =
      std::max(static_cast<double>(least_objects_), budget_by_last_state * objects_at(wanted_[0])) - spent_;
  std::set<State> taken;
  for (std::size_t rank = 0; rank < wanted_.size(); ++rank) {
    const State each = wanted_[rank];
    const bool is_possible =
        each >= state && (each.side == Side::after || taken.contains(after(each.collection)));
    if (!is_possible || (rank >= required_ && objects_at(each) > left)) continue;
    left -= objects_at(each);
    taken.insert(each);
  }
  return taken.contains(state);
}

bool ExaminationPlan::includes(State state, std::uint64_t objects) {
  if (objects != 0) {
    objects_per_byte_ =
        static_cast<double>(objects) / static_cast<double>(std::max(objects, used_bytes_[state.ordinal()]));
  }
  const bool is_wanted = std::ranges::count(wanted_, state) != 0;
  const bool takes = (state.side == Side::after && took_previous_) || (is_wanted && fits(state));
  if (takes) spent_ += objects_at(state);
  has_skipped_ |= is_wanted && !takes;
  took_previous_ = takes;
  return takes;
}

std::vector<GcIndex> choose_to_list(std::span<const CollectionInfo> collections,
                                    std::span<const GcIndex> examined, std::size_t count) {
  std::set<GcIndex> chosen(examined.begin(), examined.end());
  const std::size_t runs = std::min(count, collections.size());
  for (std::size_t run = 0; run < runs; ++run)
    chosen.insert(
        longest_pause(collections, run * collections.size() / runs, (run + 1) * collections.size() / runs));
  return {chosen.begin(), chosen.end()};
}

}  // namespace heapreel
