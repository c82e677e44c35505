// The classifiers that `--by` knows.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "analysis/classify/by_owner.h"
#include "analysis/classify/classifier.h"
#include "analysis/classify/tally.h"

namespace heapreel {
namespace {

constexpr GroupKey no_key = std::numeric_limits<GroupKey>::max();

/// Groups by something that follows from the class.
Classifier by_class(const ClassifierContext& context, std::function<std::string(const ClassInfo&)> label) {
  return {[](const Subject& object) { return raw(object.type); },
          [&catalog = context.catalog, label = std::move(label)](GroupKey type) {
            return label(catalog[ClassId{type}]);
          }};
}

Classifier class_classifier(const ClassifierContext& context) { return by_class(context, &ClassInfo::name); }

Classifier kind_classifier(const ClassifierContext& context) {
  return by_class(context, [](const ClassInfo& type) { return type.is_array() ? "array" : "instance"; });
}

std::string package_of(const ClassInfo& type) {
  // A hidden class's name ends in its address, which some tools set off with a dot.
  const std::string_view name = std::string_view(type.name).substr(0, type.name.find(".0x"));
  const std::size_t end = name.rfind('.');
  if (end != std::string_view::npos) return std::string(name.substr(0, end));
  for (const std::string_view primitive :
       {"boolean[", "byte[", "char[", "short[", "int[", "long[", "float[", "double["}) {
    if (name.starts_with(primitive)) return "(primitive)";
  }
  return "(default)";
}

Classifier package_classifier(const ClassifierContext& context) { return by_class(context, package_of); }

/// Loaders that share a name are numbered in order of appearance.
Classifier loader_classifier(const ClassifierContext& context) {
  std::map<std::string_view, std::size_t> with_name, seen;
  for (const LoaderInfo& loader : context.catalog.loaders) ++with_name[loader.name];
  std::vector<std::string> names;
  for (const LoaderInfo& loader : context.catalog.loaders) {
    names.push_back(with_name[loader.name] == 1 ? loader.name
                                                : fmt::format("{} #{}", loader.name, ++seen[loader.name]));
  }
  return by_class(context, [names = std::move(names)](const ClassInfo& type) {
    return type.loader == LoaderId::none ? "(unknown)" : names[raw(type.loader)];
  });
}

Classifier space_classifier(const ClassifierContext& /*context*/) {
  return {[](const Subject& object) { return raw(object.space); },
          [](GroupKey space) { return std::string(name_of(static_cast<SpaceKind>(space))); }};
}

Classifier length_classifier(const ClassifierContext& context) {
  return {[&catalog = context.catalog](const Subject& object) {
            return catalog[object.type].is_array() ? object.length : no_key;
          },
          [](GroupKey length) { return length == no_key ? "(not an array)" : std::to_string(length); }};
}

Classifier age_classifier(const ClassifierContext& context) {
  if (context.snapshot == nullptr) return one_group(temporary_label);
  const SnapshotData& data = context.snapshot->data();
  const State state = data.state.value_or(State{});
  const GroupKey collections = raw(state.collection) + (state.side == Side::after ? 1 : 0);
  // The highest keys stand for the arrivals whose age is unknown.
  return {[&origins = data.origins, collections](const Subject& object) {
            const Origin origin = origins.of(object.id);
            return origin.arrival == Arrival::allocated ? collections - raw(origin.collection)
                                                        : no_key - raw(origin.arrival);
          },
          [collections](GroupKey age) {
            return age <= collections ? std::to_string(age)
                                      : unknown_origin_label(static_cast<Arrival>(no_key - age));
          }};
}

Classifier site_classifier(const ClassifierContext& context) {
  return {[](const Subject& object) { return raw(object.site); },
          [&catalog = context.catalog](GroupKey site) { return site_name(catalog, SiteId{site}); }};
}

Classifier thread_classifier(const ClassifierContext& context) {
  return {[](const Subject& object) { return raw(object.thread); },
          [&catalog = context.catalog](GroupKey thread) { return thread_name(catalog, ThreadId{thread}); }};
}

}  // namespace

const std::vector<ClassifierType>& built_in_classifiers() {
  static const std::vector<ClassifierType> types{
      {"class", "the class's name", Needs::nothing, class_classifier},
      {"package", "the package of the class, or of an array's elements", Needs::nothing, package_classifier},
      {"loader", "the class's loader", Needs::nothing, loader_classifier},
      {"space", "eden, survivor, old, humongous or archive", Needs::nothing, space_classifier},
      {"age", "the collections that the object has lived through", Needs::identity, age_classifier},
      {"kind", "instance or array", Needs::nothing, kind_classifier},
      {"length", "an array's length", Needs::nothing, length_classifier},
      {"site", "the line that allocated the object", Needs::sample, site_classifier},
      caller_classifier(),
      {"thread", "the thread that allocated the object", Needs::sample, thread_classifier},
      root_classifier(),
      holder_classifier(),
  };
  return types;
}

}  // namespace heapreel
