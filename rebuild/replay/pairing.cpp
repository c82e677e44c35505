#include "rebuild/replay/pairing.h"

#include "rebuild/replay/pair_search.h"

namespace heapreel {

Pairing::Pairing(const BlockList& earlier, const BlockList& now, const ClassTable& classes)
    : earlier_(earlier),
      now_(now),
      classes_(classes),
      taken_(earlier.entries()),
      committed_(0),
      fresh_(now.entries()),
      has_given_moves_(now.size()) {}

bool Pairing::claim(Place earlier, Place later) {
  if (!taken_.insert(earlier.number())) return false;
  if (!fresh_.insert(later.number())) {
    taken_.erase(earlier.number());
    return false;
  }
  later.block->sources.store(later.entry, earlier.position());
  return true;
}

void Pairing::release(Place earlier, Place later) {
  taken_.erase(earlier.number());
  fresh_.erase(later.number());
  later.block->sources.store(later.entry, null_position);
}

void Pairing::commit() {
  committed_ = taken_;
  fresh_ = SharedBits(now_.entries());
}

void Pairing::undo(std::span<const ObjectPair> made) {
  for (const ObjectPair pair : made) release(earlier_.object_at(pair.earlier), now_.object_at(pair.later));
}

void Pairing::undo_if(const std::function<bool(ObjectPair)>& is_undone) {
  for_each_in_parallel(now_.size(), [&](std::size_t index) {
    for (Place later{&now_[index], 0}; later.entry < later.block->size(); ++later.entry) {
      if (fresh_.contains(later.number()) && is_undone({source_of(later), later.position()}))
        release(earlier_.object_at(source_of(later)), later);
    }
  });
}

void Pairing::undo_uncommitted() {
  undo_if([](ObjectPair /*pair*/) { return true; });
}

void Pairing::take_given_moves() {
  for_each_in_parallel(now_.size(), [&](std::size_t index) {
    bool has_any = false;
    for (Place later{&now_[index], 0}; later.entry < later.block->size(); ++later.entry) {
      if (!is_paired(later) || !later.block->is_object(later.entry)) continue;
      const Place earlier = earlier_.object_at(source_of(later));
      require_format(earlier && earlier.has_shape_of(later), "a move changes an object's class or size");
      taken_.insert(earlier.number());
      has_any = true;
    }
    has_given_moves_[index] = has_any ? 1 : 0;
  });
  commit();
}

std::vector<Place> Pairing::follow_proofs(std::span<const ObjectPair> proofs, bool in_parallel) {
  tbb::task_group tasks;
  Search search{.tasks = in_parallel ? &tasks : nullptr};
  const auto follow_given_moves = [&](std::size_t index) {
    Walker walker(*this, search);
    for (Place later{&now_[index], 0}; later.entry < later.block->size(); ++later.entry) {
      if (later.block->is_object(later.entry) && is_committed(later))
        walker.follow(earlier_.object_at(source_of(later)), later);
      if (later.entry % BlockList::batch == 0) walker.finish();
    }
    walker.finish();
  };
  tasks.run_and_wait([&] {
    for (std::size_t index = 0; index < now_.size(); ++index) {
      if (has_given_moves_[index] == 0) continue;
      in_parallel ? tasks.run([&, index] { follow_given_moves(index); }) : follow_given_moves(index);
    }
    Walker walker(*this, search);
    for (const ObjectPair proof : proofs) walker.propose(proof);
    walker.finish();
  });

  // A move that the trace gives is a fact, and nothing competes with it.
  std::vector<Place> contested;
  for (const ObjectPair refused : search.unmet) {
    const Place earlier = earlier_.object_at(refused.earlier);
    const Place later = now_.object_at(refused.later);
    if (source_of(later) == refused.earlier || is_committed(later) || !earlier ||
        committed_.contains(earlier.number()) || !earlier.has_shape_of(later))
      continue;
    contested.push_back(earlier);
    if (is_paired(later)) contested.push_back(earlier_.object_at(source_of(later)));
  }
  return contested;
}

// Whether any proofs compete does not depend on the order in which they are followed, but which ones do does.
// So in that rare case one thread finds the contested objects, and a last search goes round them.
void Pairing::prove(std::span<const ObjectPair> proofs) {
  take_given_moves();
  if (!follow_proofs(proofs, true).empty()) {
    undo_uncommitted();
    const std::vector<Place> contested = follow_proofs(proofs, false);
    undo_uncommitted();
    for (const Place earlier : contested) taken_.insert(earlier.number());
    follow_proofs(proofs, true);
    for (const Place earlier : contested) taken_.erase(earlier.number());
  }
  commit();
}

void Pairing::pair(ObjectPair certain) {
  Search search;
  Walker walker(*this, search);
  walker.propose(certain);
  walker.finish();
}

std::optional<std::vector<ObjectPair>> Pairing::try_pair(ObjectPair claim, std::size_t enough) {
  std::vector<ObjectPair> made;
  Search search{.stops_at_contradiction = true, .made = &made, .enough = enough};
  Walker walker(*this, search);
  walker.propose(claim);
  walker.finish();
  if (!search.contradicted) return made;
  undo(made);
  return std::nullopt;
}

bool Pairing::try_all(std::span<const ObjectPair> claims) {
  tbb::task_group tasks;
  Search search{.tasks = &tasks, .stops_at_contradiction = true};
  tasks.run_and_wait([&] {
    Walker walker(*this, search);
    for (const ObjectPair claim : claims) walker.propose(claim);
    walker.finish();
  });
  const bool agrees = !search.contradicted && std::ranges::all_of(search.unmet, [&](ObjectPair claim) {
    return source_of(now_.object_at(claim.later)) == claim.earlier;
  });
  if (!agrees) undo_uncommitted();
  return agrees;
}

}  // namespace heapreel
