// What ReachTracker knows about each object. Its whole search fills this in, and its update maintains it.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "rebuild/lifetime/block_data.h"
#include "rebuild/lifetime/block_graph.h"
#include "rebuild/lifetime/id_hash.h"

namespace heapreel {

/// How firmly the roots hold an object, firmest first.
enum class Hold : std::uint8_t {
  strong,  ///< Stack words count, although they may be stale.
  soft,
  weak,  ///< Only through a weak, final or phantom reference, or from a weak root.
  none,
};

constexpr bool is_live(Hold hold) { return hold <= Hold::soft; }
constexpr Hold hold_through(Strength strength) { return static_cast<Hold>(std::min<int>(raw(strength), 2)); }
constexpr Hold hold_through(RootKind kind) { return is_weak(kind) ? Hold::weak : Hold::strong; }

/// An object whose hold is not what it was after the previous collection.
struct HoldChange {
  Place object;
  Hold previous{};
};

/// A depth in the high half, and in the low half an order among the objects of one depth.
using Rank = std::uint64_t;
inline constexpr std::uint32_t last_order = std::numeric_limits<std::uint32_t>::max();
constexpr Rank rank_of(std::uint32_t depth, std::uint32_t order = last_order) {
  return Rank{depth} << 32 | order;
}

/// What one reference gives its target.
struct Offer {
  Hold hold = Hold::none;
  /// The holder's rank. It is 0 for a root and for a holder with a firmer hold, since neither can owe its
  /// hold to the target.
  Rank rank = 0;

  static Offer of(Hold holder, Rank holder_rank, Strength strength) {
    const Hold hold = std::max(holder, hold_through(strength));
    return {hold, hold == holder ? holder_rank : 0};
  }
};

struct ReachCounts {
  static constexpr std::uint16_t most_support = std::numeric_limits<std::uint16_t>::max();

  Rank rank = 0;
  std::uint32_t references = 0;  ///< Those that offer exactly the object's hold.
  std::uint16_t support = 0;     ///< Those among them that come from a lower rank. It may be too low.
  bool is_withdrawn = false;     ///< Its own references are not counted in their targets just now.
  bool has_other_offers = false;
};

struct ReachBlock {
  Block* block = nullptr;
  Column<Hold> holds;  ///< By entry, as are the counts.
  Column<ReachCounts> counts;
  std::uint64_t incoming = 0;  ///< Slots that lead to an object of this block, those of dead objects too.
};

struct ReachState {
  BlockData<ReachBlock> blocks;
  BlockGraph graph;

  /// Whether the blocks' counts and all that follows are there.
  bool has_counts = false;
  /// By Hold: the references that offer an object another hold than the one that it has.
  tsl::robin_map<ObjectId, std::array<std::uint32_t, raw(Hold::none)>, IdHash> other_offers;
  /// How many slots lead to each position at which there is no object.
  tsl::robin_map<Position, std::uint64_t, IdHash> dangling;
  std::vector<std::uint64_t> instances;  ///< By ClassId.
  std::uint32_t deepest = 0;
  std::uint32_t first_order = last_order;  ///< No object has a lower one.
};

/// Sets every hold from nothing, in parallel. `state.graph` is that of the view's state.
void search_whole_heap(const CollectionView& view, bool with_counts, ReachState& state);

/// Takes a state with counts, whose blocks have followed the collection, from the graph `earlier` to its own.
/// Gives up, and returns false, where it cannot be exact or more than `most_suspects` objects need a second
/// look. `changes` are those in the blocks that are not new, in ascending order of address.
bool update_holds(const CollectionView& view, const BlockGraph& earlier, std::size_t most_suspects,
                  ReachState& state, std::vector<HoldChange>& changes);

}  // namespace heapreel
