#include "analysis/leaks/causes.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>

#include "analysis/leaks/parameters.h"

namespace heapreel {
namespace {

using namespace leak_parameters;

struct Links {
  double all = 0;
  double strong = 0;
};
/// By the account that refers, and the one that has the new object.
using LinkTable = std::map<std::pair<AccountId, AccountId>, Links>;

/// Each new object counts once for each other account that refers to it, however often that does.
LinkTable count_links(const Accounts& accounts, const std::vector<bool>& is_growing) {
  const OwnerTree& tree = accounts.tree();
  std::vector<bool> is_target(tree.graph().size());
  for (ObjectIndex object = 0; object < is_target.size(); ++object)
    is_target[object] =
        accounts.of(object) != no_account && is_growing[accounts.of(object)] && accounts.is_new(object);

  using Reference = std::tuple<AccountId, ObjectIndex, Strength>;
  tbb::enumerable_thread_specific<std::vector<Reference>> found;
  tbb::parallel_for(tbb::blocked_range<ObjectIndex>(0, is_target.size()), [&](const auto& range) {
    std::vector<Reference>& references = found.local();
    for (ObjectIndex object = range.begin(); object < range.end(); ++object) {
      if (!tree.holds_strongly(object)) continue;
      tree.graph().for_each_edge(object, [&](const Edge& edge) {
        if (is_target[edge.target] && accounts.of(edge.target) != accounts.of(object))
          references.emplace_back(accounts.of(object), edge.target, edge.strength);
      });
    }
  });
  std::vector<Reference> all;
  for (const std::vector<Reference>& some : found) all.insert(all.end(), some.begin(), some.end());
  std::ranges::sort(all);
  LinkTable table;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto [from, target, strength] = all[index];
    if (index > 0 && std::get<0>(all[index - 1]) == from && std::get<1>(all[index - 1]) == target) continue;
    Links& links = table[{from, accounts.of(target)}];
    ++links.all;
    links.strong += strength == Strength::strong ? 1 : 0;
  }
  return table;
}

/// About how many things it gained, or replaced if their number stayed the same. An entry is mostly several
/// objects.
double things_gained(const Account& account) {
  const SizeHistory& history = account.history;
  if (account.threads_gained > 0) return static_cast<double>(account.threads_gained);
  const double objects = history.objects_gained();
  const auto entries = static_cast<double>(history.arrived.entries - history.left.entries);
  if (entries > 0) return std::max(1.0, std::min(entries, std::max(objects, entries / objects_in_an_entry)));
  const double things = std::max(1.0, objects / objects_in_an_entry);
  return account.new_entries > 0 ? std::min(things, static_cast<double>(account.new_entries)) : things;
}

}  // namespace

std::vector<Cause> find_causes(const Accounts& accounts, std::span<const AccountId> growing,
                               std::span<const AccountId> slowing) {
  if (growing.empty()) return {};
  std::vector<bool> is_growing(accounts.size());
  for (const AccountId account : growing) is_growing[account] = true;
  boost::disjoint_sets_with_storage<> sets(accounts.size());
  std::vector<bool> is_symptom(accounts.size());

  std::vector<bool> can_join = is_growing;
  for (const AccountId account : slowing) can_join[account] = true;
  for (const auto& [pair, links] : count_links(accounts, can_join)) {
    const auto [from, to] = pair;
    if (!is_growing[from] && !is_growing[to]) continue;
    const double fewer = std::min(things_gained(accounts[from]), things_gained(accounts[to]));
    if (!can_join[from] || links.all < std::max(2.0, shared_share * fewer)) continue;
    sets.union_set(from, to);
    if (links.strong < links.all / 2) is_symptom[from] = true;
  }
  for (const AccountId account : growing) {
    for (AccountId upper = accounts[account].above; upper != no_account; upper = accounts[upper].above) {
      // Below a holder with ever more entries, there are ever more of this one.
      const bool multiplies =
          accounts[upper].holder.declared_by != ClassId::none && accounts[account].heads > 1;
      if (!is_growing[upper] || !(multiplies || accounts[upper].holder.name == accounts[account].holder.name))
        continue;
      sets.union_set(account, upper);
      is_symptom[account] = true;
    }
  }

  std::map<std::size_t, Cause> by_set;
  for (const AccountId account : growing) {
    Cause& cause = by_set[sets.find_set(account)];
    (is_symptom[account] ? cause.symptoms : cause.owners).push_back(account);
  }
  for (const AccountId account : slowing) {
    if (const auto found = by_set.find(sets.find_set(account)); found != by_set.end())
      (is_symptom[account] ? found->second.symptoms : found->second.owners).push_back(account);
  }
  std::vector<Cause> causes;
  for (auto& [set, cause] : by_set) {
    if (cause.owners.empty()) std::swap(cause.owners, cause.symptoms);
    causes.push_back(std::move(cause));
  }
  return causes;
}

}  // namespace heapreel
