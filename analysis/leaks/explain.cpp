#include "analysis/leaks/explain.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/graph/retained.h"
#include "analysis/leaks/entries.h"
#include "analysis/leaks/holder_cuts.h"
#include "analysis/leaks/leaked_class.h"

namespace heapreel {
namespace {

constexpr std::uint8_t no_cause = 0xff;

using Objects = std::vector<ObjectIndex>;

/// The objects of one account. Both lists have each object after its parent.
struct Contents {
  Objects added;  ///< The new ones.
  /// What goes if the holder lets go: the heads that have gained something, and their containers. A stack may
  /// point into those for a moment, so the heads alone would not do.
  Objects released;
};

class Explainer {
 public:
  Explainer(const Accounts& accounts, std::span<const Cause> causes)
      : accounts_(accounts),
        tree_(accounts.tree()),
        snapshot_(tree_.snapshot()),
        structures_(tree_.structures()),
        causes_(causes),
        cause_of_account_(accounts.size(), no_cause),
        cause_of_object_(snapshot_.size(), no_cause),
        added_(causes.size()),
        patterns_(causes.size()) {
    for (std::size_t index = 0; index < causes.size(); ++index) {
      for (const AccountId owner : causes[index].owners) cause_of_account_[owner] = index;
    }
    gather();
  }

  void explain(const SitesByClass& sites_by_class, std::span<Leak> leaks) {
    std::vector<LeakedClass> classes;
    for (std::size_t index = 0; index < leaks.size(); ++index) {
      Leak& leak = leaks[index];
      classes.push_back(class_of(index, leak.kind));
      leak.class_name = classes.back().name;
      leak.pattern = patterns_[index];
      leak.key_sources = key_sources(tree_, entries_among(accounts_.holders(), added_[index]));
      find_sites(
          leak, accounts_,
          [&](ObjectIndex object) { return cause_of_object_[object] == index && accounts_.is_new(object); },
          sites_by_class);
    }
    std::vector<Amount> held(leaks.size());
    for (ObjectIndex object = 0; object < snapshot_.size(); ++object) {
      const std::uint8_t cause = cause_of_object_[object];
      if (cause == no_cause) continue;
      held[cause] += {1, snapshot_.bytes(object)};
      if (classes[cause].includes(tree_, object)) ++leaks[cause].objects;
    }
    for (std::size_t index = 0; index < leaks.size(); ++index) {
      add_cuts(index, classes[index], held[index], leaks[index].grown);
      // Each class is a root of its own, so the earlier ones of the same name are below no growing head.
      if (classes[index].is_of_classes) leaks[index].objects = classes[index].loaded_classes(tree_);
    }
    const std::vector<HolderList> lists = cuts_.lists(retained_by_groups(tree_.graph(), cuts_.groups()));
    for (std::size_t index = 0; index < leaks.size(); ++index) {
      Leak& leak = leaks[index];
      describe_holders(lists[index], leak);
      describe_objects(index, leak);
      if (!leak.awaits_finalizer) continue;
      // What waits for a finalizer is not strongly held, so nothing retains it.
      leak.freed = leak.holders[0].freed_alone = held[index];
      leak.has_other_holders = false;
    }
  }

 private:
  bool is_threads(AccountId account) const { return accounts_[account].holder.kind == Holder::Kind::threads; }
  std::string thread_pattern(const Root& root) const {
    return root.thread == ThreadId::none ? "" : stem_of(snapshot_.catalog()[root.thread].name, "*");
  }

  /// A field of the platform is named after the program's field above it, and that is what lets go.
  bool lies_within_named_field(ObjectIndex head) const {
    const Account& account = accounts_[accounts_.of(head)];
    return !account.context.empty() && account.holder.declared_by != ClassId::none &&
           structures_[account.holder.declared_by].platform && !is_shared(tree_, tree_.parent(head));
  }

