#include "analysis/leaks/not_leaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/leaks/parameters.h"

namespace heapreel {

using namespace leak_parameters;

std::optional<NotLeaks::Reason> NotLeaks::described(const Account& account) const {
  const Structures& structures = accounts_.tree().structures();
  const Description* line = structures.exemption(account.holder.name);
  if (line == nullptr && !account.context.empty()) {
    // A line about a field covers the container behind it, but not the fields of its entries. `ignore` covers
    // all.
    line = structures.exemption(account.context);
    const bool is_container =
        name_of(account) == account.context || account.heads <= accounts_[account.above].heads;
    if (line != nullptr && line->kind == Description::Kind::bounded && !is_container) line = nullptr;
  }
  if (line == nullptr) return std::nullopt;
  return Reason{line->kind == Description::Kind::ignore ? NotALeak::ignored : NotALeak::bounded,
                line->reason};
}

/// An array that is never replaced holds at most its length, and a field of old objects at most one object
/// each. That is a comfort only if the heap has room for them all.
std::optional<NotLeaks::Reason> NotLeaks::has_fixed_slots(AccountId id, const Capacity& capacity) {
  const Account& account = accounts_[id];
  const auto filled = static_cast<double>(account.slots_filled);
  if (account.can_expand || static_cast<double>(account.added_to_taken_slots) > refilled_share * filled ||
      filled < fewest_slots || account.holder.declared_by == ClassId::none)
    return std::nullopt;
  if (accounts_.tree().structures().is_growable(account.holder.name)) return std::nullopt;
  auto slots = static_cast<double>(account.array_slots);
  auto taken = static_cast<double>(account.array_slots_taken);
  if (slots == 0) {
    const Snapshot& snapshot = accounts_.tree().snapshot();
    if (instances_.empty()) {
      instances_.resize(snapshot.catalog().classes.size());
      for (const ObjectIndex object : accounts_.tree().order()) ++instances_[raw(snapshot.class_id(object))];
    }
    slots = account.holder.kind == Holder::Kind::field
                ? static_cast<double>(instances_[raw(account.owner_class)])
                : 0;
    taken = static_cast<double>(account.heads);
  }
  const double to_come = (slots - taken) * growths_[id].bytes / filled;
  if (taken >= slots ||
      (capacity.heap_bytes > 0 && to_come > (capacity.heap_bytes - capacity.live_bytes) * bounded_heap_share))
    return std::nullopt;
  return Reason{NotALeak::bounded, fmt::format("{} of its {} slots are taken", taken, slots)};
}

bool NotLeaks::excuse(AccountId id, const Capacity& capacity) {
  const Account& account = accounts_[id];
  const SizeHistory& history = account.history;
  const Levels entries = history.levels(accounts_.schedule(), SizeHistory::entries);
  const double new_entries = entries.back() - entries[accounts_.schedule().window.start] +
                             static_cast<double>(account.new_finalizable);
  // Clearing helps only if the program then removes the entries. Those still to be cleared say nothing about
  // that, so the stale ones must also be outnumbered by those that have gone or are in use. The last one on
  // the collector's list always looks stale.
  const bool is_purged = static_cast<double>(account.stale_references) <=
                         1 + std::min(stale_share * static_cast<double>(account.new_references),
                                      static_cast<double>(account.dead_objects + account.live_references));
  const bool is_clearable =
      (is_purged && static_cast<double>(account.new_references) >= std::max(new_entries / 2, 2.0)) ||
      (account.new_soft_bytes > history.arrived.amount.bytes && account.new_generated_classes == 0);
  const auto generated = static_cast<double>(account.new_generated_classes);
  const bool only_loads_code = account.holder.name.ends_with("loaded classes") &&
                               (generated < least_native_objects || 2 * generated < history.arrived.classes);
  std::optional<Reason> reason = described(account);
  if (!reason && only_loads_code) reason = {NotALeak::bounded, "classes and their constants are loaded once"};
  if (!reason && is_clearable) reason = {NotALeak::weak_cache};
  if (!reason && growths_[id].course == Course::steady && growths_[id].follows_load)
    reason = {NotALeak::rising_load};
  if (!reason) reason = has_fixed_slots(id, capacity);
  if (reason) reasons_[id] = *reason;
  return reason.has_value();
}

std::string NotLeaks::name_of(const Account& account) const {
  const bool is_platforms = account.holder.kind == Holder::Kind::field &&
                            account.holder.declared_by != ClassId::none &&
                            accounts_.tree().structures()[account.holder.declared_by].platform;
  return is_platforms && !account.context.empty() ? account.context : account.holder.name;
}

std::vector<RuledOut> NotLeaks::list() const {
  const Schedule& schedule = accounts_.schedule();
  const OwnerTree& tree = accounts_.tree();
  const Snapshot& snapshot = tree.snapshot();

  // An old entry's fields have accounts of their own, but a reader thinks of them as part of the container.
  std::vector<AccountId> container(accounts_.size());
  std::vector<SizeHistory> histories(accounts_.size());
  std::vector<std::uint64_t> soft_bytes(accounts_.size());
  for (AccountId id = 0; id < accounts_.size(); ++id) {
    const Account& account = accounts_[id];
    const bool stands_alone = account.above == no_account || account.holder.kind != Holder::Kind::field ||
                              account.heads <= 1 || reasons_.contains(id) ||
                              growths_[id].course != Course::unproven;
    container[id] = stands_alone ? id : container[account.above];
    histories[container[id]] += account.history;
    soft_bytes[container[id]] += account.soft_bytes;
  }

  std::vector<RuledOut> entries;
  for (AccountId id = 0; id < accounts_.size(); ++id) {
    const Account& account = accounts_[id];
    if (container[id] != id || left_out_.contains(id)) continue;
    const Growth& growth = growths_[id];
    const auto reason = reasons_.find(id);
    const bool is_listed = (reason != reasons_.end() || growth.course >= Course::slowing) &&
                           growth.bytes >= mentioned_growth_bytes;
    const Levels bytes = histories[id].levels(schedule, SizeHistory::all_bytes);
    double peak = 0;
    for (const PointIndex state : schedule.clock.states()) peak = std::max(peak, bytes[state]);
    const auto soft = static_cast<double>(soft_bytes[id]);
    if (!is_listed && (peak + soft < mentioned_bytes || account.holder.kind == Holder::Kind::other)) continue;

    auto [kind, since] = shape_of(histories[id], schedule);
    if (is_listed || soft > peak) since = schedule.window.start;
    if (soft > peak) kind = NotALeak::weak_cache;
    if (growth.course == Course::slowing) kind = NotALeak::slowing;
    if (is_listed && growth.course == Course::steady) kind = NotALeak::minor;
    if (reason != reasons_.end()) kind = reason->second.kind;
    entries.push_back({name_of(account), kind, static_cast<std::uint64_t>(peak + soft),
                       schedule.clock[since].collection, series_of(histories[id], schedule),
                       std::llround(bytes.back() - bytes[since]),
                       is_listed && growth.course >= Course::slowing && kind != NotALeak::sawtooth,
                       reason == reasons_.end() ? "" : reason->second.detail});
  }
  std::uint64_t garbage = 0;
  for (ObjectIndex object = 0; object < snapshot.size(); ++object)
    garbage += tree.reaches(object) ? 0 : snapshot.bytes(object);
  if (static_cast<double>(garbage) >= mentioned_bytes)
    entries.push_back({"", NotALeak::uncollected, garbage});

  std::ranges::stable_sort(entries, std::greater(), [](const RuledOut& entry) {
    const bool is_undecided = entry.reason == NotALeak::undecided;
    return std::pair(is_undecided, is_undecided ? entry.grown_bytes : static_cast<std::int64_t>(entry.bytes));
  });
  std::set<std::pair<std::string, NotALeak>> seen;
  std::erase_if(entries,
                [&](const RuledOut& entry) { return !seen.emplace(entry.holder, entry.reason).second; });
  return entries;
}

}  // namespace heapreel
