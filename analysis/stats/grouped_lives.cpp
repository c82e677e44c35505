// Every allocation is first counted as dead at its first collection, in the group that it is born into. Few
// outlast that. When the life of one of those ends, it is taken out again and entered with its true age.
#include "analysis/stats/grouped_lives.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "analysis/classify/key_tree.h"
#include "analysis/stats/life_tracker.h"
#include "analysis/stats/survival.h"

namespace heapreel {
namespace {

bool needs_snapshot(const ClassifierType& type) { return type.needs == Needs::snapshot; }

Amount weighted(std::uint64_t bytes, double weight) {
  return {static_cast<std::uint64_t>(std::llround(weight)),
          static_cast<std::uint64_t>(std::llround(weight * static_cast<double>(bytes)))};
}

Subject subject_of(const ObjectRecord& object) {
  return {no_object, object.id, object.type, object.length, object.bytes, object.space};
}

/// The chain as it applies to an object that dies in its first collection.
Chain for_newborns(Chain chain) {
  for (ClassifierType& type : chain) {
    if (type.name == "age") type.make = [](const ClassifierContext&) { return one_group("0"); };
    if (needs_snapshot(type)) type.make = [](const ClassifierContext&) { return one_group(temporary_label); };
  }
  return chain;
}

class LifeGrouper final : public Observer {
 public:
  LifeGrouper(const Recording& recording, const Chain& chain, const std::vector<std::uint8_t>& classes,
              LifeTracker& lives)
      : catalog_(*recording.catalog()),
        ages_(recording.collections()),
        chain_(chain),
        classes_(classes),
        is_sampled_(is_estimated(chain)),
        newborn_chain_(for_newborns(chain), {catalog_}) {
    for (const ClassifierType& type : for_newborns(chain)) newborn_.push_back(type.make({catalog_}));
    lives.on_end([this](const Life& life) { enter(life); });
  }

  void observe(Replay& replay) override {
    if (replay.state().side == Side::before) return count_allocations(replay);
    result_.unidentified += replay.totals().unidentified;
    if (std::ranges::any_of(chain_, needs_snapshot)) classify_survivors(replay);
  }

  GroupedLives result() {
    for (const auto& [key, group] : groups_) {
      if (group.allocated.objects == 0) continue;
      result_.groups.push_back({key, group.allocated, group.table.survived(), group.promoted,
                                group.table.unfinished(), group.samples, group.table.curve()});
    }
    std::ranges::stable_sort(result_.groups, std::greater(),
                             [](const GroupLives& group) { return group.allocated.bytes; });
    return std::move(result_);
  }

 private:
  struct Group {
    Amount allocated;
    Amount promoted;
    std::uint64_t samples = 0;
    LifeTable table;
  };

  SpaceKind space_of_birth(ObjectId id) const {
    const auto found = born_outside_eden_.find(id);
    return found == born_outside_eden_.end() ? SpaceKind::eden : found->second;
  }

  void count_allocations(Replay& replay) {
    const GcIndex birth = replay.state().collection;
    Tally tally(newborn_chain_);
    std::mutex mutex;
    replay.visit_allocations([&](std::span<const ObjectRecord> objects) {
      std::vector<Subject> subjects;
      subjects.reserve(objects.size());
      for (const ObjectRecord& object : objects) {
        if (!is_selected(classes_, object.type)) continue;
        subjects.push_back(subject_of(object));
        if (object.space == SpaceKind::eden) continue;
        const std::lock_guard lock(mutex);
        born_outside_eden_.emplace(object.id, object.space);
      }
      tally.add(subjects);
    });
    for (const auto& [key, amount] : tally.groups()) {
      result_.allocated += amount;
      if (!is_sampled_) add(groups_[key], amount, birth);
    }
    if (!is_sampled_) return;
    for (const SampleRecord& sample : replay.samples()) {
      // A collection can come between an allocation and its report, so `birth` may be too late for it.
      const Origin origin = replay.origins().of(sample.id);
      if (!is_selected(classes_, sample.type) || origin.arrival != Arrival::allocated) continue;
      const Subject object{no_object,     sample.id,    sample.type,
                           sample.length, sample.bytes, space_of_birth(sample.id),
                           sample.site,   sample.thread};
      add(group_at(birth_node(object)), weighted(sample.bytes, sample.weight), origin.collection);
    }
  }

