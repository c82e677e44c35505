#include "rebuild/replay/pair_search.h"

namespace heapreel {
namespace {

/// A walker with more than this to do gives half of it to another thread.
constexpr std::size_t most_pending = 1024;
constexpr std::uint32_t most_slots_at_once = 4096;

}  // namespace

void Pairing::Walker::contradict() {
  if (search_.stops_at_contradiction) search_.contradicted.store(true, std::memory_order_relaxed);
}

void Pairing::Walker::refuse(ObjectPair claim) {
  if (search_.tasks == nullptr && search_.stops_at_contradiction) return contradict();
  search_.unmet.push_back(claim);
}

void Pairing::Walker::follow(Place earlier, Place later) {
  const std::uint32_t count = later.block->slot_count(later.entry);
  if (count == 0) return;
  const ClassFacts& facts = pairing_.classes_[later.type()];
  Slots slots{earlier.block,
              later.block,
              earlier.block->first_slot(earlier.entry),
              later.block->first_slot(later.entry),
              count,
              facts.is_reference() || facts.shape == Shape::stack_chunk};
  earlier.block->slots.prefetch(slots.earlier_first);
  later.block->slots.prefetch(slots.later_first);
  // `Reference.discovered` is the collector's own list, and says nothing.
  if (facts.discovered_slot < count) {
    const std::uint32_t next = facts.discovered_slot + 1;
    pending_.push_back({slots.earlier, slots.later, slots.earlier_first + next, slots.later_first + next,
                        count - next, slots.may_differ});
    slots.count = facts.discovered_slot;
  }
  pending_.push_back(slots);
}

void Pairing::Walker::check_claims() {
  const std::size_t count = std::exchange(claims_, 0);
  pairing_.now_.objects_at({claimed_later_.data(), count}, later_places_.data());
  for (const Place later : std::span(later_places_.data(), count)) {
    if (!later || later.block->sources.empty()) continue;
    later.block->sources.prefetch(later.entry);
    later.block->prefetch_row(later.entry);
  }
  std::size_t open = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const Place later = later_places_[index];
    if (!later) {
      contradict();
    } else if (const Position source = source_of(later); source == null_position) {
      claimed_earlier_[open] = claimed_earlier_[index];
      later_places_[open++] = later;
    } else if (source != claimed_earlier_[index]) {
      refuse({claimed_earlier_[index], claimed_later_[index]});
    }
  }
  pairing_.earlier_.objects_at({claimed_earlier_.data(), open}, earlier_places_.data());
  for (const Place earlier : std::span(earlier_places_.data(), open)) {
    if (earlier) earlier.block->prefetch_row(earlier.entry);
  }
  for (std::size_t index = 0; index < open; ++index) {
    const Place earlier = earlier_places_[index];
    const Place later = later_places_[index];
    if (!earlier || !earlier.has_shape_of(later)) {
      contradict();
    } else if (pairing_.claim(earlier, later)) {
      if (search_.made != nullptr) search_.made->push_back({claimed_earlier_[index], later.position()});
      follow(earlier, later);
    } else if (source_of(later) != claimed_earlier_[index]) {
      refuse({claimed_earlier_[index], later.position()});
    }
  }
}

void Pairing::Walker::hand_over(std::vector<Slots> work) {
  search_.tasks->run([&pairing = pairing_, &search = search_, work = std::move(work)] {
    Walker walker(pairing, search);
    walker.pending_ = work;
    walker.finish();
  });
}

void Pairing::Walker::propose_slots(Slots slots) {
  while (slots.count > most_slots_at_once) {
    const std::uint32_t half = slots.count / 2;
    const Slots rest{
        slots.earlier,      slots.later,     slots.earlier_first + half, slots.later_first + half,
        slots.count - half, slots.may_differ};
    search_.tasks != nullptr ? hand_over({rest}) : pending_.push_back(rest);
    slots.count = half;
  }
  for (std::uint32_t slot = 0; slot < slots.count; ++slot) {
    const Position earlier = slots.earlier->slots[slots.earlier_first + slot];
    const Position later = slots.later->slots[slots.later_first + slot];
    if (earlier != null_position && later != null_position) {
      propose({earlier, later});
    } else if (earlier != later && !slots.may_differ) {
      contradict();
    }
  }
}

void Pairing::Walker::finish() {
  for (check_claims(); !pending_.empty() && !search_.is_over(); check_claims()) {
    while (!pending_.empty() && !search_.is_over()) {
      if (search_.tasks != nullptr && pending_.size() > most_pending) {
        const auto middle = pending_.begin() + std::ssize(pending_) / 2;
        hand_over({pending_.begin(), middle});
        pending_.erase(pending_.begin(), middle);
      }
      const Slots next = pending_.back();
      pending_.pop_back();
      propose_slots(next);
    }
  }
}

}  // namespace heapreel
