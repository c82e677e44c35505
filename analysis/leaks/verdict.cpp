#include "analysis/leaks/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/leaks/deaths_elsewhere.h"
#include "analysis/leaks/explain.h"
#include "analysis/leaks/not_leaks.h"
#include "analysis/leaks/parameters.h"
#include "analysis/leaks/tear_down.h"

namespace heapreel {
namespace {

using namespace leak_parameters;

constexpr std::size_t fewest_states = fewest_periods + 1;
constexpr std::size_t most_findings = 100;
constexpr std::size_t most_watched = 10;

/// A cause, before it is explained.
struct Suspect {
  Cause cause;
  Leak leak;
  bool is_leak = false;
  bool leaked_earlier = false;
};

class Judge {
 public:
  Judge(const OwnerTree& tree, const RunClock& clock, Departures& departures, const RunFacts& facts,
        const LeakOptions& options, std::set<AccountName> leaked_earlier)
      : holders_(tree),
        new_classes_(tree, clock),
        schedule_(clock, new_classes_.end_of_start_up()),
        accounts_(holders_, schedule_, departures, new_classes_),
        leaked_earlier_(std::move(leaked_earlier)),
        facts_(facts),
        capacity_(facts.capacity),
        report_{.out_of_memory = facts.out_of_memory, .horizon_seconds = options.horizon_seconds} {
    SizeHistory all;
    for (AccountId account = 0; account < accounts_.size(); ++account) {
      all += accounts_[account].history;
      Growth& growth = growths_.emplace_back(growth_of(accounts_[account].history, schedule_));
      // A stale word that points to a dead node of a queue seems to hold every later node. A longer run
      // tells.
      if (growth.course == Course::steady &&
          2 * static_cast<double>(accounts_[account].doubtful_bytes) > std::max(growth.net_bytes, 0.0))
        growth = {.is_of_entries = growth.is_of_entries,
                  .needs_longer = true,
                  .bytes = growth.net_bytes,
                  .net_bytes = growth.net_bytes};
    }
    report_.live = series_of(all, schedule_);
    whole_heap_ = growth_of(all, schedule_);
    measure_capacity();
    // An error that was only inferred must show in the heap.
    if (report_.out_of_memory && report_.out_of_memory->inferred &&
        capacity_.live_bytes < capacity_.heap_bytes / 2)
      report_.out_of_memory.reset();
    start_up_bytes_ = bytes_per_new_class * new_classes_.loaded_throughout(schedule_.window);
  }

  Judgement judge() {
    NotLeaks not_leaks(accounts_, growths_);
    std::vector<AccountId> growing;
    std::vector<AccountId> slowing;
    for (AccountId account = 0; account < accounts_.size(); ++account) {
      const Course course = growths_[account].course;
      if (caused_out_of_memory(account) || still_holds_earlier_leak(account)) {
        growing.push_back(account);
      } else if (course >= Course::slowing && !not_leaks.excuse(account, capacity_)) {
        const bool only_seems_to = course == Course::steady && only_seems_to_grow(account);
        if (only_seems_to) not_leaks.rule_out(account, NotALeak::sawtooth);
        (course == Course::steady && !only_seems_to ? growing : slowing).push_back(account);
      }
    }
    std::vector<Suspect> suspects;
    for (Cause& cause : find_causes(accounts_, growing, slowing)) {
      std::optional<Suspect> suspect = weigh(std::move(cause), not_leaks);
      if (suspect) suspects.push_back(std::move(*suspect));
    }
    report_findings(std::move(suspects), not_leaks);
    if (report_.findings.empty()) find_doubts(not_leaks);
    report_.ruled_out = not_leaks.list();
    conclude();
    if (report_.verdict == Verdict::inconclusive) name_what_grew_most(not_leaks);
    return {std::move(report_), std::move(leaking_)};
  }

 private:
  const RunClock& clock() const { return schedule_.clock; }
  const ClockPoint& start() const { return clock()[schedule_.window.start]; }

  void measure_capacity() {
    const OwnerTree& tree = holders_.tree();
    capacity_.live_bytes = static_cast<double>(report_.live.back().held.bytes);
    capacity_.threads = static_cast<double>(std::ranges::count(tree.roots(), RootKind::thread, &Root::kind));
    const std::vector<ObjectIndex>& classes = tree.snapshot().data().class_objects;
    capacity_.classes = static_cast<double>(std::ssize(classes) - std::ranges::count(classes, no_object));
    if (!facts_.direct_bytes) return;
    capacity_.used_direct_bytes = facts_.direct_bytes(clock().points().back().collection);
    capacity_.direct_bytes_gained = capacity_.used_direct_bytes - facts_.direct_bytes(start().collection);
  }

