#include "analysis/leaks/deaths_elsewhere.h"

#include "analysis/leaks/assessment.h"
#include "analysis/leaks/parameters.h"

namespace heapreel {

using namespace leak_parameters;

DeathsElsewhere::DeathsElsewhere(const Accounts& accounts) : accounts_(accounts) {
  count_new_objects();
  sort_deaths();
}

void DeathsElsewhere::count_new_objects() {
  const OwnerTree& tree = accounts_.tree();
  const Snapshot& snapshot = tree.snapshot();
  new_objects_.resize(snapshot.catalog().classes.size());
  for (ObjectIndex object = 0; object < snapshot.size(); ++object) {
    if (!tree.reaches(object) || !takes_room(tree.strength(object)) || !accounts_.is_new(object)) continue;
    NewObjects& objects = new_objects_[raw(snapshot.class_id(object))];
    ++objects.count;
    ++objects.by_account[accounts_.of(object)];
  }
}

void DeathsElsewhere::sort_deaths() {
  const Schedule& schedule = accounts_.schedule();
  const Departures& departures = accounts_.departures();
  Classes classes;
  for (std::size_t index = 0; index < departures.all().size(); ++index) {
    const Departure& dead = departures.all()[index];
    if (dead.last_state < schedule.window.start) continue;
    const std::span<const ClassId> group = departures.classes_with(dead);
    classes.assign(group.begin(), group.end());
    Deaths& deaths = deaths_[accounts_.of_departure(index)][classes];
    deaths.departures.push_back(&dead);
    if (!schedule.is_new(dead.birth)) deaths.lost_objects += static_cast<double>(dead.weight.amount.objects);
  }
}

/// Takes the mean, over the classes, of the account's share of their new objects. A class that many accounts
/// have, such as String, says less and so weighs less.
bool DeathsElsewhere::are_alike(const Classes& classes, AccountId account) const {
  double shares = 0;
  double weights = 0;
  for (const ClassId type : classes) {
    const NewObjects& objects = new_objects_[raw(type)];
    if (objects.count == 0) continue;
    const double weight = 1 / static_cast<double>(objects.by_account.size());
    weights += weight;
    if (const auto own = objects.by_account.find(account); own != objects.by_account.end())
      shares += weight * own->second / objects.count;
  }
  return shares > alike_share * weights;
}

/// A cache that replaces its entries has deaths of its own. A stack has none: it only outlasts other holders.
bool DeathsElsewhere::has_replaced(AccountId account, double lost_objects) const {
  return account != no_account && accounts_[account].holder.kind != Holder::Kind::local &&
         -accounts_[account].history.objects_gained() < explained_share * lost_objects;
}

bool DeathsElsewhere::explain_growth_of(AccountId account) const {
  std::vector<const Deaths*> missing;
  double explained = 0;
  for (const auto& [other, by_classes] : deaths_) {
    if (other == account) continue;
    std::vector<const Deaths*> alike;
    double lost = 0;
    for (const auto& [classes, deaths] : by_classes) {
      if (!are_alike(classes, account)) continue;
      alike.push_back(&deaths);
      lost += deaths.lost_objects;
    }
    if (has_replaced(other, lost)) continue;
    missing.insert(missing.end(), alike.begin(), alike.end());
    explained += lost;
  }

  SizeHistory history = accounts_[account].history;
  if (explained <= explained_share * history.objects_gained()) return false;
  for (const Deaths* deaths : missing) {
    for (const Departure* dead : deaths->departures)
      history.add(accounts_.schedule(), dead->weight, false, dead->birth, dead->last_state);
  }
  return growth_of(history, accounts_.schedule()).course != Course::steady;
}

}  // namespace heapreel
