#include "rebuild/replay/rebuilder.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "rebuild/replay/fillers.h"
#include "rebuild/replay/matcher.h"
#include "rebuild/replay/moves.h"

namespace heapreel {
namespace {

constexpr std::uint64_t max_id = std::uint64_t{1} << 53;

std::vector<Block*> blocks_of(const BlockList& list) {
  std::vector<Block*> blocks;
  for (const auto& block : list) blocks.push_back(block.get());
  return blocks;
}

/// The runtime samples each byte with the same chance, so a large object is more likely to be seen.
double sample_weight(std::uint64_t bytes, std::uint64_t interval) {
  return interval == 0 ? 1 : -1 / std::expm1(-static_cast<double>(bytes) / static_cast<double>(interval));
}

struct MoveTotals {
  Amount moved;
  Amount promoted;
  Amount unidentified;
};

}  // namespace

SpaceKind space_kind_at(std::span<const Space> spaces, Address address) {
  const auto space = std::ranges::upper_bound(spaces, address, {}, &Space::top);
  return space != spaces.end() && space->bottom <= address ? space->kind : SpaceKind::unknown;
}

State Rebuilder::nearest_keyframe(const EventSource& source, State target) {
  for (std::size_t ordinal = target.ordinal(); ordinal > 0; --ordinal) {
    const State state = State::at_ordinal(ordinal);
    const CollectionHeader& header = source.stored(state.collection).header;
    if (state.side == Side::after ? header.keyframe_after : !header.gap.empty()) return state;
    if (state.side == Side::after || !header.keyframe_before) continue;
    // A segment's keyframe does not say which objects earlier collections showed to be dead space.
    const CollectionInfo& previous = source.stored(State::at_ordinal(ordinal - 1).collection).header.info;
    if (!source.classes().has_ambiguous_fillers() && !previous.evacuation_failed) return state;
  }
  return {};
}

void Rebuilder::step() {
  const StoredCollection& stored = source_.stored(next_.collection);
  earlier_ = {};
  if (changes_) *changes_ = {};
  for (Block* block : added_) block->sources = {};
  earlier_spaces_ = std::exchange(checkpoint_, source_.checkpoint(next_)).spaces;
  TraceReader::blaming(stored.place, [&] {
    if (next_.side == Side::before) return enter_before(stored.header);
    stored.header.info.lacks_before ? enter_after_skipping() : enter_after(stored.header);
  });
  state_ = next_;
  next_ = State::at_ordinal(next_.ordinal() + 1);
}

void Rebuilder::decode_all() const { source_.decode(added_, heap_); }

// A region can change its kind with its objects in place.
void Rebuilder::update_spaces() {
  auto earlier = earlier_spaces_.begin();
  for (const Space& space : checkpoint_.spaces) {
    while (earlier != earlier_spaces_.end() && earlier->bottom < space.bottom) ++earlier;
    if (earlier != earlier_spaces_.end() && earlier->bottom == space.bottom && earlier->kind == space.kind &&
        earlier->end == space.end)
      continue;
    for (std::size_t index = heap_.index_from(source_.scale().position(space.bottom));
         index < heap_.size() && heap_[index].header.range.begin < space.top; ++index) {
      if (heap_[index].header.range.begin >= space.bottom) heap_[index].space = space.kind;
    }
  }
}

Amount Rebuilder::added_objects() const {
  Amount total;
  for (const Block* block : added_) total += block->objects();
  return total;
}

void Rebuilder::add_runs() {
  added_.clear();
  update_spaces();
  BlockList::Blocks blocks;
  for (const RunHeader& run : checkpoint_.runs) {
    blocks.push_back(std::make_unique<Block>(run, next_, source_.scale().position(run.range.begin),
                                             space_kind_at(checkpoint_.spaces, run.range.begin)));
    added_.push_back(blocks.back().get());
  }
  heap_.insert(std::move(blocks));
  reserve_ids();
}

// In a folder of segments every run has its own range of ids, whether or not its objects need new ones. So an
// id stands for one address at one checkpoint, however many earlier segments have been dropped.
void Rebuilder::reserve_ids() {
  const std::uint64_t first_id = raw(source_.stored(next_.collection).header.first_id);
  if (first_id == 0) return;
  if (next_.side == Side::before) {
    require_format(next_id_ <= first_id && first_id < max_id, "the ids do not ascend");
    next_id_ = first_id;
  }
  for (Block* block : added_) take_ids(*block);
}

// A block takes one id for each of its words, so that a new object's id follows from its address alone.
void Rebuilder::take_ids(Block& block) {
  block.first_id = ObjectId{next_id_};
  next_id_ += block.end() - block.first;
  require_format(next_id_ < max_id, "the run allocated more than 64 PiB");
}

void Rebuilder::give_ids(Block& block, Arrival arrival) {
  if (block.first_id == ObjectId::none) take_ids(block);
  origins_.begin(block.first_id, {next_.collection, arrival});
}

void Rebuilder::enter_before(const CollectionHeader& header) {
  BlockList previous(header.keyframe_before ? heap_.take() : BlockList::Blocks());
  vacated_ = header.keyframe_before ? RangeSet({source_.recording().run().reserved}) : RangeSet();
  add_runs();
  const Amount kept = header.keyframe_before ? Amount{} : totals_.after;
  const bool continues = state_.has_value() && header.gap.empty();
  totals_ = {};
  for (Block* block : added_) {
    if (!block->header.restated) {
      give_ids(*block, Arrival::allocated);
      totals_.allocated += block->objects();
    } else if (!continues) {
      give_ids(*block, header.gap.empty() ? Arrival::preexisting : Arrival::unidentified);
    }
  }
  if (continues) carry_ids_by_address(previous);
  if (continues && changes_ && header.keyframe_before) note_restated_overwrites(previous);
  if (changes_) changes_->replaced = std::move(previous);
  source_.apply_patches(next_, heap_, changes_.get());
  new_samples_.clear();
  if (identity_ && !header.info.lacks_before) read_samples();
  totals_.before = kept + added_objects();
  totals_.filler_bytes_before = filler_bytes(totals_.before);
}

void Rebuilder::carry_ids_by_address(const BlockList& previous) {
  std::vector<Block*> restated;
  std::ranges::copy_if(added_, std::back_inserter(restated),
                       [](const Block* block) { return block->header.restated; });
  source_.decode(restated, heap_);
  for_each_in_parallel(restated.size(), [&](std::size_t index) {
    Block& block = *restated[index];
    Column<ObjectId> ids(block.size(), ObjectId::none);
    for (Place place{&block, 0}; place.entry < block.size(); ++place.entry) {
      if (!block.is_object(place.entry)) continue;
      require_format(previous.block_at(place.position()) != nullptr, "a keyframe restates an unknown object");
      if (const Place earlier = previous.object_at(place.position())) {
        require_format(earlier.has_shape_of(place), "a keyframe changes an object's class or size");
        ids[place.entry] = earlier.block->id(earlier.entry);
      } else {
        block.kill(place.entry);
      }
    }
    block.ids = std::move(ids);
    block.recount();
  });
}

// A keyframe has no patches, so its slots are compared with what they were.
void Rebuilder::note_restated_overwrites(const BlockList& previous) {
  for (Block* block : added_) {
    if (!block->header.restated) continue;
    for (Place now{block, 0}; now.entry < block->size(); ++now.entry) {
      if (!block->is_object(now.entry) || block->slot_count(now.entry) == 0) continue;
      const Place earlier = previous.object_at(now.position());
      for (std::uint32_t slot = 0; slot < block->slot_count(now.entry); ++slot) {
        const Position was = earlier.block->slots[earlier.block->first_slot(earlier.entry) + slot];
        const Position is = block->slots[block->first_slot(now.entry) + slot];
        if (was != is) changes_->overwrites.push_back({now, slot, was, is});
      }
    }
  }
}

void Rebuilder::read_samples() {
  const RunInfo& run = source_.recording().run();
  const std::shared_ptr<const Catalog> catalog = source_.recording().catalog();
  for (const SampleEvent& event : source_.samples(next_.collection)) {
    const ObjectId id = heap_.id_at(source_.scale().position(event.object));
    if (id == ObjectId::none) continue;
    const std::uint64_t bytes = (*catalog)[event.type].object_bytes(event.length, run.alignment);
    new_samples_.push_back({id, event.type, event.length, bytes, event.site, event.thread,
                            sample_weight(bytes, run.sample_interval_bytes)});
  }
  std::ranges::stable_sort(new_samples_, {}, &SampleRecord::id);
  samples_.add(new_samples_);
}

void Rebuilder::enter_after(const CollectionHeader& header) {
  const RangeSet dropped(checkpoint_.dropped);
  std::vector<Block*> lasting;
  std::ranges::copy_if(added_, std::back_inserter(lasting),
                       [&](const Block* block) { return !dropped.contains(block->header.range.begin); });
  source_.decode(lasting, heap_);
  BlockList::Blocks gone = heap_.remove(dropped, source_.scale());
  require_format(heap_.size() == 0 || !header.keyframe_after, "a keyframe keeps earlier runs");
  earlier_ = BlockList(std::move(gone));
  const Amount kept = totals_.before - earlier_.objects();
  add_runs();
  decode_all();

  const bool moves_complete = read_sources();
  const RangeSet unmoved(checkpoint_.unmoved);
  // A failed evacuation is matched even without identity, to find the originals that it left behind.
  const bool matches = !moves_complete && (identity_ || !header.keyframe_after);
  if (matches) prepare_matching();
  const RangeSet thinned(source_.apply_deaths(next_, heap_, changes_.get()));
  vacated_ = dropped | thinned;
  source_.apply_patches(next_, heap_, changes_.get());

  const ClassTable& classes = source_.classes();
  const RootSet roots = moves_complete ? RootSet() : source_.roots(next_);
  if (classes.has_ambiguous_fillers() && moves_complete) {
    for_each_in_parallel(added_.size(), [&](std::size_t index) { kill_sourceless(*added_[index]); });
  } else if (classes.has_ambiguous_fillers() && !matches) {
    kill_unreferenced(added_, heap_, roots, classes, source_.scale());
  }
  if (matches) {
    match({{earlier_, source_.roots(before(next_.collection))},
           {heap_, roots},
           earlier_spaces_,
           unmoved,
           header.keyframe_after,
           header.info.scavenged,
           classes,
           source_.scale()});
  }
  BlockList::Blocks earlier = earlier_.take();
  std::erase_if(earlier, [&](const auto& block) { return !dropped.contains(block->header.range.begin); });
  if (!changes_) {
    for (const auto& block : earlier) block->slots = {};
  }
  earlier_ = BlockList(std::move(earlier));

  if (identity_) {
    carry_ids_by_source(Arrival::unidentified);
    samples_.prune(heap_);
  } else {
    for (Block* block : added_) give_ids(*block, Arrival::unidentified);
  }
  totals_.after = thinned.empty() ? kept + added_objects() : heap_.objects();
  totals_.died = totals_.before + totals_.unidentified - totals_.after;
  totals_.filler_bytes_after = filler_bytes(totals_.after);
}

// The sources lead through any number of skipped collections, back to the previous state. An object without
// one was born since, unless the recorder lost track of some object. Nothing is matched, because the program
// has changed the graph meanwhile.
void Rebuilder::enter_after_skipping() {
  const RangeSet dropped(checkpoint_.dropped);
  earlier_ = BlockList(heap_.remove(dropped, source_.scale()));
  add_runs();
  decode_all();
  read_sources();
  vacated_ = dropped | RangeSet(source_.apply_deaths(next_, heap_, changes_.get()));
  source_.apply_patches(next_, heap_, changes_.get());
  if (source_.classes().has_ambiguous_fillers())
    kill_unreferenced(added_, heap_, source_.roots(next_), source_.classes(), source_.scale());

  if (identity_) {
    carry_ids_by_source(checkpoint_.moves_complete ? Arrival::allocated : Arrival::unidentified);
    if (checkpoint_.moves_complete) totals_.allocated = std::exchange(totals_.unidentified, {});
    read_samples();
    samples_.prune(heap_);
  } else {
    for (Block* block : added_) give_ids(*block, Arrival::unidentified);
  }
  totals_.before += totals_.allocated;
  totals_.after = heap_.objects();
  totals_.died = totals_.before + totals_.unidentified - totals_.after;
  totals_.filler_bytes_after = filler_bytes(totals_.after);
}

/// True if they account for every move.
bool Rebuilder::read_sources() {
  std::atomic<bool> complete = checkpoint_.moves_complete;
  const bool repeats_fillers =
      source_.recording().run().concurrent && source_.classes().has_ambiguous_fillers();
  for_each_in_parallel(added_.size(), [&](std::size_t index) {
    source_.read_sources(*added_[index]);
    if (repeats_fillers) forget_filler_sources(*added_[index], earlier_, source_.classes());
    if (complete && lacks_sources(*added_[index], source_.classes())) complete = false;
  });
  return complete;
}

// The matcher reads the kept blocks' slots as they were, too.
void Rebuilder::prepare_matching() {
  source_.decode(blocks_of(earlier_), earlier_);
  BlockList::Blocks all = earlier_.take();
  for (const auto& block : heap_) {
    if (block->origin != next_) all.push_back(std::make_unique<Block>(*block));
  }
  earlier_ = BlockList(std::move(all));
}

void Rebuilder::carry_ids_by_source(Arrival sourceless) {
  std::vector<MoveTotals> totals(added_.size());
  for_each_in_parallel(added_.size(), [&](std::size_t index) {
    Block& block = *added_[index];
    MoveTotals sum;
    block.ids.assign(block.size(), ObjectId::none);
    sum.unidentified = block.objects();
    for_each_move(block, earlier_, [&](Position source, Place was, Place is) {
      const Amount object{1, block.bytes(is.entry)};
      sum.unidentified -= object;
      block.ids[is.entry] = was ? was.block->id(was.entry) : earlier_.id_at(source);
      require_format(block.ids[is.entry] != ObjectId::none, "a move starts where no object was");
      if (source != is.position()) sum.moved += object;
      if (!is_young(block.space) && is_young(was.block->space)) sum.promoted += object;
    });
    totals[index] = sum;
  });
  for (std::size_t index = 0; index < added_.size(); ++index) {
    totals_.moved += totals[index].moved;
    totals_.promoted += totals[index].promoted;
    totals_.unidentified += totals[index].unidentified;
    if (totals[index].unidentified.objects == 0) continue;
    Block& block = *added_[index];
    give_ids(block, sourceless);
    for (Entry entry = 0; entry < block.size(); ++entry) {
      if (block.is_object(entry) && block.sources[entry] == null_position) {
        block.ids[entry] = ObjectId{raw(block.first_id) + (block.position(entry) - block.first)};
      }
    }
  }
}

std::uint64_t Rebuilder::filler_bytes(Amount objects) const {
  std::uint64_t used = 0;
  for (const Space& space : checkpoint_.spaces) used += space.used().bytes();
  require_format(objects.bytes <= used, "the objects do not fit in their spaces");
  return used - objects.bytes;
}

}  // namespace heapreel
