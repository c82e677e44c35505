#include <algorithm>
#include <set>
#include <unordered_set>

#include "analysis/leaks/holder_cuts.h"
#include "analysis/leaks/leaked_class.h"
#include "analysis/suspects/piles.h"
#include "analysis/suspects/suspect_thread.h"

namespace heapreel {
namespace {

/// The class of a pile is chosen from so many of its entries, and so many objects of each.
constexpr std::size_t sampled_entries = 200;
constexpr std::size_t sampled_objects = 500;

using Objects = std::vector<ObjectIndex>;

/// The objects that have one owner as their holder.
struct OwnerObjects {
  Objects heads;
  Objects insides;   ///< Its structure and its elements.
  Objects released;  ///< What goes if it lets go. A stack may point into its structure for a moment.
  std::vector<std::uint64_t> by_class;  ///< Of all that is charged to it.
};

class PileDescriber {
 public:
  PileDescriber(const HolderTree& tree, const Charges& charges, std::span<const Pile> piles)
      : tree_(tree),
        owners_(tree.tree()),
        snapshot_(owners_.snapshot()),
        charges_(charges),
        objects_(tree.uses().size()) {
    for (const Pile& pile : piles) {
      for (const PileOwner& owner : pile.owners)
        objects_[owner.use].by_class.resize(snapshot_.catalog().classes.size());
    }
    for (ObjectIndex object = 0; object < snapshot_.size(); ++object) gather(object);
    for (const Root& root : owners_.graph().roots()) {
      if (root.kind == RootKind::thread) thread_uses_[root.thread] = use_of(root.object);
    }
    // A thread that ends takes its stack with it.
    for (const Root& root : owners_.graph().roots()) {
      const auto thread = thread_uses_.find(root.thread);
      if (thread != thread_uses_.end() && owners_.parent(root.object) == no_object &&
          owners_.root_at(root.object).thread == root.thread)
        objects_[thread->second].released.push_back(root.object);
    }
  }

  /// All but its holders, for which it adds to `cuts`.
  Suspect describe(const Pile& pile, const Values& values, const ValueSource& stacks, HolderCuts& cuts) {
    const UseId first = main_owner(pile);
    const Objects sample = sample_of(first);
    const LeakedClass type = leaked_class(owners_, sample);
    Suspect suspect{.class_name = type.name, .objects = count_of(type, pile), .held = pile.held};
    const ObjectIndex example = example_in(sample, type);
    add_cuts(pile, type, cuts);
    suspect.outside_heap = owners_.structures().of(snapshot_, example).native;
    if (type.is_of_classes) suspect.pattern = type.name + "*";
    if (is_threads(first)) suspect.pattern = tree_.uses()[first].context;
    find_inner_holder(pile, suspect);

    const OwnerObjects& own = objects_[first];
    Entries entries = entries_among(tree_.holders(), is_threads(first) ? own.heads : own.insides);
    suspect.entries = entries.map_nodes.size() + entries.elements.size();
    suspect.keys = choose_keys(key_sources(owners_, std::move(entries)), [&](Address address) {
      return values.text(snapshot_.find(address), key_length);
    });
    suspect.thread = thread_behind(owners_, example, own.heads, stacks);
    return suspect;
  }

 private:
  UseId use_of(ObjectIndex object) const { return tree_.nodes()[tree_.node_of(object)].use; }
  bool is_threads(UseId use) const { return tree_.is_threads(tree_.uses()[use].holder); }

  bool is_bounded(const std::string& holder) const {
    return owners_.structures().exemption(holder) != nullptr;
  }

  /// The owner whose entries describe the pile. A cache that shares them with another says little.
  UseId main_owner(const Pile& pile) const {
    const auto found = std::ranges::find_if(pile.owners, [&](const PileOwner& owner) {
      return !is_bounded(tree_.holders()[tree_.uses()[owner.use].holder].name);
    });
    return (found == pile.owners.end() ? pile.owners[0] : *found).use;
  }

  void find_inner_holder(const Pile& pile, Suspect& suspect) const {
    std::map<HolderId, Amount> amounts;
    for (NodeId id = 0; id < charges_.size(); ++id) {
      const HolderNode& node = tree_.nodes()[id];
      if (pile.has_owner(charges_[id]) && !pile.has_owner(node.use)) amounts[node.holder] += node.size.own;
    }
    for (const auto& [holder, amount] : amounts) {
      if (3 * amount.bytes < pile.held.bytes || amount.bytes <= suspect.inner.bytes) continue;
      suspect.inner_holder = tree_.holders()[holder].name;
      suspect.inner = amount;
    }
  }

  /// A thread that ends also lets go of its locals, where another of the pile's owners has them too.
  void add_locals(const Pile& pile, Objects& released) const {
    for (const Root& root : owners_.graph().roots()) {
      const auto thread = thread_uses_.find(root.thread);
      if (thread != thread_uses_.end() && pile.has_owner(thread->second) &&
          tree_.node_of(root.object) != no_node && pile.has_owner(charges_[tree_.node_of(root.object)]))
        released.push_back(root.object);
    }
  }

  void gather(ObjectIndex object) {
    if (tree_.node_of(object) == no_node) return;
    const UseId charged = charges_[tree_.node_of(object)];
    OwnerObjects& owner = objects_[charged];
    if (owner.by_class.empty()) return;
    ++owner.by_class[raw(snapshot_.class_id(object))];
    const Part part = tree_.part(object);
    if (use_of(object) != charged || part == Part::contents) return;
    (part == Part::head ? owner.heads : owner.insides).push_back(object);
    if (part != Part::element || snapshot_.class_id(owners_.parent(object)) == snapshot_.class_id(object))
      owner.released.push_back(object);
  }

