#include "rebuild/replay/replay.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "rebuild/replay/new_garbage.h"
#include "rebuild/replay/snapshot_builder.h"

namespace heapreel {

class Replay::Engine {
 public:
  Engine(Recording recording, ReplayOptions replay_options)
      : source(std::move(recording)), options(std::move(replay_options)) {}

  EventSource source;
  ReplayOptions options;
  std::optional<Rebuilder> rebuilder;

  Rebuilder& current() {
    if (!rebuilder) throw std::logic_error("a replay needs a seek first");
    return *rebuilder;
  }

  Rebuilder& at(Side side) {
    if (current().state().value().side != side || !options.identity) {
      throw std::logic_error("that question needs identity, and the other side of a collection");
    }
    return current();
  }

  /// The ends of the full collections that a replay from `next` to `target` goes on from, latest first.
  std::vector<State> keyframes_between(State next, State target) const {
    std::vector<State> found;
    for (std::uint32_t index = raw(target.collection); index-- > raw(next.collection);) {
      if (source.stored(GcIndex{index}).header.keyframe_after) found.push_back(after(GcIndex{index}));
    }
    return found;
  }

  /// Goes to the first of `keyframes` whose ids were kept, if there is one.
  void resume(const std::vector<State>& keyframes) {
    for (const State keyframe : keyframes) {
      const std::optional<KeyframeIds> saved = options.keyframes->load(source.recording(), keyframe);
      if (!saved) continue;
      rebuilder.emplace(source, false, keyframe).step();
      if (current().restore_ids(*saved)) return;
      rebuilder.reset();
    }
  }

  void seek(State target) {
    const State start = options.identity ? State{} : Rebuilder::nearest_keyframe(source, target);
    if (rebuilder && (rebuilder->state() < start || rebuilder->state() > target)) rebuilder.reset();
    const auto next = [&] { return rebuilder ? current().state().value().ordinal() + 1 : start.ordinal(); };
    std::vector<State> keyframes;
    // A caller that steps from collection to collection needs each of them anyway.
    const bool is_long = target.ordinal() + 1 > next() + 2;
    if (options.keyframes && options.identity && is_long && !(rebuilder && rebuilder->keeps_changes())) {
      keyframes = keyframes_between(State::at_ordinal(next()), target);
      resume(keyframes);
    }
    const std::size_t steps = target.ordinal() + 1 - next();
    if (!rebuilder) rebuilder.emplace(source, options.identity, start);
    for (std::size_t done = 1; done <= steps; ++done) {
      current().step();
      if (!keyframes.empty() && current().state() == keyframes.front() &&
          options.keyframes->wants(source.recording(), current().totals().after.objects))
        options.keyframes->store(source.recording(), keyframes.front(), current().save_ids());
      if (options.progress) options.progress(done, steps);
    }
  }

  ObjectRecord record(const Block& block, Entry entry) const {
    return {block.id(entry),    source.scale().address(block.position(entry)),
            block.type(entry),  block.length(entry, source.classes()),
            block.bytes(entry), block.space};
  }

  /// Leaves a block that is not decoded as it is.
  std::vector<ObjectRecord> records(const Block& block) const {
    if (!block.is_decoded()) {
      Block shapes = block;
      source.decode_shapes(shapes);
      return records(shapes);
    }
    std::vector<ObjectRecord> objects;
    objects.reserve(block.size());
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (block.is_object(entry)) objects.push_back(record(block, entry));
    }
    return objects;
  }
};

Replay::Replay(Recording recording, ReplayOptions options)
    : engine_(std::make_unique<Engine>(std::move(recording), std::move(options))) {}
Replay::Replay(Replay&&) noexcept = default;
Replay& Replay::operator=(Replay&&) noexcept = default;
Replay::~Replay() = default;

const Recording& Replay::recording() const { return engine_->source.recording(); }
State Replay::state() const { return engine_->current().state().value(); }
const Origins& Replay::origins() const { return engine_->current().origins(); }
const std::vector<SampleRecord>& Replay::samples() const { return engine_->at(Side::before).new_samples(); }
const CollectionTotals& Replay::totals() const { return engine_->at(Side::after).totals(); }

