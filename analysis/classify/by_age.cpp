#include "analysis/classify/by_age.h"

#include <algorithm>

namespace heapreel {

Chain ignoring_observations(Chain chain, std::span<const CollectionInfo> pauses) {
  const auto age = std::ranges::find(chain, "age", &ClassifierType::name);
  if (age == chain.end()) return chain;
  std::vector<GroupKey> collections_before{0};
  for (const CollectionInfo& pause : pauses)
    collections_before.push_back(collections_before.back() + (pause.is_observation() ? 0 : 1));

  age->make = [make = age->make, collections_before](const auto& context) {
    Classifier classifier = make(context);
    if (context.snapshot == nullptr) return classifier;
    const SnapshotData& data = context.snapshot->data();
    const State state = data.state.value_or(State{});
    const GroupKey so_far =
        collections_before.at(raw(state.collection) + (state.side == Side::after ? 1 : 0));
    classifier.key = [unknown_age = classifier.key, &origins = data.origins, collections_before,
                      so_far](const Subject& object) {
      const Origin origin = origins.of(object.id);
      return origin.arrival == Arrival::allocated ? so_far - collections_before[raw(origin.collection)]
                                                  : unknown_age(object);
    };
    return classifier;
  };
  return chain;
}

}  // namespace heapreel
