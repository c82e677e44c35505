#include "analysis/leaks/deaths_elsewhere.h"

#include <algorithm>
#include <functional>

namespace heapreel {

using namespace leak_parameters;

DeathsElsewhere::DeathsElsewhere(const Accounts& accounts) : accounts_(accounts) {
  const Schedule& schedule = accounts.schedule();
  const RunClock& clock = schedule.clock;
  bounds_.fill(clock.last());
  bounds_[0] = schedule.window.start;
  for (std::size_t part = 1; part < compared_parts; ++part) {
    const double due =
        clock[bounds_[0]].seconds + schedule.seconds() * static_cast<double>(part) / compared_parts;
    const auto state = std::ranges::find_if(
        clock.states(), [&](PointIndex each) { return each >= bounds_[0] && clock[each].seconds >= due; });
    if (state != clock.states().end()) bounds_.at(part) = *state;
  }
  count_new_objects();
  sum_up_deaths();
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

void DeathsElsewhere::sum_up_deaths() {
  const Departures& departures = accounts_.departures();
  Classes classes;
  for (std::size_t index = 0; index < departures.all().size(); ++index) {
    const Departure& dead = departures.all()[index];
    const auto bytes_at = [&](PointIndex point) {
      return dead.birth <= point && point <= dead.last_state ? static_cast<double>(dead.weight.amount.bytes)
                                                             : 0;
    };
    const AccountId account = accounts_.of_departure(index);
    if (account == no_account || std::ranges::none_of(bounds_, bytes_at)) continue;
    const auto [loser, is_first] = losers_.try_emplace(account);
    if (is_first) loser->second.gain = gain_of(account);
    const std::span<const ClassId> group = departures.classes_with(dead);
    classes.assign(group.begin(), group.end());
    ByPart& loss = loser->second.losses[classes];
    for (std::size_t part = 0; part < compared_parts; ++part)
      loss.at(part) += bytes_at(bounds_.at(part)) - bytes_at(bounds_.at(part + 1));
  }
}

DeathsElsewhere::ByPart DeathsElsewhere::gain_of(AccountId account) const {
  const Levels levels = accounts_[account].history.levels(accounts_.schedule(), SizeHistory::all_bytes);
  ByPart gain{};
  for (std::size_t part = 0; part < compared_parts; ++part)
    gain.at(part) = levels[bounds_.at(part + 1)] - levels[bounds_.at(part)];
  return gain;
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

double DeathsElsewhere::explained_bytes(AccountId account) const {
  ByPart lost{};
  for (const auto& [other, loser] : losers_) {
    if (other == account) continue;
    ByPart alike{};
    for (const auto& [classes, loss] : loser.losses) {
      if (are_alike(classes, account)) std::ranges::transform(alike, loss, alike.begin(), std::plus());
    }
    // A holder that replaces what it loses has been charged with both, and so has lost nothing.
    for (std::size_t part = 0; part < compared_parts; ++part)
      lost.at(part) += std::min(alike.at(part), std::max(-loser.gain.at(part), 0.0));
  }
  // However large a loss is, it explains only the gain in its own part of the window.
  const ByPart gain = gain_of(account);
  double explained = 0;
  for (std::size_t part = 0; part < compared_parts; ++part)
    explained += std::max(std::min(lost.at(part), gain.at(part)), 0.0);
  return explained;
}

}  // namespace heapreel