Snapshot Replay::snapshot() {
  engine_->current().decode_all();
  return build_snapshot(engine_->current(), false);
}

Snapshot Replay::snapshot_without_new_garbage() {
  const WithoutNewGarbage hidden(engine_->at(Side::before));
  return build_snapshot(engine_->current(), false);
}

Snapshot Replay::take_snapshot() {
  Rebuilder spent = std::move(engine_->current());
  engine_->rebuilder.reset();
  spent.decode_all();
  return build_snapshot(spent, true);
}

void Replay::extend(Recording longer) {
  const Recording& shorter = recording();
  if (longer.run().start_unix_ns != shorter.run().start_unix_ns ||
      longer.dropped_collections() != shorter.dropped_collections() ||
      longer.collections().size() < shorter.collections().size()) {
    engine_->rebuilder.reset();
  }
  engine_->source = EventSource(std::move(longer));
}

void Replay::seek(State target) {
  if (raw(target.collection) >= recording().collections().size()) {
    throw UsageError(fmt::format("{} has no state {}", recording().path().string(), to_string(target)));
  }
  try {
    engine_->seek(target);
  } catch (...) {
    engine_->rebuilder.reset();
    throw;
  }
}

void Replay::start_keeping_changes() {
  std::optional<Rebuilder>& rebuilder = engine_->rebuilder;
  try {
    rebuilder.emplace(engine_->source, engine_->options.identity).keep_changes();
    rebuilder->step();
  } catch (...) {
    rebuilder.reset();
    throw;
  }
}

const Rebuilder& Replay::rebuilder() const { return engine_->current(); }

std::optional<ObjectRecord> Replay::find(ObjectId id) {
  if (id == ObjectId::none) return std::nullopt;
  for (const auto& block : engine_->current().heap()) {
    if (!block->ids.empty()) {
      const auto entry = static_cast<Entry>(std::ranges::find(block->ids, id) - block->ids.begin());
      if (entry < block->size() && block->is_object(entry)) return engine_->record(*block, entry);
    } else if (raw(id) - raw(block->first_id) < block->end() - block->first) {
      const std::vector<ObjectRecord> objects = engine_->records(*block);
      const auto found = std::ranges::find(objects, id, &ObjectRecord::id);
      if (found != objects.end()) return *found;
    }
  }
  return std::nullopt;
}

void Replay::visit_allocations(const std::function<void(std::span<const ObjectRecord>)>& visit,
                               bool in_order) {
  std::vector<const Block*> fresh;
  std::ranges::copy_if(engine_->at(Side::before).added(), std::back_inserter(fresh),
                       [](const Block* block) { return !block->header.restated; });
  if (!in_order) {
    return for_each_in_parallel(fresh.size(),
                                [&](std::size_t index) { visit(engine_->records(*fresh[index])); });
  }
  const std::size_t wave = 4 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  for (std::size_t first = 0; first < fresh.size(); first += wave) {
    std::vector<std::vector<ObjectRecord>> batches(std::min(wave, fresh.size() - first));
    for_each_in_parallel(
        batches.size(), [&](std::size_t index) { batches[index] = engine_->records(*fresh[first + index]); });
    for (const std::vector<ObjectRecord>& batch : batches) visit(batch);
  }
}

std::vector<MoveRecord> Replay::moves() const {
  const Rebuilder& rebuilder = engine_->at(Side::after);
  std::vector<MoveRecord> moves;
  moves.reserve(rebuilder.totals().moved.objects);
  for (const Block* block : rebuilder.added()) {
    for (Entry entry = 0; entry < block->size(); ++entry) {
      const Position source = block->sources[entry];
      if (!block->is_object(entry) || source == null_position || source == block->position(entry)) continue;
      moves.push_back({engine_->record(*block, entry), engine_->source.scale().address(source),
                       rebuilder.dropped().block_at(source)->space});
    }
  }
  return moves;
}

}  // namespace heapreel
