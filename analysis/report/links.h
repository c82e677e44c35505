// What lets a page without a server lead from a class to its holders and its sites, and back.
#pragma once

#include <string>
#include <vector>

#include "analysis/classify/census.h"
#include "analysis/query/loaded_state.h"

namespace heapreel {

/// The reachable objects of one state, as `heap --reachable --by ...` groups them. Most bytes first.
struct LinkTable {
  std::vector<std::string> by;
  std::vector<Group> groups;
};

/// By class and holder; and where the state has identity, by class and site, and by holder and site.
/// `holders` is what `holder_groups` made of the state. One pass over the heap for each.
std::vector<LinkTable> link_tables(LoadedState& state, const Classifier& holders);

/// The same type, but it hands out a classifier that was made already.
ClassifierType made_already(ClassifierType type, Classifier classifier);

}  // namespace heapreel