  /// Some of the owner's entries, the heaviest first, with what is charged to it below them. Each object
  /// comes after its parent.
  Objects sample_of(UseId use) const {
    const OwnerObjects& own = objects_[use];
    Objects entries;
    if (!is_threads(use)) {
      std::ranges::copy_if(own.insides, std::back_inserter(entries),
                           [&](ObjectIndex object) { return tree_.part(object) == Part::element; });
    }
    const auto weight_of = [&](ObjectIndex object) { return tree_.weight(object); };
    if (entries.size() < own.heads.size() || entries.empty()) entries = own.heads;
    Objects starts{std::ranges::max(entries, {}, weight_of)};
    // An odd step, since keys and values often take turns.
    for (std::size_t index = 0; index < entries.size(); index += entries.size() / sampled_entries | 1)
      starts.push_back(entries[index]);

    Objects sample;
    std::unordered_set<ObjectIndex> seen;
    for (const ObjectIndex start : starts) {
      const std::size_t begin = sample.size();
      if (seen.insert(start).second) sample.push_back(start);
      for (std::size_t next = begin; next < sample.size(); ++next) {
        owners_.graph().for_each_edge(sample[next], [&](const Edge& edge) {
          if (sample.size() - begin < sampled_objects && owners_.contains(edge) &&
              tree_.node_of(edge.target) != no_node && charges_[tree_.node_of(edge.target)] == use &&
              seen.insert(edge.target).second)
            sample.push_back(edge.target);
        });
      }
    }
    return sample;
  }

  ObjectIndex example_in(const Objects& sample, const LeakedClass& type) const {
    const auto found =
        std::ranges::find_if(sample, [&](ObjectIndex object) { return type.includes(owners_, object); });
    return found == sample.end() ? sample[0] : *found;
  }

  std::uint64_t count_of(const LeakedClass& type, const Pile& pile) const {
    if (type.is_of_classes) return type.loaded_classes(owners_);
    std::uint64_t count = 0;
    for (std::uint32_t id = 0; id < snapshot_.catalog().classes.size(); ++id) {
      if (owners_.structures()[ClassId{id}].name != type.name) continue;
      for (const PileOwner& owner : pile.owners) count += objects_[owner.use].by_class[id];
    }
    return count;
  }

  NamedHolder name_of(const PileOwner& owner, const LeakedClass& type) const {
    WayToEntry way;
    way.head = way.example =
        owner.reference ? owner.reference->source : example_in(sample_of(owner.use), type);
    if (owner.reference) way.edges.push_back(*owner.reference);
    for (; owners_.parent(way.head) != no_object &&
           (tree_.part(way.head) != Part::head || use_of(way.head) != owner.use);
         way.head = owners_.parent(way.head))
      way.edges.push_back(owners_.edge_to(way.head));
    std::ranges::reverse(way.edges);
    way.is_threads = is_threads(owner.use);
    way.is_of_a_library = !tree_.uses()[owner.use].context.empty();
    return name_holder(tree_.holders(), std::move(way));
  }

  void add_cuts(const Pile& pile, const LeakedClass& type, HolderCuts& cuts) const {
    std::vector<HolderCandidate> candidates;
    Objects all;
    for (const PileOwner& owner : pile.owners) {
      const Objects& released = objects_[owner.use].released;
      all.insert(all.end(), released.begin(), released.end());
      if (candidates.size() == 2 * most_holders) continue;
      const NamedHolder named = name_of(owner, type);
      candidates.push_back({named, owner.use, released, is_bounded(named.holder.name)});
    }
    add_locals(pile, all);
    cuts.add(std::move(candidates), std::move(all), pile.held, pile.held.bytes);
  }

  const HolderTree& tree_;
  const OwnerTree& owners_;
  const Snapshot& snapshot_;
  const Charges& charges_;
  std::vector<OwnerObjects> objects_;  ///< By UseId, for the piles' owners.
  std::map<ThreadId, UseId> thread_uses_;
};

}  // namespace

std::vector<Suspect> describe_piles(HolderTree& tree, const Charges& charges, std::span<const Pile> piles,
                                    const Values& values, const ValueSource& stacks) {
  if (piles.empty()) return {};
  std::vector<Suspect> suspects;
  HolderCuts cuts;
  {
    PileDescriber describer(tree, charges, piles);
    for (const Pile& pile : piles) suspects.push_back(describer.describe(pile, values, stacks, cuts));
  }
  tree.drop_weights();
  const std::vector<HolderList> lists = cuts.lists(freed_by_groups(tree.tree(), cuts.groups()));
  const auto exemption = [&](const LeakHolder& holder) {
    return tree.tree().structures().exemption(holder.name);
  };
  for (std::size_t index = 0; index < piles.size(); ++index) {
    Suspect& suspect = suspects[index];
    suspect.holders = lists[index].holders;
    suspect.freed = lists[index].freed;
    suspect.has_other_holders = lists[index].has_other_holders;
    if (std::ranges::all_of(suspect.holders, exemption))
      suspect.bound = exemption(suspect.holders[0])->reason;
  }
  return suspects;
}

}  // namespace heapreel