  bool is_heap_full() const {
    return capacity_.heap_bytes > 0 && capacity_.live_bytes >= full_heap_share * capacity_.heap_bytes;
  }

  /// When the heap has run out, whatever filled most of it is the finding, however suddenly it grew.
  bool caused_out_of_memory(AccountId account) const {
    const bool ran_out =
        report_.out_of_memory && !facts_.survived_error && report_.out_of_memory->resource == Resource::heap;
    return (ran_out || is_heap_full()) && growths_[account].net_bytes >= culprit_share * capacity_.live_bytes;
  }

  AccountName name_of(AccountId account) const {
    return {accounts_[account].holder.name, accounts_[account].context};
  }

  /// What leaked before the tear-down is measured again, whatever its course has become since.
  bool still_holds_earlier_leak(AccountId account) const {
    return growths_[account].net_bytes >= mentioned_growth_bytes &&
           leaked_earlier_.contains(name_of(account));
  }

  /// Growth that shows only in bytes may be due to deaths that were charged to other holders.
  bool only_seems_to_grow(AccountId account) {
    const Growth& growth = growths_[account];
    if (growth.is_of_entries || growth.net_bytes < mentioned_growth_bytes) return false;
    // Missing deaths would show as a gain in objects.
    if (accounts_[account].history.is_buffer()) return false;
    if (!deaths_elsewhere_) deaths_elsewhere_.emplace(accounts_);
    return deaths_elsewhere_->explain_growth_of(account);
  }

  /// The rate and the evidence of some accounts together.
  Leak measure(std::span<const AccountId> accounts, const SizeHistory& history) const {
    Leak leak{.from = start().collection, .to = clock().points().back().collection};
    GrowthEvidence& evidence = leak.evidence;
    evidence.seconds = std::max(schedule_.seconds(), 1e-6);
    evidence.states = std::ranges::count_if(
        clock().states(), [&](PointIndex state) { return state >= schedule_.window.start; });
    evidence.by_allocation_order = schedule_.window.is_read_between_states;
    evidence.arrived = history.arrived.amount;
    evidence.left = history.left.amount;
    evidence.classes_gained = history.arrived.classes - history.left.classes;
    evidence.native_objects_gained = history.arrived.native_objects - history.left.native_objects;
    double margin = 0;
    for (const AccountId account : accounts) {
      const Growth& growth = growths_[account];
      leak.growth_bytes_per_s += growth.bytes / evidence.seconds;
      margin += growth.bytes * growth.uncertainty / evidence.seconds;
      evidence.threads_gained += accounts_[account].threads_gained;
    }
    evidence.periods = growths_[accounts[0]].periods;
    evidence.low_bytes_per_s = leak.growth_bytes_per_s - margin;
    evidence.high_bytes_per_s = leak.growth_bytes_per_s + margin;
    leak.series = series_of(history, schedule_);
    const auto net = [](std::uint64_t arrived, std::uint64_t left) {
      return arrived - std::min(arrived, left);
    };
    leak.grown = {net(evidence.arrived.objects, evidence.left.objects),
                  net(evidence.arrived.bytes, evidence.left.bytes)};
    set_time_to_full(leak, capacity_);
    return leak;
  }

  bool matters(const Leak& leak) const { return leak.seconds_to_full.value_or(0) <= report_.horizon_seconds; }

