#include "analysis/diff/temporaries.h"

#include <algorithm>
#include <array>

namespace heapreel {

Temporaries::Temporaries(const Chain& chain, const Catalog& catalog, GcIndex first)
    : first_(first), classifiers_(chain, {catalog}), tally_(classifiers_) {}

void Temporaries::add_allocations(Replay& replay) {
  replay.visit_allocations([this](std::span<const ObjectRecord> objects) {
    std::array<Subject, 256> subjects;
    while (!objects.empty()) {
      const std::size_t count = std::min(objects.size(), subjects.size());
      for (std::size_t index = 0; index < count; ++index) {
        const ObjectRecord& object = objects[index];
        subjects[index] = {no_object, object.id, object.type, object.length, object.bytes, object.space};
        if (object.space == SpaceKind::eden) continue;
        const std::lock_guard lock(outside_eden_mutex_);
        outside_eden_.emplace(object.id, object.space);
      }
      tally_.add({subjects.data(), count});
      objects = objects.subspan(count);
    }
  });
  if (classifiers_.sampled().empty()) return;
  // A collection can come between an allocation and its report, so a sample may be of an earlier object.
  for (const SampleRecord& sample : replay.samples()) {
    const Origin origin = replay.origins().of(sample.id);
    if (origin.arrival == Arrival::allocated && origin.collection >= first_) samples_.push_back(sample);
  }
}

SpaceKind Temporaries::space_of_birth(ObjectId id) const {
  const auto found = outside_eden_.find(id);
  return found == outside_eden_.end() ? SpaceKind::eden : found->second;
}

Groups Temporaries::finish(const Snapshot& last, const ObjectFilter& remains, const IdSet& remaining) {
  const auto was_counted = [&](ObjectIndex object) {
    const Origin origin = last.origin(object);
    return origin.arrival == Arrival::allocated && origin.collection >= first_ && remains(object);
  };
  visit_subjects(last, was_counted, [this](std::span<Subject> objects) {
    for (Subject& object : objects) {
      object.index = no_object;
      object.space = space_of_birth(object.id);
    }
    tally_.remove(objects);
  });
  for (const SampleRecord& sample : samples_) {
    if (remaining.contains(sample.id)) continue;
    tally_.add_sample({no_object, sample.id, sample.type, sample.length, sample.bytes,
                       space_of_birth(sample.id), sample.site, sample.thread},
                      sample.weight);
  }
  return tally_.groups();
}

}  // namespace heapreel