  /// Notes the labels that only a snapshot gives, for the objects that have outlasted their first collection.
  void classify_survivors(Replay& replay) {
    const Snapshot heap = replay.snapshot();
    std::vector<Classifier> classifiers;
    for (const ClassifierType& type : chain_) {
      if (needs_snapshot(type)) classifiers.push_back(type.make({catalog_, &heap}));
    }
    KeyTree tree;
    tsl::robin_map<KeyTree::Node, GroupKey, SpreadingHash> numbers;
    for (ObjectIndex object = 0; object < heap.size(); ++object) {
      const Origin origin = heap.origin(object);
      if (origin.arrival != Arrival::allocated || origin.collection < replay.state().collection) continue;
      const Subject subject = subject_at(heap, object, heap.space(object));
      KeyTree::Node node = KeyTree::root;
      for (const Classifier& classifier : classifiers) node = tree.child(node, classifier.key(subject));
      const auto [number, is_new] = numbers.try_emplace(node, static_cast<GroupKey>(owner_labels_.size()));
      if (is_new) {
        Labels& labels = owner_labels_.emplace_back();
        for (const Classifier& classifier : classifiers)
          labels.push_back(classifier.label(classifier.key(subject)));
      }
      owners_.emplace(subject.id, number->second);
    }
  }

  KeyTree::Node birth_node(const Subject& object) {
    KeyTree::Node node = KeyTree::root;
    for (const Classifier& classifier : newborn_) node = tree_.child(node, classifier.key(object));
    return node;
  }

  /// `node` has a key for each classifier. For a life that has ended, its age and its owners follow.
  Group& group_at(KeyTree::Node node) {
    known_groups_.resize(tree_.size());
    if (known_groups_[node] != nullptr) return *known_groups_[node];
    const std::vector<GroupKey> keys = tree_.keys(node);
    const bool has_ended = keys.size() > chain_.size();
    Labels labels;
    std::size_t owner = 0;
    for (std::size_t index = 0; index < chain_.size(); ++index) {
      if (has_ended && chain_[index].name == "age") {
        labels.push_back(std::to_string(keys[chain_.size()]));
      } else if (has_ended && needs_snapshot(chain_[index])) {
        labels.push_back(owner_labels_[keys.back()][owner++]);
      } else {
        labels.push_back(newborn_[index].label(keys[index]));
      }
    }
    return *(known_groups_[node] = &groups_[labels]);
  }

  void add(Group& group, Amount amount, GcIndex birth) const {
    group.allocated += amount;
    group.samples += is_sampled_ ? 1 : 0;
    group.table.add_allocated(amount, birth, ages_);
  }

  void enter(const Life& life) {
    Subject object = subject_of(life.object);
    GroupKey owner = 0;
    if (const auto found = owners_.find(object.id); found != owners_.end()) {
      owner = found->second;
      owners_.erase(found);
    }
    if (life.origin.arrival != Arrival::allocated || !is_selected(classes_, object.type) ||
        (is_sampled_ && life.sample == nullptr))
      return;
    object.space = space_of_birth(object.id);
    Amount amount{1, object.bytes};
    if (is_sampled_) {
      object.site = life.sample->site;
      object.thread = life.sample->thread;
      amount = weighted(object.bytes, life.sample->weight);
    }
    const GcIndex birth = life.origin.collection;
    const KeyTree::Node node = birth_node(object);
    Group& first = group_at(node);
    first.allocated -= amount;
    first.samples -= is_sampled_ ? 1 : 0;
    first.table.remove_allocated(amount, birth, ages_);

    Group& last = group_at(tree_.child(tree_.child(node, age_reached(life, ages_)), owner));
    add(last, amount, birth);
    last.table.correct(life, ages_, amount);
    if (life.promoted != never) last.promoted += amount;
  }

  const Catalog& catalog_;
  Ages ages_;
  const Chain& chain_;
  const std::vector<std::uint8_t>& classes_;
  bool is_sampled_;
  BoundChain newborn_chain_;
  std::vector<Classifier> newborn_;  ///< The same classifiers, in the chain's order.
  tsl::robin_map<ObjectId, SpaceKind, IdHash> born_outside_eden_;
  tsl::robin_map<ObjectId, GroupKey, IdHash> owners_;  ///< Indexes into `owner_labels_`.
  std::vector<Labels> owner_labels_;                   ///< Of the classifiers that need a snapshot.
  KeyTree tree_;
  std::vector<Group*> known_groups_;  ///< By node of `tree_`.
  std::map<Labels, Group> groups_;
  GroupedLives result_;
};

}  // namespace

GroupedLives lives_by(Replay& replay, const Chain& chain, const std::vector<std::uint8_t>& classes,
                      const Progress& progress) {
  LifeTracker lives;
  LifeGrouper grouper(replay.recording(), chain, classes, lives);
  observe_trace(replay, std::array<Observer*, 2>{&lives, &grouper}, by_collection(progress));
  return grouper.result();
}

}  // namespace heapreel
