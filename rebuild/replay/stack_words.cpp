#include "rebuild/replay/stack_words.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace heapreel {
namespace {

using Pairs = std::vector<ObjectPair>;

/// Most false hints contradict the graphs within so many objects.
constexpr std::size_t quick_check_pairs = 64;

/// What follows from the hint if no other hint counts; nothing if that contradicts the graphs.
std::optional<Pairs> consequences(Pairing& pairing, ObjectPair hint, std::size_t enough = SIZE_MAX) {
  std::optional<Pairs> made = pairing.try_pair(hint, enough);
  if (made) pairing.undo(*made);
  return made;
}

/// Sorts by the reverse postorder of the unpaired graph, in which a holder comes before what it holds.
void sort_holders_first(const Pairing& pairing, Pairs& hints) {
  const BlockList& heap = pairing.now();
  std::unordered_map<Position, std::size_t> finished;
  std::vector<bool> is_hinted(heap.entries());
  for (const ObjectPair hint : hints) is_hinted[heap.object_at(hint.later).number()] = true;
  std::vector<bool> seen(heap.entries());
  std::vector<std::pair<Place, std::uint32_t>> path;
  const auto enter = [&](Place object) {
    if (!object || pairing.is_paired(object) || seen[object.number()]) return;
    seen[object.number()] = true;
    path.emplace_back(object, object.block->first_slot(object.entry));
  };
  for (const ObjectPair hint : hints) {
    for (enter(heap.object_at(hint.later)); !path.empty();) {
      auto& [object, slot] = path.back();
      if (slot < object.block->first_slot(object.entry + 1)) {
        enter(heap.object_at(object.block->slots[slot++]));
      } else {
        if (is_hinted[object.number()]) finished.emplace(object.position(), finished.size());
        path.pop_back();
      }
    }
  }
  std::ranges::stable_sort(hints, std::greater(), [&](ObjectPair hint) { return finished[hint.later]; });
}

/// Undoes the pairs that a rival disagrees with. A rival is what follows from a hint that fits the graphs,
/// but not the accepted hints; it begins with the hint itself.
void undo_disputed(Pairing& pairing, const Pairs& accepted, const std::vector<Pairs>& rivals) {
  std::unordered_set<Position> accepted_later;
  for (const ObjectPair hint : accepted) accepted_later.insert(hint.later);
  const auto differs = [&](ObjectPair pair) {
    return Pairing::source_of(pairing.now().object_at(pair.later)) != pair.earlier;
  };
  std::unordered_set<Position> disputed_earlier;
  std::unordered_set<Position> disputed_later;
  for (const Pairs& rival : rivals) {
    // A word that points into what a holder leads to is refuted by the holder's slots, unless it also casts
    // doubt on the word that found that holder.
    const bool is_refuted = pairing.is_paired(pairing.now().object_at(rival.front().later)) &&
                            std::ranges::none_of(rival, [&](ObjectPair pair) {
                              return accepted_later.contains(pair.later) && differs(pair);
                            });
    if (is_refuted) continue;
    for (const ObjectPair pair : rival) {
      if (!differs(pair)) continue;
      disputed_earlier.insert(pair.earlier);
      disputed_later.insert(pair.later);
    }
  }
  if (disputed_later.empty()) return;
  pairing.undo_if([&](ObjectPair pair) {
    return disputed_earlier.contains(pair.earlier) || disputed_later.contains(pair.later);
  });
}

/// For hints that cannot all be true.
void resolve(Pairing& pairing, Pairs hints) {
  sort_holders_first(pairing, hints);
  Pairs accepted;
  Pairs refused;
  for (const ObjectPair hint : hints) {
    if (Pairing::source_of(pairing.now().object_at(hint.later)) == hint.earlier) continue;
    (pairing.try_pair(hint) ? accepted : refused).push_back(hint);
  }
  pairing.undo_uncommitted();
  std::vector<Pairs> rivals;
  for (const ObjectPair hint : refused) {
    if (std::optional<Pairs> rival = consequences(pairing, hint)) rivals.push_back(std::move(*rival));
  }
  pairing.try_all(accepted);
  undo_disputed(pairing, accepted, rivals);
}

}  // namespace

void pair_by_stack_words(Pairing& pairing, std::vector<ObjectPair> hints) {
  std::sort(hints.begin(), hints.end());
  hints.erase(std::unique(hints.begin(), hints.end()), hints.end());
  std::erase_if(hints, [&](ObjectPair hint) {
    const Place later = pairing.now().object_at(hint.later);
    return !later || pairing.is_paired(later) || !consequences(pairing, hint, quick_check_pairs);
  });
  if (!hints.empty() && !pairing.try_all(hints)) resolve(pairing, std::move(hints));
}

}  // namespace heapreel
