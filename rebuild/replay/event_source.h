// Turns a trace's chunks into blocks, and into changes to them. Errors are InputErrors with file and offset.
#pragma once

#include <span>
#include <vector>

#include "rebuild/replay/block_list.h"
#include "rebuild/replay/recording.h"
#include "rebuild/replay/step_changes.h"
#include "tracing/format/event_columns.h"
#include "tracing/read/trace_reader.h"

namespace heapreel {

class EventSource {
 public:
  explicit EventSource(Recording recording);

  const Recording& recording() const { return recording_; }
  const ClassTable& classes() const { return classes_; }
  const PositionScale& scale() const { return scale_; }
  const StoredCollection& stored(GcIndex collection) const { return reader().collections()[raw(collection)]; }

  Checkpoint checkpoint(State state) const;
  RootSet roots(State state) const;
  std::vector<SampleEvent> samples(GcIndex collection) const;

  /// Without the slots. Returns how many of them are left to completions.
  std::uint64_t decode_shapes(Block& block) const;
  /// Decodes the blocks that are not decoded yet; on an error, none of them. They all come from one
  /// checkpoint, and lie in `list`.
  void decode(std::span<Block* const> blocks, const BlockList& list) const;
  /// Sets `block.sources`.
  void read_sources(Block& block) const;
  /// This and the next also fill in their part of `changes`, unless that is null.
  void apply_patches(State state, const BlockList& heap, StepChanges* changes = nullptr) const;
  /// Returns the ranges of the blocks in which objects died.
  std::vector<Range> apply_deaths(State state, const BlockList& heap, StepChanges* changes = nullptr) const;

 private:
  const TraceReader& reader() const { return recording_.reader(); }
  /// `state` itself, or the previous one if it was not recorded.
  State stand_in(State state) const;
  void decode_new(std::span<Block* const> blocks, const BlockList& list) const;
  void apply_completions(State state, std::span<Block* const> blocks, const BlockList& list) const;

  Recording recording_;
  ClassTable classes_;
  PositionScale scale_;
};

}  // namespace heapreel
