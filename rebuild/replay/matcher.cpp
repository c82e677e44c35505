#include "rebuild/replay/matcher.h"

#include <algorithm>
#include <tuple>

#include "rebuild/replay/fillers.h"
#include "rebuild/replay/stack_words.h"

namespace heapreel {
namespace {

class Matcher {
 public:
  explicit Matcher(const MatchInput& input)
      : input_(input),
        earlier_(input.earlier.heap),
        now_(input.now.heap),
        pairing_(earlier_, now_, input.classes) {}

  void match() {
    std::vector<ObjectPair> proofs = class_objects();
    std::vector<ObjectPair> hints;
    add_roots(proofs, hints);
    pairing_.prove(proofs);
    // Whatever is paired by now is no filler, which leaves few objects to look for.
    if (input_.classes.has_ambiguous_fillers())
      kill_unreferenced(blocks_with_unpaired(), now_, input_.now.roots, input_.classes, input_.scale);
    pair_by_stack_words(pairing_, std::move(hints));
    if (!input_.unmoved.empty()) pair_in_place();
    if (input_.compacted) pair_by_order();
  }

 private:
  Position position(Address address) const { return input_.scale.position(address); }

  std::vector<ObjectPair> class_objects() const {
    const std::vector<Address>& was = input_.earlier.roots.class_objects;
    const std::vector<Address>& is = input_.now.roots.class_objects;
    std::vector<ObjectPair> pairs;
    for (std::size_t type = 0; type < std::min(was.size(), is.size()); ++type) {
      if (was[type] != Address::null && is[type] != Address::null)
        pairs.push_back({position(was[type]), position(is[type])});
    }
    return pairs;
  }

  /// What one root held before and after is a proof if the root is certain, and otherwise a hint.
  void add_roots(std::vector<ObjectPair>& proofs, std::vector<ObjectPair>& hints) const {
    const auto place = [](const RootEvent& root) { return std::tuple(root.slot, root.thread, root.kind); };
    std::vector<RootEvent> later_roots = input_.now.roots.roots;
    std::ranges::stable_sort(later_roots, {}, place);
    for (const RootEvent& root : input_.earlier.roots.roots) {
      const auto later = std::ranges::lower_bound(later_roots, place(root), {}, place);
      if (later == later_roots.end() || place(*later) != place(root)) continue;
      const Place was = earlier_.object_at(position(root.target));
      if (!was) continue;
      // One of the VM's own slots is the head of the list of pending references, which the collector extends.
      if (root.kind == RootKind::vm_global && input_.classes[was.type()].is_reference()) continue;
      (root.certain ? proofs : hints).push_back({was.position(), position(later->target)});
    }
  }

  /// In ascending order of address.
  std::vector<Block*> blocks_with_unpaired() const {
    std::vector<Block*> blocks(now_.size());
    for_each_in_parallel(now_.size(), [&](std::size_t index) {
      Block& block = now_[index];
      for (Entry entry = 0; entry < block.sources.size() && blocks[index] == nullptr; ++entry) {
        if (block.sources[entry] == null_position && block.is_object(entry)) blocks[index] = &block;
      }
    });
    std::erase(blocks, nullptr);
    return blocks;
  }

  /// Nothing moved into an unmoved range, so what lies there either stayed or is the original of a copy.
  void pair_in_place() {
    for (Block* block : blocks_with_unpaired()) {
      if (input_.unmoved.within(block->header.range).empty()) continue;
      for (Place later{block, 0}; later.entry < block->size(); ++later.entry) {
        if (!block->is_object(later.entry) || pairing_.is_paired(later)) continue;
        if (!input_.unmoved.contains(input_.scale.address(later.position()))) continue;
        const Place earlier = earlier_.object_at(later.position());
        if (!earlier || pairing_.is_taken(earlier)) {
          block->kill(later.entry);
        } else {
          pairing_.pair({later.position(), later.position()});
        }
      }
      block->recount();
    }
  }

  /// Compaction keeps the order within a space: what lies between two neighbours came from between them.
  void pair_by_order() {
    const std::vector<Block*> open = blocks_with_unpaired();
    auto next_open = open.begin();
    Position left = null_position;
    std::vector<Place> unpaired;
    const auto pass = [&](Place later) {
      if (!later.block->is_object(later.entry)) return false;
      if (!pairing_.is_paired(later)) {
        unpaired.push_back(later);
        return true;
      }
      const Position right = Pairing::source_of(later);
      if (!unpaired.empty() && kept_their_order(left, right))
        pair_forced(unpaired, free_between(left, right));
      unpaired.clear();
      left = right;
      return true;
    };
    for (const auto& block : now_) {
      if (next_open != open.end() && *next_open == block.get()) {
        ++next_open;
        for (Entry entry = 0; entry < block->size(); ++entry) pass({block.get(), entry});
        continue;
      }
      // All its objects are paired, so only the first and the last can be neighbours of one that is not.
      for (Entry entry = 0; entry < block->size() && !pass({block.get(), entry});) ++entry;
      for (Entry entry = block->size(); entry > 0 && !pass({block.get(), entry - 1});) --entry;
    }
  }

  bool kept_their_order(Position left, Position right) const {
    if (left == null_position || left >= right) return false;
    const auto space =
        std::ranges::upper_bound(input_.earlier_spaces, input_.scale.address(left), {}, &Space::top);
    return space != input_.earlier_spaces.end() && space->used().contains(input_.scale.address(right)) &&
           !(input_.scavenged && is_young(space->kind));
  }

  std::vector<Place> free_between(Position left, Position right) const {
    std::vector<Place> found;
    for (std::size_t index = earlier_.index_from(left); index < earlier_.size(); ++index) {
      Block& block = earlier_[index];
      for (Place place{&block, block.first > left ? 0 : block.find_entry(left)}; place.entry < block.size();
           ++place.entry) {
        if (place.position() >= right) return found;
        if (block.is_object(place.entry) && !pairing_.is_taken(place)) found.push_back(place);
      }
    }
    return found;
  }

  /// Pairs each object that has the same candidate whether the sequence is fitted from the left or the right.
  void pair_forced(const std::vector<Place>& unpaired, const std::vector<Place>& candidates) {
    std::vector<std::size_t> leftmost;
    for (std::size_t next = 0; next < candidates.size() && leftmost.size() < unpaired.size(); ++next) {
      if (candidates[next].has_shape_of(unpaired[leftmost.size()])) leftmost.push_back(next);
    }
    if (leftmost.size() < unpaired.size()) return;
    std::size_t rightmost = candidates.size();
    for (std::size_t index = unpaired.size(); index-- > 0;) {
      do --rightmost;
      while (!candidates[rightmost].has_shape_of(unpaired[index]));
      if (rightmost == leftmost[index])
        pairing_.try_pair({candidates[rightmost].position(), unpaired[index].position()});
    }
  }

  const MatchInput& input_;
  const BlockList& earlier_;
  const BlockList& now_;
  Pairing pairing_;
};

}  // namespace

void match(const MatchInput& input) { Matcher(input).match(); }

}  // namespace heapreel
