// Groups in the order in which answers list them: most bytes first, and equal ones by their labels.
#pragma once

#include <vector>

#include "analysis/classify/census.h"

namespace heapreel {

std::vector<Group> largest_first(const Groups& groups);
/// The groups of those objects of a heap that pass `filter`.
std::vector<Group> largest_groups(const Snapshot& heap, const Chain& chain, const ObjectFilter& filter);

}  // namespace heapreel
