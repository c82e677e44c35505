// Steps through a trace's states. One step costs what its collection changed; the objects that died in their
// first collection are decoded only when asked for. Uses the TBB threads that the caller allows, and gives
// the same answers for any number of them. One thread at a time may call a Replay.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "rebuild/heap/snapshot.h"
#include "rebuild/replay/recording.h"

namespace heapreel {

class KeyframeCache;
class Rebuilder;

/// One object of the current state, without its references.
struct ObjectRecord {
  ObjectId id{};
  Address address{};
  ClassId type{};
  std::uint32_t length = 0;
  std::uint64_t bytes = 0;
  SpaceKind space{};
};

/// An object that a collection moved.
struct MoveRecord {
  ObjectRecord object;  ///< As it is afterwards.
  Address from{};
  SpaceKind from_space{};
};

/// A sampled allocation. It stands for `weight` objects like it.
struct SampleRecord {
  ObjectId id{};
  ClassId type{};
  std::uint32_t length = 0;
  std::uint64_t bytes = 0;
  SiteId site{};
  ThreadId thread = ThreadId::none;
  double weight = 1;
};

/// One collection in figures, fillers left out: `before - died + unidentified = after`.
struct CollectionTotals {
  Amount allocated;  ///< Since the previous collection.
  Amount moved;
  Amount promoted;      ///< From a young space to another kind, even where only its region changed kind.
  Amount died;          ///< Includes the earlier selves of unidentified objects.
  Amount unidentified;  ///< Survivors whose identity could not be proven.
  Amount before;
  Amount after;
  std::uint64_t filler_bytes_before = 0;
  std::uint64_t filler_bytes_after = 0;
};

struct ReplayOptions {
  /// Without identity, `seek` starts from the nearest keyframe and matches nothing. Only `snapshot` may be
  /// used then, and its ids are good for that snapshot alone.
  bool identity = true;
  /// Called after each step of a `seek`, with the steps done and the steps in all.
  std::function<void(std::size_t done, std::size_t total)> progress;
  /// Lets a long `seek` with identity start at a full collection that an earlier replay passed.
  std::shared_ptr<KeyframeCache> keyframes;
};

/// Every method throws InputError, naming the file and offset, on a damaged trace.
class Replay {
 public:
  explicit Replay(Recording recording, ReplayOptions options = {});
  Replay(Replay&&) noexcept;
  Replay& operator=(Replay&&) noexcept;
  ~Replay();

  const Recording& recording() const;

  /// Goes to `target`; going back replays from the start, or from one of `keyframes`. The other methods need
  /// a `seek` first.
  void seek(State target);
  State state() const;

  /// Goes on with a later opening of the same trace, which may have grown.
  void extend(Recording longer);

  /// The current state. Linear in its size.
  Snapshot snapshot();
  /// The same in half the memory, since the replay gives up its own copy. It then needs a `seek` again.
  Snapshot take_snapshot();
  /// At `before:N`, and much quicker: leaves out, as fillers, the young objects that are new since the last
  /// collection and that no root and no other object leads to, directly or not.
  Snapshot snapshot_without_new_garbage();

  /// The object with this id, if it exists in the current state. Linear in the objects that have moved.
  std::optional<ObjectRecord> find(ObjectId id);
  const Origins& origins() const;

  /// At `before:N`: visits the objects allocated since the previous collection, a batch at a time. Calls come
  /// from several threads at once, in no order; with `in_order`, one at a time in ascending order of id.
  void visit_allocations(const std::function<void(std::span<const ObjectRecord>)>& visit,
                         bool in_order = false);
  /// At `before:N`: the allocations that were sampled since the previous collection, in ascending order of
  /// id.
  const std::vector<SampleRecord>& samples() const;

  /// At `after:N`: the objects that collection N moved, in ascending order of their new address.
  std::vector<MoveRecord> moves() const;
  /// At `after:N`.
  const CollectionTotals& totals() const;

  /// For the observers of rebuild/lifetime; these two may change in any release. The first goes to the first
  /// state, and makes every step from there keep what it overwrote.
  void start_keeping_changes();
  const Rebuilder& rebuilder() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace heapreel
