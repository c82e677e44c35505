#include "analysis/stats/life_tracker.h"

#include <mutex>

#include "analysis/stats/succession.h"
#include "rebuild/replay/moves.h"
#include "tracing/format/errors.h"

namespace heapreel {

void LifeTracker::LifeBlock::set(Place object, Milestones milestones) {
  const auto store = [&](Column<GcIndex>& column, GcIndex value) {
    if (column.empty() && value != never) column.assign(object.block->size(), never);
    if (!column.empty()) column[object.entry] = value;
  };
  store(promoted, milestones.promoted);
  store(unreachable, milestones.unreachable);
}

void LifeTracker::LifeBlock::take_over(Place is, LifeBlock& from, Entry was) {
  from.survived[was] = 1;
  set(is, from.milestones(was));
}

void LifeTracker::observe(Replay& replay) {
  if (replay.recording().run().light) {
    throw InputError(replay.recording().path().string() +
                     " is a light trace, as with --light, so it lacks the lives of most objects");
  }
  rebuilder_ = &replay.rebuilder();
  reach_.observe(*rebuilder_);
  allocated_.reset();
  const auto [collection, side] = replay.state();
  const bool continues = continues_earlier(replay.recording(), collection);
  if (side == Side::before) {
    new_samples_ = replay.samples();
    if (!continues) {
      finish();
    } else if (reach_.view().header().keyframe_before) {
      cross_keyframe(*rebuilder_);
    }
    return;
  }
  blocks_.follow(reach_.view());
  carry_moved();
  end_reclaimed();
  update_milestones();
  note_samples(continues);
  last_collection_ = collection;
}

const Population& LifeTracker::allocated() {
  if (!allocated_) allocated_ = count_allocated(*rebuilder_);
  return *allocated_;
}

/// A keyframe describes the same objects, at the same addresses, in new blocks.
void LifeTracker::cross_keyframe(const Rebuilder& rebuilder) {
  const BlockList& replaced = rebuilder.changes().replaced;
  BlockData<LifeBlock> earlier = std::move(blocks_);
  blocks_.reset(rebuilder.heap());
  for (std::size_t index = 0; index < replaced.size(); ++index)
    earlier[index].survived.resize(replaced[index].size());
  for_each_in_parallel(blocks_.size(), [&](std::size_t index) {
    Block& block = rebuilder.heap()[index];
    if (!block.header.restated) return;
    blocks_[index] = {&block, block.space};
    for (Place is{&block, 0}; is.entry < block.size(); ++is.entry) {
      if (!block.is_object(is.entry)) continue;
      blocks_[index].take_over(is, earlier[replaced.index_from(is.position())],
                               replaced.object_at(is.position()).entry);
    }
  });
  for (std::size_t index = 0; index < replaced.size(); ++index) {
    for (Entry entry = 0; entry < replaced[index].size(); ++entry) {
      if (replaced[index].is_object(entry) && earlier[index].survived[entry] == 0)
        left_out_.push_back(life_of(earlier[index], replaced[index], entry, reach_.view().collection()));
    }
  }
}

void LifeTracker::carry_moved() {
  const CollectionView& view = reach_.view();
  std::vector<LifeBlock>& dropped = blocks_.dropped();
  for (LifeBlock& lives : dropped) lives.survived.resize(lives.block == nullptr ? 0 : lives.block->size());
  const std::span<Block* const> added = view.rebuilder().added();
  for_each_in_parallel(added.size(), [&](std::size_t index) {
    LifeBlock& to = blocks_[view.heap().index_from(added[index]->first)];
    for_each_move(*added[index], view.dropped(), [&](Position source, Place was, Place is) {
      LifeBlock& from = dropped[view.dropped().index_from(source)];
      if (from.block != nullptr) to.take_over(is, from, was.entry);
    });
  });
}

void LifeTracker::end_reclaimed() {
  const CollectionView& view = reach_.view();
  for (const Life& life : std::exchange(left_out_, {})) end(life);
  // Each with the block as it was before the collection.
  std::vector<std::pair<const Block*, LifeBlock*>> losers;
  for (LifeBlock& lives : blocks_.dropped()) {
    if (lives.block != nullptr) losers.emplace_back(lives.block, &lives);
  }
  for (const auto& was : view.rebuilder().changes().before_deaths) {
    LifeBlock& lives = blocks_[view.heap().index_from(was->first)];
    if (lives.block == nullptr) continue;
    for (Entry entry = 0; entry < was->size(); ++entry)
      lives.survived.push_back(lives.block->is_object(entry) ? 1 : 0);
    losers.emplace_back(was.get(), &lives);
  }
  std::ranges::sort(losers, {}, [](const auto& loser) { return loser.first->first; });
  for (const auto& [block, lives] : losers) {
    const std::vector<std::uint8_t> survived = std::exchange(lives->survived, {});
    for (Entry entry = 0; entry < block->size(); ++entry) {
      if (survived[entry] == 0 && block->is_object(entry))
        end(life_of(*lives, *block, entry, view.collection()));
    }
  }
  blocks_.dropped().clear();
}

void LifeTracker::update_milestones() {
  const CollectionView& view = reach_.view();
  const auto update = [&](LifeBlock& lives, Place object, Hold hold, bool was_promoted) {
    Milestones milestones = lives.milestones(object.entry);
    // A weak reference or a finalizer can bring an object back.
    milestones.unreachable = is_live(hold) ? never : std::min(milestones.unreachable, view.collection());
    if (was_promoted) milestones.promoted = view.collection();
    lives.set(object, milestones);
    if (!is_live(hold)) lives.dead += {1, object.block->bytes(object.entry)};
  };
  for (const auto& [object, previous] : reach_.changes()) {
    LifeBlock& lives = blocks_[view.heap().index_from(object.block->first)];
    if (!is_live(previous)) lives.dead -= {1, object.block->bytes(object.entry)};
    update(lives, object, reach_.hold(object), false);
  }
  std::vector<std::size_t> renewed;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = view.heap()[index];
    if (reach_.is_renewed(block) || blocks_[index].space != block.space) renewed.push_back(index);
    blocks_[index].block = &block;
    blocks_[index].space = block.space;
  }
  for_each_in_parallel(renewed.size(), [&](std::size_t index) {
    LifeBlock& lives = blocks_[renewed[index]];
    const std::span<const Hold> holds = reach_.holds(*lives.block);
    lives.dead = {};
    view.for_each_survivor(view.heap()[renewed[index]], [&](const Survivor& survivor) {
      update(lives, survivor.object, holds[survivor.object.entry], survivor.was_promoted());
    });
  });
}

