// A classifier puts each object in a group; a chain of them makes groups within groups. To add one:
//
//   const ClassifierType size{"size", "small or large", Needs::nothing, [](const ClassifierContext&) {
//     return Classifier{[](const Subject& object) { return object.bytes > 1024; },
//                       [](GroupKey large) { return large ? "large" : "small"; }};
//   }};
//   take_census(snapshot, {classifier_named("class"), size});
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rebuild/heap/snapshot.h"

namespace heapreel {

/// The object to classify.
struct Subject {
  ObjectIndex index = no_object;  ///< In the context's snapshot, if there is one.
  ObjectId id{};
  ClassId type{};
  std::uint32_t length = 0;
  std::uint64_t bytes = 0;
  SpaceKind space = SpaceKind::unknown;
  // Set only for classifiers that need a sample.
  SiteId site{};
  ThreadId thread = ThreadId::none;
};

/// Without a site or a thread.
inline Subject subject_at(const Snapshot& heap, ObjectIndex object, SpaceKind space) {
  return {object, heap.id(object), heap.class_id(object), heap.length(object), heap.bytes(object), space};
}
inline Subject subject_of(const Snapshot& heap, const Sample& sample) {
  Subject subject = subject_at(heap, sample.object, heap.space(sample.object));
  subject.site = sample.site;
  subject.thread = sample.thread;
  return subject;
}

/// What a classifier may look at besides the object. It outlives the classifiers that are made for it.
struct ClassifierContext {
  const Catalog& catalog;
  /// Null for objects that came and went between two states: they are classified as they were allocated.
  const Snapshot* snapshot = nullptr;
};

/// Its name in release 0.1.
using Scene = ClassifierContext;

using GroupKey = std::uint32_t;

struct Classifier {
  /// Called for every object, from several threads at once. The same object must get the same key.
  std::function<GroupKey(const Subject&)> key;
  /// Called once for each group. Keys with the same label are one group.
  std::function<std::string(GroupKey)> label;
};

enum class Needs : std::uint8_t {
  nothing,
  identity,  ///< Ids or origins, which a dump lacks and a trace must be replayed from its start for.
  sample,    ///< Identity, and the site or thread. It sees only sampled objects, so its groups are estimates.
  snapshot,  ///< References or roots. It is made only for a context with a snapshot.
};

struct ClassifierType {
  std::string name;
  std::string description;
  Needs needs = Needs::nothing;
  std::function<Classifier(const ClassifierContext&)> make;
};

using Chain = std::vector<ClassifierType>;

/// Those that `--by` knows.
const std::vector<ClassifierType>& built_in_classifiers();

/// In any letter case. Throws UsageError, listing the names.
const ClassifierType& classifier_named(std::string_view name);

/// Throws UsageError for an unknown name or a repeated one.
Chain chain_of(const std::vector<std::string>& names);

std::vector<std::string> names_of(const Chain& chain);
bool needs_identity(const Chain& chain);
bool is_estimated(const Chain& chain);

/// `App.tick (Main.java:59)`.
std::string frame_name(const Catalog& catalog, const Frame& frame);
/// The innermost frame's name.
std::string site_name(const Catalog& catalog, SiteId site);
std::string thread_name(const Catalog& catalog, ThreadId thread);

}  // namespace heapreel
