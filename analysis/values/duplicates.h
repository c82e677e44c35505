// The searches for equal things that are there more than once. Of each set, one copy is needed.
#pragma once

#include "analysis/values/waste_tally.h"

namespace heapreel {

/// Strings, and then the primitive arrays that belong to no string.
void find_duplicate_contents(const Values& values, const OwnerTree& tree, WasteTally& tally);

/// Classes of one name in several loaders.
void find_duplicate_classes(const OwnerTree& tree, WasteTally& tally);

}  // namespace heapreel