  /// Finds the heads with something new below them, and the threads that are named like many new ones.
  void find_starts() {
    std::vector<bool> grows(snapshot_.size());
    std::map<std::string, std::size_t> thread_names;
    for (const ObjectIndex object : tree_.order()) {
      const AccountId account = accounts_.of(object);
      if (cause_of_account_[account] == no_cause || !accounts_.is_new(object)) continue;
      const bool is_held = tree_.holds_strongly(object);
      if (is_held || tree_.strength(object) == Strength::final)
        added_[cause_of_account_[account]].push_back(object);
      if (!is_held) continue;
      contents_[account].added.push_back(object);
      if (is_threads(account)) {
        if (accounts_.is_head(object) && tree_.root_at(object).kind == RootKind::thread)
          ++thread_names[thread_pattern(tree_.root_at(object))];
        continue;
      }
      for (ObjectIndex upper = object; !grows[upper]; upper = tree_.parent(upper)) {
        grows[upper] = true;
        if (!accounts_.is_head(upper) || lies_within_named_field(upper)) continue;
        starts_.emplace(upper, account);
        break;
      }
    }
    if (thread_names.empty()) return;
    const std::string pattern =
        std::ranges::max_element(thread_names, {}, [](const auto& entry) { return entry.second; })->first;
    for (const Root& root : tree_.roots()) {
      if (root.thread == ThreadId::none || tree_.parent(root.object) != no_object ||
          !tree_.holds_strongly(root.object))
        continue;
      const auto named = thread_names.find(thread_pattern(root));
      if (named != thread_names.end() && (named->first == pattern || named->second > 2))
        leaked_threads_.insert(root.thread);
    }
    for (const auto& [account, contents] : contents_) {
      if (is_threads(account)) patterns_[cause_of_account_[threads_account_ = account]] = pattern;
    }
  }

  void gather() {
    find_starts();
    for (const ObjectIndex object : tree_.order()) {
      const ObjectIndex parent = tree_.parent(object);
      // What the collector has yet to queue for the finalizer will join the backlog.
      if (tree_.strength(object) == Strength::final && parent != no_object)
        cause_of_object_[object] = cause_of_object_[parent];
      if (!tree_.holds_strongly(object)) continue;
      const AccountId account = accounts_.of(object);
      const std::uint8_t own = cause_of_account_[account];
      AccountId started = no_account;
      if (parent == no_object && leaked_threads_.contains(tree_.root_at(object).thread)) {
        started = threads_account_;
      } else if (accounts_.is_head(object)) {
        if (const auto start = starts_.find(object); start != starts_.end()) started = start->second;
        // An array can gain references to old objects, with nothing new below it.
        if (own != no_cause && contents_[account].added.empty() && !is_threads(account)) started = account;
      }
      cause_of_object_[object] = started != no_account ? cause_of_account_[started]
                                 : parent == no_object ? no_cause
                                                       : cause_of_object_[parent];
      if (started != no_account) {
        contents_[started].released.push_back(object);
      } else if (own != no_cause && cause_of_object_[object] == own && is_structure(object)) {
        contents_[account].released.push_back(object);
      }
    }
  }

  /// A container, or a link of a chain, in its holder's own structure.
  bool is_structure(ObjectIndex object) const {
    if (!accounts_.is_in_structure(object)) return false;
    return structures_.is_container(snapshot_, object) ||
           std::ranges::any_of(snapshot_.slots(object), [&](ObjectIndex target) {
             return target != no_object && target != object &&
                    snapshot_.class_id(target) == snapshot_.class_id(object);
           });
  }

  LeakedClass class_of(std::size_t cause, LeakKind kind) {
    if (kind == LeakKind::growing_buffer && !added_[cause].empty()) {
      const ObjectIndex largest =
          std::ranges::max(added_[cause], {}, [&](ObjectIndex object) { return snapshot_.bytes(object); });
      return {structures_.of(snapshot_, largest).name};
    }
    if (!patterns_[cause].empty()) {
      for (const ObjectIndex object : contents_[threads_account_].added) {
        const ClassTraits& traits = structures_.of(snapshot_, object);
        if (traits.is_thread && tree_.parent(object) == no_object &&
            thread_pattern(tree_.root_at(object)) == patterns_[cause])
          return {traits.name};
      }
    }
    if (added_[cause].empty()) return leaked_class(tree_, contents_[causes_[cause].owners[0]].released);
    LeakedClass found = leaked_class(tree_, added_[cause]);
    if (found.is_of_classes) patterns_[cause] = found.name + "*";
    return found;
  }

  /// A leaked object of the account, or else one of its objects with an edge to another account's.
  std::pair<ObjectIndex, std::optional<Edge>> example_in(const Contents& contents,
                                                         const LeakedClass& type) const {
    const auto is_leaked = [&](ObjectIndex object) {
      return cause_of_object_[object] != no_cause && accounts_.is_new(object) && type.includes(tree_, object);
    };
    if (const auto own = std::ranges::find_if(contents.added, is_leaked); own != contents.added.end())
      return {*own, {}};
    std::optional<Edge> onward;
    for (const Objects* objects : {&contents.added, &contents.released}) {
      for (const ObjectIndex object : *objects) {
        tree_.graph().for_each_edge(object, [&](const Edge& edge) {
          if (!onward && edge.strength == Strength::strong && is_leaked(edge.target)) onward = edge;
        });
        if (onward) return {object, onward};
      }
    }
    return {contents.added.empty() ? contents.released.back() : contents.added.back(), {}};
  }

