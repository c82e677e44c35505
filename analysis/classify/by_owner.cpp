#include "analysis/classify/by_owner.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/classify/key_tree.h"
#include "analysis/graph/paths.h"
#include "analysis/graph/retained.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// A label for each object of a snapshot, starting from `(unreachable)`.
struct Labelling {
  explicit Labelling(ObjectIndex objects) : keys(objects) { key_of("(unreachable)"); }

  GroupKey key_of(const std::string& label) {
    const auto [entry, added] = known.try_emplace(label, labels.size());
    if (added) labels.push_back(label);
    return entry->second;
  }

  std::vector<GroupKey> keys;
  std::vector<std::string> labels;
  std::map<std::string, GroupKey> known;
};

void label_roots(Holders& holders, Labelling& labelling) {
  const OwnerTree& tree = holders.tree();
  for (const ObjectIndex object : tree.order()) {
    const ObjectIndex parent = tree.parent(object);
    GroupKey& key = labelling.keys[object];
    if (parent == no_object) {
      key = labelling.key_of(label_of(tree.snapshot(), tree.root_at(object)));
    } else if (tree.strength(object) != tree.strength(parent)) {
      key = labelling.key_of(fmt::format("({} references)", name_of(tree.strength(object))));
    } else if (tree.parent(parent) == no_object &&
               holders[holders.of(object)].kind == Holder::Kind::static_field) {
      key = labelling.key_of(holders[holders.of(object)].label());
    } else {
      key = labelling.keys[parent];
    }
  }
}

void label_holders(Holders& holders, Labelling& labelling) {
  const std::vector<HolderId> enclosing = holders.by_structure();
  std::vector<GroupKey> keys(holders.size());
  for (std::uint32_t id = 0; id < keys.size(); ++id) keys[id] = labelling.key_of(holders[HolderId{id}].name);
  for (const ObjectIndex object : holders.tree().order())
    labelling.keys[object] = keys[raw(enclosing[object])];
}

Classifier labelled(Holders& holders, void (*label)(Holders&, Labelling&)) {
  const auto labelling = std::make_shared<Labelling>(holders.tree().graph().size());
  label(holders, *labelling);
  return {[labelling](const Subject& object) { return labelling->keys[object.index]; },
          [labelling](GroupKey key) { return labelling->labels[key]; }};
}

std::function<Classifier(const ClassifierContext&)> maker(const Descriptions& descriptions,
                                                          void (*label)(Holders&, Labelling&)) {
  return [descriptions, label](const ClassifierContext& context) {
    const HeapGraph graph(*context.snapshot);
    const Structures structures(context.catalog, descriptions);
    const OwnerTree tree(graph, structures);
    Holders holders(tree);
    return labelled(holders, label);
  };
}

}  // namespace

ClassifierType root_classifier(const Descriptions& descriptions) {
  return {"root", "the static field, thread or other root that keeps the object alive", Needs::snapshot,
          maker(descriptions, label_roots)};
}

ClassifierType holder_classifier(const Descriptions& descriptions) {
  return {"holder", "the field of the data structure that the object lives in", Needs::snapshot,
          maker(descriptions, label_holders)};
}

Classifier root_groups(Holders& holders) { return labelled(holders, label_roots); }

Classifier holder_groups(Holders& holders) { return labelled(holders, label_holders); }

ClassifierType caller_classifier(const Descriptions& descriptions) {
  const auto make = [descriptions](const ClassifierContext& context) {
    const auto structures = std::make_shared<const Structures>(context.catalog, descriptions);
    const auto label = [&catalog = context.catalog, structures](GroupKey site) {
      for (const Frame& frame : catalog[SiteId{site}].frames) {
        if (!structures->is_platform(catalog[frame.method].class_name)) return frame_name(catalog, frame);
      }
      return site_name(catalog, SiteId{site});
    };
    return Classifier{[](const Subject& object) { return raw(object.site); }, label};
  };
  return {"caller", "the innermost allocating line outside the JDK", Needs::sample, make};
}

Chain chain_of(const std::vector<std::string>& names, const Descriptions& descriptions) {
  Chain chain = chain_of(names);
  for (const ClassifierType& described :
       {root_classifier(descriptions), holder_classifier(descriptions), caller_classifier(descriptions)}) {
    const auto found = std::ranges::find(chain, described.name, &ClassifierType::name);
    if (found != chain.end()) *found = described;
  }
  return chain;
}

std::vector<Amount> retained_by(const Snapshot& snapshot, const Chain& chain, const Census& census) {
  if (is_estimated(chain)) {
    throw UsageError(
        "--retained needs each object's group, but sites and threads are known for samples only: try --by "
        "holder");
  }
  std::map<Labels, std::size_t> places;
  for (const Group& group : census.groups) places.emplace(group.key, places.size());
  // One more, for the objects that the census left out.
  std::vector<std::vector<ObjectIndex>> members(places.size() + 1);
  const BoundChain classifiers(chain, {snapshot.catalog(), &snapshot});
  KeyTree tree;
  std::vector<std::vector<ObjectIndex>*> members_at;
  for (ObjectIndex object = 0; object < snapshot.size(); ++object) {
    const Subject subject = subject_at(snapshot, object, snapshot.space(object));
    KeyTree::Node node = KeyTree::root;
    for (const Classifier& classifier : classifiers.exact()) node = tree.child(node, classifier.key(subject));
    members_at.resize(tree.size());
    if (members_at[node] == nullptr) {
      const auto place = places.find(classifiers.labels(tree.keys(node), {}));
      members_at[node] = &members[place == places.end() ? places.size() : place->second];
    }
    members_at[node]->push_back(object);
  }
  members.pop_back();
  return retained_by_groups(HeapGraph(snapshot), members);
}

}  // namespace heapreel
