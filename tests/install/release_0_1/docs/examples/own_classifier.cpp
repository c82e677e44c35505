// Groups the last state by class, and by how many of an object's slots are in use. Usage: own_classifier
// TRACE
#include <algorithm>
#include <iostream>

#include "analysis/classify/census.h"
#include "rebuild/replay/replay.h"

using namespace heapreel;

Classifier by_fill(const Scene& scene) {
  return {[heap = scene.snapshot](const Subject& object) {
            const std::span<const ObjectIndex> slots = heap->slots(object.index);
            return 2 * std::ranges::count(slots, no_object) >= std::ssize(slots) ? 0U : 1U;
          },
          [](GroupKey is_full) { return is_full != 0 ? "mostly full" : "half empty"; }};
}

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  Replay replay{Recording(argv[1])};
  replay.seek(parse_state("last", replay.recording().collections().size()));
  const ClassifierType fill{"fill", "how many slots are in use", Needs::snapshot, by_fill};
  for (const Group& group : take_census(replay.take_snapshot(), {classifier_named("class"), fill}).groups)
    std::cout << group.amount.objects << ' ' << group.key[1] << ' ' << group.key[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 3;
}
