// The stores between two states of a light recording.
//
// Collections have moved objects in between, so a slot's address says nothing: it may have changed and hold
// the same object, or hold the same address and another object. The slots are compared by id instead.
#pragma once

#include <vector>

#include "rebuild/lifetime/reclaimed.h"

namespace heapreel {

/// A slot of an object of both states, which holds something else now.
struct SkippedStore {
  Place holder;  ///< In the later state.
  std::uint32_t slot = 0;
  ObjectId was{};  ///< `none` for null.
  bool is_null = false;
};

/// At `after:N` of a collection that lacks its first state. One holder's stores are adjacent. Linear in the
/// heap's slots, on the TBB threads that the caller allows.
std::vector<SkippedStore> skipped_stores(const Rebuilder& rebuilder, const Reclaimed& reclaimed);

}  // namespace heapreel
