// Applies a trace's checkpoints one after another, and keeps each object's identity through them. Replay and
// verify are built on it. After an exception it must be restarted.
#pragma once

#include <optional>
#include <vector>

#include "rebuild/replay/event_source.h"
#include "rebuild/replay/keyframe_ids.h"
#include "rebuild/replay/replay.h"
#include "rebuild/replay/sample_table.h"
#include "tracing/format/range_set.h"

namespace heapreel {

/// The space that holds `address`; `unknown` if none does.
SpaceKind space_kind_at(std::span<const Space> spaces, Address address);

class Rebuilder {
 public:
  /// `source` must outlive the rebuilder. The first step goes to `start`, which is a keyframe.
  Rebuilder(const EventSource& source, bool identity, State start = {})
      : source_(source), identity_(identity), next_(start) {}

  /// The last state up to `target` from which a replay without identity gives the same objects as one from
  /// the start.
  static State nearest_keyframe(const EventSource& source, State target);

  /// Before the first step: makes each step keep its `changes`, and the slots of the blocks that it drops.
  void keep_changes() { changes_ = std::make_unique<StepChanges>(); }
  const StepChanges& changes() const { return *changes_; }

  bool keeps_changes() const { return changes_ != nullptr; }

  /// At the end of a full collection, with identity.
  KeyframeIds save_ids() const;
  /// At the same state, after one step without identity: from the next step on, the rebuilder has identity.
  /// False if the ids are not this state's.
  bool restore_ids(const KeyframeIds& saved);

  void step();
  std::optional<State> state() const { return state_; }
  bool has_identity() const { return identity_; }
  const EventSource& source() const { return source_; }

  /// At `before:N` the new blocks are not decoded until `decode_all`.
  const BlockList& heap() const { return heap_; }
  void decode_all() const;
  const Checkpoint& checkpoint() const { return checkpoint_; }
  /// The blocks that this state's checkpoint described.
  std::span<Block* const> added() const { return added_; }
  /// Wherever the last step took objects away.
  const RangeSet& vacated() const { return vacated_; }

  // At `after:N`.
  /// The blocks that the collection dropped, without their slots. They may not be decoded.
  const BlockList& dropped() const { return earlier_; }
  std::span<const Space> earlier_spaces() const { return earlier_spaces_; }
  const CollectionTotals& totals() const { return totals_; }

  /// Every object so far has a lower id.
  ObjectId next_id() const { return ObjectId{next_id_}; }
  const Origins& origins() const { return origins_; }
  /// At `before:N`, or at `after:N` if the collection lacks its first state.
  const std::vector<SampleRecord>& new_samples() const { return new_samples_; }
  SampleTable& samples() { return samples_; }

 private:
  void enter_before(const CollectionHeader& header);
  void enter_after(const CollectionHeader& header);
  void add_runs();
  void update_spaces();
  Amount added_objects() const;
  void reserve_ids();
  void take_ids(Block& block);
  void give_ids(Block& block, Arrival arrival);
  void carry_ids_by_address(const BlockList& previous);
  void note_restated_overwrites(const BlockList& previous);
  void read_samples();
  void enter_after_skipping();
  bool read_sources();
  void prepare_matching();
  /// An object without a source gets a new id, and arrives as `sourceless`.
  void carry_ids_by_source(Arrival sourceless);
  std::uint64_t filler_bytes(Amount objects) const;

  const EventSource& source_;
  bool identity_;
  State next_;
  std::optional<State> state_;
  BlockList heap_;
  BlockList earlier_;
  Checkpoint checkpoint_;
  std::vector<Space> earlier_spaces_;
  std::vector<Block*> added_;
  RangeSet vacated_;
  CollectionTotals totals_;
  std::uint64_t next_id_ = 1;
  Origins origins_;
  std::vector<SampleRecord> new_samples_;
  SampleTable samples_;
  std::unique_ptr<StepChanges> changes_;
};

}  // namespace heapreel
