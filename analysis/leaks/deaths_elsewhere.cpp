#include "analysis/leaks/deaths_elsewhere.h"

#include "analysis/leaks/parameters.h"

namespace heapreel {
namespace {

/// The live objects of one class that were born in the window.
struct NewObjects {
  double all = 0;
  double in_account = 0;
};

std::vector<NewObjects> count_by_class(const Accounts& accounts, AccountId account) {
  const OwnerTree& tree = accounts.tree();
  const Snapshot& snapshot = tree.snapshot();
  std::vector<NewObjects> counts(snapshot.catalog().classes.size());
  for (ObjectIndex object = 0; object < snapshot.size(); ++object) {
    if (!tree.holds_strongly(object) || !accounts.is_new(object)) continue;
    NewObjects& count = counts[raw(snapshot.class_id(object))];
    ++count.all;
    count.in_account += accounts.of(object) == account ? 1 : 0;
  }
  return counts;
}

/// A class without new objects says nothing either way.
bool are_alike(std::span<const ClassId> classes, const std::vector<NewObjects>& counts) {
  double shares = 0;
  double known = 0;
  for (const ClassId type : classes) {
    const NewObjects& count = counts[raw(type)];
    if (count.all == 0) continue;
    shares += count.in_account / count.all;
    ++known;
  }
  return shares > leak_parameters::alike_share * known;
}

}  // namespace

SizeHistory deaths_elsewhere(const Accounts& accounts, AccountId account) {
  const std::vector<NewObjects> counts = count_by_class(accounts, account);
  const Departures& departures = accounts.departures();
  SizeHistory history;
  for (std::size_t index = 0; index < departures.all().size(); ++index) {
    const Departure& departure = departures.all()[index];
    if (accounts.of_departure(index) != account && are_alike(departures.classes_with(departure), counts))
      history.add(accounts.schedule(), departure.weight, false, departure.birth, departure.last_state);
  }
  return history;
}

}  // namespace heapreel
