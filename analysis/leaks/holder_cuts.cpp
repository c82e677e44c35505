#include "analysis/leaks/holder_cuts.h"

#include <algorithm>

namespace heapreel {
namespace {

using Objects = std::vector<ObjectIndex>;

enum class Rank : std::uint8_t { program, root, local, platform, jvm };

Rank holder_rank(const HolderCandidate& candidate) {
  const Holder::Kind kind = candidate.named.kind;
  if (candidate.named.is_programs) return Rank::program;
  if (kind == Holder::Kind::threads || kind == Holder::Kind::jni) return Rank::root;
  if (kind == Holder::Kind::local) return Rank::local;
  return kind == Holder::Kind::other ? Rank::jvm : Rank::platform;
}

Objects without(Objects objects, Objects unwanted) {
  std::ranges::sort(unwanted);
  std::erase_if(objects, [&](ObjectIndex object) { return std::ranges::binary_search(unwanted, object); });
  return objects;
}

/// The others only share some of the objects, as a server's list of open connections shares the latest ones
/// with a list that keeps them all.
void lead_with_sufficient_holder(HolderList& list) {
  const auto found = std::ranges::find_if(
      list.holders, [&](const LeakHolder& holder) { return holder.frees_most_of(list.freed); });
  if (found == list.holders.end()) return;
  const auto sources = list.sources.begin() + (found - list.holders.begin());
  std::rotate(list.sources.begin(), sources, sources + 1);
  std::rotate(list.holders.begin(), found, found + 1);
}

}  // namespace

void HolderCuts::add(std::vector<HolderCandidate> candidates, Objects all, Amount held,
                     std::uint64_t expected_bytes) {
  std::ranges::stable_sort(candidates, {}, holder_rank);
  const Rank best = holder_rank(candidates.at(0));
  const auto is_preferred = [&](const HolderCandidate& each) {
    return holder_rank(each) <= std::max(best, Rank::local);
  };
  std::erase_if(candidates, [&](const HolderCandidate& each) {
    return holder_rank(each) > std::max(best, Rank::platform);
  });
  std::ranges::stable_sort(candidates, {}, [&](const HolderCandidate& each) {
    return std::pair(!is_preferred(each), each.is_bounded);
  });

  HolderList list;
  std::size_t preferred = 0;
  std::vector<Objects> released;
  for (const HolderCandidate& each : candidates) {
    const std::size_t place =
        std::ranges::find(list.holders, each.named.holder.name, &LeakHolder::name) - list.holders.begin();
    if (place == most_holders) {
      list.has_other_holders = is_preferred(each) || preferred < most_holders;
      break;
    }
    if (place == list.holders.size()) {
      list.holders.push_back(each.named.holder);
      list.sources.emplace_back();
      released.emplace_back();
      if (is_preferred(each)) ++preferred;
    }
    list.sources[place].push_back(each.source);
    released[place].insert(released[place].end(), each.released.begin(), each.released.end());
  }

  Objects of_the_platform;
  for (std::size_t place = preferred; place < released.size(); ++place)
    of_the_platform.insert(of_the_platform.end(), released[place].begin(), released[place].end());
  if (released.size() > 1) std::ranges::move(released, std::back_inserter(groups_));
  if (preferred < list.holders.size()) groups_.push_back(without(all, std::move(of_the_platform)));
  groups_.push_back(std::move(all));
  drafts_.push_back({std::move(list), held, expected_bytes, preferred});
}

std::vector<HolderList> HolderCuts::lists(std::span<const Amount> freed) const {
  std::vector<HolderList> lists;
  auto next = freed.begin();
  for (auto [list, held, expected_bytes, preferred] : drafts_) {
    if (list.holders.size() > 1) {
      for (LeakHolder& holder : list.holders) holder.freed_alone = *next++;
    }
    const bool has_platform_fields = preferred < list.holders.size();
    const Amount by_preferred = has_platform_fields ? *next++ : Amount{};
    const Amount by_all = *next++;
    const bool is_held_elsewhere = 2 * by_all.bytes < expected_bytes;
    list.freed = is_held_elsewhere ? held : by_all;
    if (has_platform_fields && 2 * by_preferred.bytes > list.freed.bytes) {
      list.holders.resize(preferred);
      list.sources.resize(preferred);
      list.has_other_holders = false;
    }
    list.has_other_holders |= is_held_elsewhere;
    if (list.holders.size() == 1) list.holders[0].freed_alone = has_platform_fields ? by_preferred : by_all;
    lead_with_sufficient_holder(list);
    lists.push_back(std::move(list));
  }
  return lists;
}

}  // namespace heapreel
