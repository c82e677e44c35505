// Identifies the objects that only stacks hold. A stack word before and after a collection is a hint, not a
// proof: it may be stale, or a derived pointer, such as a compiled loop's pointer to the end of an array.
//
//   before:  array | dead Cell | live Cell        word 1 points behind the array: dead Cell -> Cell'
//   after:   array | Cell'                        word 2 is the real reference:   live Cell -> Cell'
//
// An object that survived has a real reference, so a false hint always meets a true one. If both fit the
// graphs, nothing says which is which, and what they disagree about stays unpaired.
#pragma once

#include <vector>

#include "rebuild/replay/pairing.h"

namespace heapreel {

/// Call it once the proofs have been followed.
void pair_by_stack_words(Pairing& pairing, std::vector<ObjectPair> hints);

}  // namespace heapreel
