// The search behind Pairing: it walks the earlier and the later graph in step, and pairs what it meets.
#pragma once

#include <tbb/concurrent_vector.h>
#include <tbb/task_group.h>

#include <array>
#include <atomic>

#include "rebuild/replay/pairing.h"

namespace heapreel {

/// What the walkers of one search share.
class Pairing::Search {
 public:
  tbb::task_group* tasks = nullptr;  ///< Null for a search on one thread.
  bool stops_at_contradiction = false;
  /// Only on one thread: takes the new pairs, and the search stops once there are `enough`.
  std::vector<ObjectPair>* made = nullptr;
  std::size_t enough = 0;

  std::atomic<bool> contradicted = false;
  /// Claims on an object that was paired otherwise, or that another thread was just pairing. Only when the
  /// search is over can the two be told apart.
  tbb::concurrent_vector<ObjectPair> unmet;

  bool is_over() const {
    return (stops_at_contradiction && contradicted.load(std::memory_order_relaxed)) ||
           (made != nullptr && made->size() >= enough);
  }
};

/// One thread's part of a search. Claims are checked a batch at a time, so that the cache misses of their
/// lookups overlap.
class Pairing::Walker {
 public:
  Walker(Pairing& pairing, Search& search) : pairing_(pairing), search_(search) {}

  void propose(ObjectPair claim) {
    claimed_earlier_[claims_] = claim.earlier;
    claimed_later_[claims_] = claim.later;
    if (++claims_ == BlockList::batch) check_claims();
  }
  /// Will propose what the slots of two paired objects hold.
  void follow(Place earlier, Place later);
  /// Goes on until nothing more follows, but for what it hands to other threads.
  void finish();

 private:
  /// The same slots of an object before and after.
  struct Slots {
    const Block* earlier;
    const Block* later;
    std::uint32_t earlier_first;
    std::uint32_t later_first;
    std::uint32_t count;
    /// The collector clears and links the fields of references. Before it first copies a stack chunk, some of
    /// that chunk's slots are only guesses.
    bool may_differ;
  };

  void contradict();
  void refuse(ObjectPair claim);
  void check_claims();
  void propose_slots(Slots slots);
  void hand_over(std::vector<Slots> work);

  Pairing& pairing_;
  Search& search_;
  std::vector<Slots> pending_;
  std::size_t claims_ = 0;
  std::array<Position, BlockList::batch> claimed_earlier_{};
  std::array<Position, BlockList::batch> claimed_later_{};
  std::array<Place, BlockList::batch> earlier_places_;
  std::array<Place, BlockList::batch> later_places_;
};

}  // namespace heapreel
