// A snapshot does not know which of its trace's pauses were observations, so `age` alone counts them all.
#pragma once

#include <span>

#include "analysis/classify/classifier.h"

namespace heapreel {

/// The same chain, with an `age` that leaves out the observations among `pauses`, which are by GcIndex.
Chain ignoring_observations(Chain chain, std::span<const CollectionInfo> pauses);

}  // namespace heapreel
