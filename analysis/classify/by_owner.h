// The classifiers that follow the descriptions of data structures, and what a group keeps alive.
#pragma once

#include <vector>

#include "analysis/classify/census.h"
#include "analysis/graph/holders.h"

namespace heapreel {

/// `root`: where the object's best path starts (see OwnerTree).
ClassifierType root_classifier(const Descriptions& descriptions = built_in_descriptions());

/// The same groups, for a caller that has the snapshot's holders already. It does not refer to them.
Classifier root_groups(Holders& holders);

/// `holder`: the field of the data structure that the object lives in.
ClassifierType holder_classifier(const Descriptions& descriptions = built_in_descriptions());

/// The same groups, for a caller that has the snapshot's holders already. It does not refer to them.
Classifier holder_groups(Holders& holders);

/// `caller`: the innermost allocating line that is not platform code (see Structures).
ClassifierType caller_classifier(const Descriptions& descriptions = built_in_descriptions());

/// As `chain_of(names)`, with these descriptions for the three classifiers above.
Chain chain_of(const std::vector<std::string>& names, const Descriptions& descriptions);

/// For each of a census's groups, what it alone keeps strongly alive. Throws UsageError if the chain's groups
/// are estimates, whose members are not known.
std::vector<Amount> retained_by(const Snapshot& snapshot, const Chain& chain, const Census& census);

}  // namespace heapreel