  /// Empty if the cause turns out to be no growth of its own.
  std::optional<Suspect> weigh(Cause cause, NotLeaks& not_leaks) {
    // Holders whose count of entries grows come first, since they are the ones that keep the objects.
    std::ranges::stable_sort(cause.owners, std::greater(), [&](AccountId account) {
      return std::pair(growths_[account].is_of_entries, growths_[account].bytes);
    });
    // The dead alone can make a history rise, but they leave nothing to fix.
    const auto has_objects = [&](AccountId account) {
      const Levels survivors = accounts_[account].history.survivors(schedule_);
      return accounts_[account].heads > 0 ||
             std::reduce(survivors.begin() + schedule_.window.start + 1, survivors.end()) > 0;
    };
    if (std::ranges::none_of(cause.owners, has_objects)) return std::nullopt;
    std::vector<AccountId> all = cause.owners;
    all.insert(all.end(), cause.symptoms.begin(), cause.symptoms.end());
    const bool ran_out =
        std::ranges::any_of(all, [&](AccountId account) { return caused_out_of_memory(account); });
    const bool leaked_earlier =
        std::ranges::any_of(all, [&](AccountId account) { return still_holds_earlier_leak(account); });
    const bool is_counted =
        std::ranges::any_of(all, [&](AccountId account) { return growths_[account].is_of_entries; });
    SizeHistory history;
    for (const AccountId account : all) history += accounts_[account].history;
    Leak leak = measure(all, history);
    const Growth& growth = growths_[all[0]];
    const bool is_buffer = !is_counted && history.is_buffer();
    leak.kind = is_buffer           ? LeakKind::growing_buffer
                : growth.is_backlog ? LeakKind::backlog
                                    : LeakKind::never_released;
    leak.some_released = history.left.amount.bytes > history.left.array_bytes;
    leak.release_known = !facts_.follows_gap;
    double least = 0;
    for (const AccountId account : all)
      least += growths_[account].course == Course::steady ? growths_[account].least_bytes() : 0;
    const auto natives = std::max(leak.evidence.threads_gained, leak.evidence.native_objects_gained);
    leak.is_too_small =
        least <= 0 || (least < least_bytes && static_cast<double>(natives) < least_native_objects);
    if (ran_out) leak.seconds_to_full = 0;
    const bool is_leak = ran_out || (!leak.is_too_small && matters(leak));
    if (!is_leak && leak.growth_bytes_per_s * leak.evidence.seconds < mentioned_growth_bytes)
      return std::nullopt;
    if (is_leak && !ran_out && least < start_up_bytes_) {
      is_starting_ = true;
      not_leaks.rule_out(all[0], NotALeak::undecided);
      return std::nullopt;
    }
    return Suspect{std::move(cause), std::move(leak), is_leak, leaked_earlier};
  }

  void absorb(Leak& leak, const Leak& other) const {
    if (leak.class_name == other.class_name) leak.objects += other.objects;
    leak.freed += other.freed;
    leak.grown += other.grown;
    leak.growth_bytes_per_s += other.growth_bytes_per_s;
    leak.evidence.low_bytes_per_s += other.evidence.low_bytes_per_s;
    leak.evidence.high_bytes_per_s += other.evidence.high_bytes_per_s;
    leak.evidence.arrived += other.evidence.arrived;
    leak.evidence.left += other.evidence.left;
    if (leak.holders.size() == 1) leak.holders[0].freed_alone = leak.freed;
    set_time_to_full(leak, capacity_);
  }

  void report_findings(std::vector<Suspect> suspects, NotLeaks& not_leaks) {
    std::ranges::stable_sort(suspects, std::greater(), [](const Suspect& suspect) {
      return std::tuple(suspect.is_leak, !suspect.is_leak && suspect.leaked_earlier,
                        suspect.leak.growth_bytes_per_s);
    });
    const auto leaks =
        std::min<std::size_t>(std::ranges::count(suspects, true, &Suspect::is_leak), most_findings);
    std::vector<Cause> causes;
    std::vector<Leak> rows;
    for (Suspect& suspect : suspects) {
      if (rows.size() == leaks + most_watched) break;
      for (const std::vector<AccountId>* group : {&suspect.cause.owners, &suspect.cause.symptoms}) {
        for (const AccountId account : *group) {
          not_leaks.leave_out(account);
          if (suspect.is_leak) leaking_.insert(name_of(account));
        }
      }
      causes.push_back(std::move(suspect.cause));
      rows.push_back(std::move(suspect.leak));
    }
    explain(accounts_, causes, facts_.sites_by_class, rows);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      Leak& row = rows[index];

      // Several structures may grow behind one field.
      const auto has_it = [&](const Leak& earlier) {
        return std::ranges::count(earlier.holders, row.holders[0].name, &LeakHolder::name) > 0;
      };
      if (const auto earlier = std::ranges::find_if(report_.findings, has_it);
          earlier != report_.findings.end()) {
        absorb(*earlier, row);
        continue;
      }
      if (std::ranges::any_of(report_.watch, has_it)) continue;
      (index < leaks ? report_.findings : report_.watch).push_back(std::move(row));
    }
  }