  void add_cuts(std::size_t cause, const LeakedClass& type, Amount held, Amount grown) {
    std::vector<HolderCandidate> candidates;
    Objects all;
    for (const AccountId account : causes_[cause].owners) {
      const Contents& contents = contents_[account];
      if (contents.released.empty() && contents.added.empty()) continue;
      all.insert(all.end(), contents.released.begin(), contents.released.end());
      if (candidates.size() == 2 * most_holders) continue;
      const auto [example, onward] = example_in(contents, type);
      candidates.push_back({name_holder(accounts_, accounts_.of(example), contents.added, example, onward),
                            account, contents.released});
    }
    // The stacks of leaked threads go with them. And an array that a list has outgrown may be left in a stack
    // slot, with all the earlier elements.
    for (const Root& root : tree_.graph().roots()) {
      if (leaked_threads_.contains(root.thread) && cause_of_object_[root.object] == cause)
        all.push_back(root.object);
      const bool is_array = snapshot_.class_of(root.object).shape == Shape::reference_array;
      if (root.certain || !is_array || tree_.parent(root.object) != no_object ||
          snapshot_.slots(root.object).empty())
        continue;
      const ObjectIndex first = snapshot_.slots(root.object)[0];
      if (first != no_object && cause_of_object_[first] == cause) all.push_back(root.object);
    }
    cuts_.add(std::move(candidates), std::move(all), held, std::min(grown.bytes, held.bytes));
  }

  void describe_holders(const HolderList& list, Leak& leak) const {
    leak.holders = list.holders;
    leak.freed = list.freed;
    leak.has_other_holders = list.has_other_holders;
    leak.only_possibly_held = leak.holders.size() == 1 && !leak.holders[0].path.certain;
    // If cutting one holder is enough, the lines that add to the others are not those to fix.
    const std::size_t to_fix = leak.holders[0].frees_most_of(leak.freed) ? 1 : leak.holders.size();
    for (const auto& accounts : std::span(list.sources).first(to_fix)) {
      for (const AccountId account : accounts) {
        if (leak.inserted_at.empty() && !is_threads(account))
          leak.inserted_at = insertion_stack(accounts_, account);
      }
    }
  }

  void describe_objects(std::size_t cause, Leak& leak) const {
    std::map<std::string, std::size_t> natives;
    std::size_t finalizable = 0;
    for (const ObjectIndex object : added_[cause]) {
      const ClassTraits& traits = structures_.of(snapshot_, object);
      leak.in_virtual_threads |= traits.is_virtual_thread;
      if (!traits.native.empty() && !traits.is_virtual_thread) ++natives[traits.native];
      if (snapshot_.class_of(object).referent_strength == Strength::final) ++finalizable;
    }
    const auto most = std::ranges::max_element(natives, {}, [](const auto& entry) { return entry.second; });
    if (most != natives.end() && most->second > 1) leak.outside_heap = most->first;
    if (leak.evidence.threads_gained > 1) leak.outside_heap = "a thread's stack";
    if (leak.evidence.classes_gained > std::max<std::int64_t>(2 * leak.evidence.threads_gained, 1))
      leak.outside_heap = "class metadata in Metaspace, and compiled code";
    leak.awaits_finalizer = finalizable > 1 && leak.holders[0].name.starts_with("java.lang.ref.");
  }

  const Accounts& accounts_;
  const OwnerTree& tree_;
  const Snapshot& snapshot_;
  const Structures& structures_;
  std::span<const Cause> causes_;
  std::vector<std::uint8_t> cause_of_account_;
  std::vector<std::uint8_t> cause_of_object_;  ///< Of the nearest growing head above it.
  std::map<AccountId, Contents> contents_;
  tsl::robin_pg_map<ObjectIndex, AccountId> starts_;  ///< The growing heads.
  std::vector<Objects> added_;                        ///< By cause.
  std::vector<std::string> patterns_;
  std::set<ThreadId> leaked_threads_;
  AccountId threads_account_ = no_account;
  HolderCuts cuts_;
};

}  // namespace

void explain(const Accounts& accounts, std::span<const Cause> causes, const SitesByClass& sites_by_class,
             std::span<Leak> leaks) {
  if (!causes.empty()) Explainer(accounts, causes).explain(sites_by_class, leaks);
}

}  // namespace heapreel
