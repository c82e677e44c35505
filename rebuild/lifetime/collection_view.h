// Relates the heap after a collection to the heap before it, for the cost of the slots that changed.
#pragma once

#include <span>
#include <vector>

#include "rebuild/replay/rebuilder.h"

namespace heapreel {

/// A slot that the program or the collector overwrote since the previous collection.
struct ChangedSlot {
  Place holder;                       ///< In a block that the collection kept or dropped.
  std::uint32_t slot = 0;             ///< Within the holder.
  Position previous = null_position;  ///< What it held after the previous collection.
  Position before = null_position;    ///< What it held just before this one.

  /// Into the `slots` of the holder's block.
  std::size_t index() const { return holder.block->first_slot(holder.entry) + slot; }
};

/// What a collection did to an object that outlasted it.
struct Survivor {
  Place object;
  Position earlier = null_position;  ///< Where it was; null for an unidentified object.
  SpaceKind space_before = SpaceKind::unknown;

  bool has_moved() const { return earlier != null_position && earlier != object.position(); }
  bool was_promoted() const { return is_young(space_before) && !is_young(object.block->space); }
};

/// Any number of threads may call the methods after `observe`, unless they say otherwise.
class CollectionView {
 public:
  /// Call it in every state of a rebuilder that keeps its changes. The rest is for `after:N`.
  void observe(const Rebuilder& rebuilder);

  const Rebuilder& rebuilder() const { return *rebuilder_; }
  const EventSource& source() const { return rebuilder_->source(); }
  const BlockList& heap() const { return rebuilder_->heap(); }
  const BlockList& dropped() const { return rebuilder_->dropped(); }
  GcIndex collection() const { return collection_; }
  const CollectionHeader& header() const { return source().stored(collection_).header; }

  /// Whether the collection wrote this block.
  bool is_added(const Block& block) const { return block.origin == after(collection_); }
  /// Whether the block was not there after the previous collection.
  bool is_new(const Block& block) const { return block.origin.collection == collection_; }
  /// Whether the collection wrote this block, or made its space old.
  bool is_touched(const Block& block) const {
    return is_added(block) || (is_young(earlier_space(block)) && !is_young(block.space));
  }
  /// For a block that the collection kept.
  SpaceKind earlier_space(const Block& block) const {
    return space_kind_at(rebuilder_->earlier_spaces(), block.header.range.begin);
  }

  /// In ascending order of address.
  std::span<const ChangedSlot> changed_slots() const { return changed_slots_; }
  std::span<const ChangedSlot> changed_slots(const Block& block) const;

  /// Where an object of `heap` was before the collection; null if it is unidentified.
  Position earlier_position(Place object) const {
    return is_added(*object.block) ? object.block->sources[object.entry] : object.position();
  }
  /// The object that lay at `position` before the collection. May decode its block, so no other thread may
  /// read the dropped blocks meanwhile.
  Place earlier_object(Position position) const;

  /// Calls `visit(survivor)` for each object of a block of `heap`.
  template <typename Visit>
  void for_each_survivor(Block& block, const Visit& visit) const {
    const bool has_sources = is_added(block);
    const SpaceKind kept_space = has_sources ? SpaceKind::unknown : earlier_space(block);
    for (Place object{&block, 0}; object.entry < block.size(); ++object.entry) {
      if (!block.is_object(object.entry)) continue;
      Survivor survivor{object, earlier_position(object), kept_space};
      if (has_sources && survivor.earlier != null_position)
        survivor.space_before = dropped().block_at(survivor.earlier)->space;
      visit(survivor);
    }
  }

 private:
  const Rebuilder* rebuilder_ = nullptr;
  GcIndex collection_{};
  std::vector<ChangedSlot> changed_slots_;
};

}  // namespace heapreel