void LifeTracker::note_samples(bool continues) {
  const CollectionView& view = reach_.view();
  tsl::robin_map<ObjectId, Sample, IdHash> unseen;
  for (const SampleRecord& record : new_samples_) {
    // A collection can come between an allocation and its report.
    const bool is_late = continues && rebuilder_->origins().of(record.id).collection != view.collection();
    (is_late ? samples_ : unseen)
        .try_emplace(record.id, Sample{no_object, record.site, record.thread, record.weight});
  }
  if (unseen.empty()) return;
  std::vector<const Block*> blocks;
  for (const auto& block : view.heap()) {
    if (view.is_new(*block)) blocks.push_back(block.get());
  }
  const ObjectId lowest = new_samples_.front().id;
  std::mutex mutex;
  for_each_in_parallel(blocks.size(), [&](std::size_t index) {
    const Block& block = *blocks[index];
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (!block.is_object(entry) || block.id(entry) < lowest) continue;
      const auto found = unseen.find(block.id(entry));
      if (found == unseen.end()) continue;
      const std::lock_guard lock(mutex);
      samples_.insert(*found);
    }
  });
}

Life LifeTracker::life_of(const LifeBlock& lives, const Block& block, Entry entry, GcIndex reclaimed) const {
  const EventSource& source = rebuilder_->source();
  const ObjectId id = block.id(entry);
  return {lives.milestones(entry),
          {id, source.scale().address(block.position(entry)), block.type(entry),
           block.length(entry, source.classes()), block.bytes(entry), lives.space},
          rebuilder_->origins().of(id),
          nullptr,
          last_collection_,
          reclaimed};
}

void LifeTracker::end(Life life) {
  life.sample = sample(life.object.id);
  for (const auto& listener : listeners_) listener(life);
  if (life.sample != nullptr) samples_.erase(life.object.id);
}

void LifeTracker::finish() {
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = *blocks_[index].block;
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (block.is_object(entry)) end(life_of(blocks_[index], block, entry, never));
    }
  }
  blocks_.reset();
  samples_.clear();
}

}  // namespace heapreel
