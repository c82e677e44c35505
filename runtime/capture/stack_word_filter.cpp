#include "runtime/capture/stack_word_filter.h"

#include <algorithm>

namespace heapreel {

void StaleWords::remove_from(RootSet& set) {
  StaleWords unchanged;
  for (const RootEvent& root : set.roots) {
    if (contains(root)) unchanged.add(root);
  }
  *this = std::move(unchanged);
  std::erase_if(set.roots, [&](const RootEvent& root) { return contains(root); });
}

StackWordFilter::Fingerprint StackWordFilter::fingerprint(Address object, ObjectReader& reader) {
  const ObjectShape shape = reader.shape(object);
  return {shape.layout.id, shape.length};
}

StackWordFilter::StackWordFilter(RootSet before, const ObjectStarts& starts, ObjectReader& reader)
    : before_(std::move(before)) {
  for (const RootEvent& root : before_.roots) {
    if (root.certain) continue;
    fingerprints_.push_back(starts.contains(root.target) ? fingerprint(root.target, reader) : Fingerprint());
  }
}

RootSet StackWordFilter::filter(RootSet& after, const RangeSet& evacuated, const RangeSet& dropped,
                                ObjectReader& reader, StaleWords& stale) {
  const auto place = [](const RootEvent& root) { return std::pair(root.slot, root.thread); };
  std::vector<RootEvent> candidates;
  std::ranges::remove_copy_if(after.roots, std::back_inserter(candidates), &RootEvent::certain);
  std::erase_if(after.roots, [](const RootEvent& root) { return !root.certain; });
  std::ranges::sort(candidates, {}, place);
  const auto is_twin = [&](const RootEvent& left, const RootEvent& right) {
    return place(left) == place(right);
  };
  candidates.erase(std::unique(candidates.begin(), candidates.end(), is_twin), candidates.end());

  std::vector<bool> is_root(candidates.size());
  auto earlier = fingerprints_.begin();
  for (RootEvent& root : before_.roots) {
    if (root.certain) continue;
    const auto found = std::ranges::lower_bound(candidates, place(root), {}, place);
    const Fingerprint wanted = *earlier++;
    bool holds = found != candidates.end() && place(*found) == place(root) &&
                 (wanted == Fingerprint() || fingerprint(found->target, reader) == wanted);
    if (holds && evacuated.contains(root.target)) {
      holds = root.certain = forwardee(reader.encoding(), root.target) == found->target;
    } else if (holds && !dropped.contains(root.target)) {
      holds = found->target == root.target;
    }
    // A word that the collector has updated is a root, whatever it was before.
    if (holds && !(found->target == root.target && stale.contains(root))) {
      is_root[found - candidates.begin()] = true;
      after.roots.push_back(*found);
      after.roots.back().certain = root.certain;
    } else {
      root.target = Address::null;
    }
  }
  stale = {};
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (!is_root[index]) stale.add(candidates[index]);
  }
  std::erase_if(before_.roots, [](const RootEvent& root) { return root.target == Address::null; });
  return std::move(before_);
}

}  // namespace heapreel