  /// Growth that is unproven only for want of time or of states keeps the verdict from being clean, if it
  /// would matter.
  void find_doubts(NotLeaks& not_leaks) {
    for (AccountId account = 0; account < accounts_.size(); ++account) {
      const Growth& growth = growths_[account];
      const bool is_open = growth.is_disputed || (growth.course == Course::unproven &&
                                                  (growth.needs_longer || schedule_.window.is_sparse));
      if (!is_open || growth.net_bytes < doubted_bytes || not_leaks.excuse(account, capacity_)) continue;
      if (matters(measure({&account, 1}, accounts_[account].history)) &&
          (schedule_.window.is_sparse || !only_seems_to_grow(account)))
        not_leaks.rule_out(account, NotALeak::undecided);
    }
  }

  void name_what_grew_most(NotLeaks& not_leaks) {
    constexpr std::size_t most_named = 3;
    std::vector<AccountId> grown;
    for (AccountId account = 0; account < accounts_.size(); ++account) {
      if (growths_[account].net_bytes >= least_bytes && !not_leaks.excuse(account, capacity_))
        grown.push_back(account);
    }
    std::ranges::stable_sort(grown, std::greater(),
                             [&](AccountId account) { return growths_[account].net_bytes; });
    grown.resize(std::min(grown.size(), most_named));
    for (const AccountId account : grown) not_leaks.rule_out(account, NotALeak::undecided);
    report_.ruled_out = not_leaks.list();
  }

  void conclude() {
    const bool is_undecided =
        !report_.ruled_out.empty() && report_.ruled_out[0].reason == NotALeak::undecided;
    double explained = 0;
    for (const RuledOut& entry : report_.ruled_out)
      explained += entry.grew_steadily ? static_cast<double>(entry.grown_bytes) : 0;
    for (const Leak& watched : report_.watch) explained += static_cast<double>(watched.grown.bytes);
    const bool grows_as_a_whole = whole_heap_.course == Course::steady &&
                                  whole_heap_.least_bytes() - explained >
                                      std::max(unexplained_bytes, unexplained_share * capacity_.live_bytes);
    if (!report_.findings.empty()) {
      report_.verdict = Verdict::leak;
    } else if (report_.out_of_memory && !facts_.survived_error) {
      report_.doubt = "no one holder grew enough to explain it";
      report_.advice = "see what fills the heap with `heapreel top`; the limit may just be too low";
    } else if (is_starting_) {
      report_.doubt = "the program was still loading classes, and what grew may belong to its start-up";
    } else if (clock().states().size() < fewest_states || (is_undecided && schedule_.window.is_sparse)) {
      report_.doubt = "too few collections to tell growth from chance";
    } else if (is_undecided) {
      report_.doubt =
          fmt::format("{} has grown since {}, which is too short a time to tell a leak from filling up",
                      report_.ruled_out[0].holder, facts_.name_of(report_.ruled_out[0].since));
    } else if (grows_as_a_whole) {
      report_.doubt = "what is strongly held grows steadily, but no one holder does";
      report_.advice = "see what grew with `heapreel diff TRACE after:1 last --reachable --by class,site`";
    } else {
      report_.verdict = Verdict::clean;
    }
    if (report_.verdict == Verdict::inconclusive && report_.advice.empty()) {
      report_.advice =
          "watch the running JVM under steady load with `heapreel leaks --pid PID`, which needs no restart "
          "and no collection";
    }
    const double needed = report_.verdict == Verdict::leak ? settling_seconds : 2 * settling_seconds;
    report_.settled = report_.verdict != Verdict::inconclusive && !schedule_.window.is_sparse &&
                      schedule_.seconds() >= needed;
  }

  Holders holders_;
  NewClasses new_classes_;
  Schedule schedule_;
  Accounts accounts_;
  std::set<AccountName> leaked_earlier_;  ///< Before the tear-down.
  std::set<AccountName> leaking_;
  const RunFacts& facts_;
  Capacity capacity_;
  LeakReport report_;
  std::vector<Growth> growths_;  ///< By account.
  Growth whole_heap_;
  std::optional<DeathsElsewhere> deaths_elsewhere_;  ///< Made when first needed.
  double start_up_bytes_ = 0;                        ///< The growth that loading classes may explain.
  bool is_starting_ = false;
};

}  // namespace

OwnerTreeOptions leak_tree_options() { return {.hold_queued_finalizers = true}; }

Judgement judge(const OwnerTree& tree, const RunClock& clock, Departures departures, const RunFacts& facts,
                const LeakOptions& options, const std::optional<Judgement>& before_exit) {
  if (!before_exit) return Judge(tree, clock, departures, facts, options, {}).judge();
  Judgement last = Judge(tree, clock, departures, facts, options, before_exit->leaking).judge();
  last.report = across_tear_down(before_exit->report, std::move(last.report));
  return last;
}

}  // namespace heapreel
