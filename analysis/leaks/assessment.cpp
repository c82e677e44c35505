#include "analysis/leaks/assessment.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analysis/leaks/parameters.h"

namespace heapreel {
namespace {

using namespace leak_parameters;
using Clock = double ClockPoint::*;

/// The heap bytes of one element of an array, at the least.
constexpr double element_bytes = 4;

enum class Way : std::uint8_t { whole_window, later_part, long_lived, steps, between_states };
/// Whether growth keeps its rate, by both clocks together.
enum class Pace : std::uint8_t { constant, slowing, disputed };

/// One way of reading a history, by one clock.
struct Look {
  Trend trend;
  Way way;
  Clock clock;
  double bytes_per_rate;  ///< Turns the trend's rate into bytes gained in the window.
  bool is_of_entries;

  /// The part of the window that its fall is measured over.
  double share() const {
    return 1 - (way == Way::later_part ? warm_up_share : way == Way::long_lived ? long_lived_share : 0);
  }
  double error_for_window() const { return trend.fall_error / share(); }
};

class Assessor {
 public:
  Assessor(const SizeHistory& history, const Schedule& schedule)
      : history_(history),
        schedule_(schedule),
        clock_(schedule.clock),
        start_(schedule.window.start),
        bytes_(history.levels(schedule, SizeHistory::bytes)),
        entries_(history.levels(schedule, SizeHistory::entries)) {}

  Growth assess() {
    growth_.net_bytes = gain(bytes_) + element_bytes * gain(entries_);
    read_by(&ClockPoint::seconds);
    read_by(&ClockPoint::allocated_bytes);
    choose();
    if (growth_.course == Course::unproven) {
      growth_.bytes = growth_.net_bytes;
      growth_.needs_longer = rises_late() || may_rise_in_steps();
      return growth_;
    }
    tell_backlog();
    return growth_;
  }

 private:
  double gain(const Levels& levels) const { return levels.back() - levels[start_]; }

  /// The point that leaves this share of the window after it.
  PointIndex last_part(Clock clock, double share) const {
    const double from = std::lerp(clock_.points().back().*clock, clock_[start_].*clock, share);
    return std::max<PointIndex>(
        start_, std::ranges::lower_bound(clock_.points(), from, {}, clock) - clock_.points().begin());
  }

  /// `from`, or an earlier point of the window if that leaves fewer than `count` states.
  PointIndex with_states(PointIndex from, std::size_t count) const {
    const std::vector<PointIndex>& states = clock_.states();
    return std::max(start_, std::min(from, states[states.size() - std::min(count, states.size())]));
  }

  std::vector<Reading> readings(const Levels& levels, Clock clock, PointIndex from,
                                bool between_states) const {
    std::vector<Reading> found;
    for (PointIndex point = from; point <= clock_.last(); ++point) {
      if (clock_[point].is_state || between_states) found.push_back({clock_[point].*clock, levels[point]});
    }
    return found;
  }

  /// A late start of the growth, or a late end of the warm-up, spoils the whole window but not its later
  /// part.
  Trend read_later_part(const Levels& levels, Clock clock) const {
    const Trend later = trend_of(readings(levels, clock, last_part(clock, 1 - warm_up_share), false));
    return later.periods >= fewest_periods ? later : Trend{};
  }

  /// The last ids of all are left out: they are the unused ends of allocation buffers, or the program's exit.
  Trend read_between_states(Clock clock) const {
    std::vector<Reading> all = readings(bytes_, clock, start_, true);
    all.resize(all.size() - all.size() / periods);
    return bytes_.back() >= all.back().level ? trend_of(all) : Trend{};
  }

  Trend read_steps(const Levels& levels, Clock clock, StepTime known) const {
    const auto first = std::ranges::lower_bound(clock_.states(), start_) - clock_.states().begin();
    return trend_of_steps(readings(levels, clock, 0, false), first, known);
  }

  /// What is short-lived only adds noise. But entries also grow old in a cache that has long been full, so
  /// this reading counts only if the plain one leaves room for it.
  Trend read_long_lived(SizeHistory::Series series, const Levels& all, Clock clock) const {
    if (history_.left.amount.objects == 0) return {};
    const Levels levels = history_.levels(schedule_, series);
    Trend trend =
        trend_of(readings(levels, clock, std::max(schedule_.long_lived_from[start_], start_), false));
    // The entries from before the window were counted too, though their bytes were not.
    if (trend.periods < fewest_periods && series == SizeHistory::long_lived_entries)
      trend = trend_of(readings(levels, clock, start_, false));
    const Trend plain =
        trend_of(readings(all, clock, with_states(last_part(clock, 0.5), fewest_periods), false));
    const bool fits = plain.rate + plain.margin >= trend.rate - trend.margin;
    return fits && trend.periods >= fewest_periods ? trend : Trend{};
  }

  double bytes_below_an_entry() const {
    const Weight& arrived = history_.arrived;
    const double entries = std::max(static_cast<double>(arrived.entries), gain(entries_));
    if (entries < 1) return 0;
    // Arrays do not show how many elements arrived, so only their net gain can be divided. Those that came
    // and went in an old array are not counted, and those of a replaced array are counted again in each copy.
    double rise = gain(entries_);
    for (const PointIndex state : clock_.states()) {
      if (state > start_) rise = std::max(rise, entries_.back() - entries_[state]);
    }
    const double net = std::max(gain(bytes_), 0.0) / std::max(rise, 1.0);
    if (arrived.entries == 0) return net;
    const double gross = static_cast<double>(arrived.amount.bytes - arrived.array_bytes) / entries;
    return history_.left.elements > history_.left.entries / 2 ? std::max(gross, net) : gross;
  }

  void read_by(Clock clock) {
    const double length = clock_.points().back().*clock - clock_[start_].*clock;
    const double per_entry = element_bytes + bytes_below_an_entry();
    const auto of_bytes = [&](Way way, const Trend& trend) {
      looks_.push_back({trend, way, clock, length, false});
    };
    const auto of_entries = [&](Way way, const Trend& trend) {
      looks_.push_back({trend, way, clock, length * per_entry, true});
    };
    of_bytes(Way::whole_window, trend_of(readings(bytes_, clock, start_, false)));
    of_entries(Way::whole_window, trend_of(readings(entries_, clock, start_, false)));
    of_bytes(Way::later_part, read_later_part(bytes_, clock));
    of_entries(Way::later_part, read_later_part(entries_, clock));
    of_bytes(Way::long_lived, read_long_lived(SizeHistory::long_lived_bytes, bytes_, clock));
    of_entries(Way::long_lived, read_long_lived(SizeHistory::long_lived_entries, entries_, clock));
    // Before the window, only a holder's own structure was charged to it.
    if (std::ranges::max(entries_) > 0) {
      of_entries(Way::steps, read_steps(entries_, clock, StepTime::at_reading));
    } else {
      const bool is_replaced = history_.is_buffer() && history_.left.amount.objects > 0;
      of_bytes(Way::steps,
               read_steps(bytes_, clock, is_replaced ? StepTime::between_readings : StepTime::at_reading));
    }
    if (schedule_.window.is_read_between_states) of_bytes(Way::between_states, read_between_states(clock));
  }

  /// Of the looks by one clock that show growth, the one that says most exactly whether it slows.
  const Look* sharpest(Clock clock) const {
    const Look* found = nullptr;
    for (const Look& look : looks_) {
      if (look.clock != clock || look.trend.course < Course::slowing) continue;
      if (found == nullptr || look.error_for_window() < found->error_for_window()) found = &look;
    }
    return found;
  }

  /// True if a look shows no slowing, while the same levels slow by the other clock. The two falls must
  /// differ by more than chance, or by as much as counts as slowing: the looks share most of their noise,
  /// however large it is.
  bool depends_on_clock(const Look& steady) const {
    if (steady.trend.course != Course::steady) return false;
    const double clearly_more = std::min(steady.trend.most_fall(), steady.trend.fall + slowing_share);
    return std::ranges::any_of(looks_, [&](const Look& other) {
      return other.way == steady.way && other.is_of_entries == steady.is_of_entries &&
             other.trend.course == Course::slowing && other.trend.fall > clearly_more;
    });
  }

  /// True if the clock of the look that sees no slowing cannot be dismissed: that look is the sharper of the
  /// two, or the slowing depends on the clock.
  bool contradicts(const Look& steady, const Look& slowing) const {
    if (steady.trend.fall <= slowing_share && steady.error_for_window() <= slowing.error_for_window())
      return true;
    return std::ranges::any_of(
        looks_, [&](const Look& look) { return look.clock == steady.clock && depends_on_clock(look); });
  }

  /// One clock may see slowing where the other does not. A load that eases off slows a leak by the time of
  /// day, so then the sharper look decides. A load that rises hides a cache's slowing from the time of day,
  /// so only a rate that is clearly constant in time outweighs slowing by the bytes allocated. Less clear
  /// cases are disputed: a leak that makes each request allocate more looks just like that cache.
  Pace pace() const {
    const Look* by_time = sharpest(&ClockPoint::seconds);
    const Look* by_work = sharpest(&ClockPoint::allocated_bytes);
    const bool slows_by_time = by_time != nullptr && by_time->trend.course == Course::slowing;
    const bool slows_by_work = by_work != nullptr && by_work->trend.course == Course::slowing;
    if (!slows_by_time && !slows_by_work) return Pace::constant;
    if (by_time == nullptr || by_work == nullptr || slows_by_time == slows_by_work) return Pace::slowing;

    const Trend& time = by_time->trend;
    const Trend& work = by_work->trend;
    if (slows_by_work) {
      if (std::abs(time.fall) + likely_errors * time.fall_error < slowing_share * by_time->share())
        return Pace::constant;
      return contradicts(*by_time, *by_work) ? Pace::disputed : Pace::slowing;
    }
    if (work.most_fall() < slowing_share || work.fall_error <= time.fall_error) return Pace::constant;
    return contradicts(*by_work, *by_time) ? Pace::disputed : Pace::slowing;
  }

  void choose() {
    for (Look& look : looks_) {
      // Ages are known only roughly between two states, and a buffer's copies speed up the clock.
      Trend& trend = look.trend;
      const bool is_rough = look.way == Way::long_lived || history_.is_buffer();
      if (!is_rough || trend.course != Course::slowing || trend.fall >= rough_slowing_share) continue;
      trend.course = Course::steady;
      trend.fall_error = trend.fall / slowing_errors;
    }
    for (const Look& look : looks_) growth_.course = std::max(growth_.course, look.trend.course);
    const Pace found = pace();
    if (found != Pace::constant) growth_.course = Course::slowing;
    growth_.is_disputed = found == Pace::disputed;
    std::erase_if(looks_, [&](const Look& look) { return look.trend.course != growth_.course; });
    if (growth_.course == Course::unproven) return;
    // Where both the entries and the bytes show the growth, the bytes say how much.
    const Look& best = *std::ranges::min_element(looks_, {}, [](const Look& look) {
      return std::pair(look.is_of_entries, look.trend.margin / look.trend.rate);
    });
    growth_.is_of_entries = std::ranges::any_of(looks_, &Look::is_of_entries);
    growth_.bytes = best.trend.rate * best.bytes_per_rate;
    if (!best.is_of_entries && growth_.is_of_entries && history_.arrived.array_bytes > 0)
      growth_.bytes += element_bytes * std::max(gain(entries_), 0.0);
    growth_.uncertainty = std::min(best.trend.margin / best.trend.rate, 1.0);
    // A rough reading of the bytes does not undo what a sharp one of the entries has proven.
    for (const Look& look : looks_) {
      const double least = (look.trend.rate - look.trend.margin) * look.bytes_per_rate;
      const double its_own = look.trend.margin / look.trend.rate;
      growth_.uncertainty = std::min(growth_.uncertainty, std::max(its_own, 1 - least / growth_.bytes));
    }
    growth_.periods = best.trend.periods;
  }

  /// True if it rose through both halves of the window's last part, to more than it ever held before.
  bool rises_late() const {
    constexpr std::size_t fewest_readings = 3;
    const PointIndex from = with_states(last_part(&ClockPoint::seconds, warm_up_share), fewest_readings);
    const std::vector<Reading> late = readings(bytes_, &ClockPoint::seconds, from, false);
    if (late.size() < fewest_readings || !std::ranges::is_sorted(late, {}, &Reading::level)) return false;
    double earlier_peak = bytes_[start_];
    for (const PointIndex state : clock_.states()) {
      if (state < from) earlier_peak = std::max(earlier_peak, bytes_[state]);
    }
    const double rise = late.back().level - late.front().level;
    const auto keeps_pace = [&](const Reading& first, const Reading& last) {
      return last.level - first.level >
             rise / 2 * (last.time - first.time) / (late.back().time - late.front().time);
    };
    const Reading& last_but_one = late[late.size() - 2];
    return keeps_pace(late.front(), last_but_one) && keeps_pace(late[late.size() / 2], late.back()) &&
           late.back().level > last_but_one.level && late.back().level - earlier_peak > rise / 2;
  }

  /// True if it gained a few entries, which may have come at a steady rate between the states. That proves no
  /// leak, since a pool that adds a few members looks the same.
  bool may_rise_in_steps() const {
    return gain(entries_) <= periods &&
           std::ranges::any_of(
               std::array{&ClockPoint::seconds, &ClockPoint::allocated_bytes}, [&](Clock clock) {
                 return read_steps(entries_, clock, StepTime::between_readings).course == Course::steady;
               });
  }

  /// By Little's law, a queue's length is the rate of arrivals times the time in it. So a queue that grows
  /// only as fast as the arrivals do keeps its entries no longer than it did.
  void tell_backlog() {
    const Levels births = history_.births(schedule_);
    const Levels survivors = history_.survivors(schedule_);
    const auto sum = [](const Levels& levels, PointIndex after, PointIndex last) {
      return std::reduce(levels.begin() + after + 1, levels.begin() + last + 1);
    };
    const PointIndex early = last_part(&ClockPoint::seconds, 1 - 1.0 / periods);
    const double net = std::max(growth_.net_bytes, 1.0);
    growth_.is_backlog = !history_.is_buffer() &&
                         sum(births, start_, early) > backlog_share * net / periods &&
                         static_cast<double>(history_.left.amount.bytes) > backlog_share * net &&
                         sum(survivors, start_, early) < backlog_share * net / periods;
    const PointIndex middle = clock_.state_until(clock_[last_part(&ClockPoint::seconds, 0.5)].collection);
    if (!growth_.is_backlog || middle <= start_ || middle >= clock_.last()) return;

    // What comes and goes between two states is not seen. Its rate is taken to be that of allocation.
    const bool sees_arrivals = sum(survivors, 0, clock_.states()[clock_.states().size() - 2]) > 0;
    const auto arrivals_per_second = [&](PointIndex after, PointIndex last) {
      return (sees_arrivals ? sum(births, after, last)
                            : clock_[last].allocated_bytes - clock_[after].allocated_bytes) /
             (clock_[last].seconds - clock_[after].seconds);
    };
    const double load_rise =
        arrivals_per_second(middle, clock_.last()) / arrivals_per_second(start_, middle) - 1;
    const double size_rise = (bytes_.back() - bytes_[start_]) / (bytes_[start_] + bytes_[middle]);
    growth_.follows_load = size_rise > 0 && load_rise > size_rise / 2;
  }

  const SizeHistory& history_;
  const Schedule& schedule_;
  const RunClock& clock_;
  PointIndex start_;
  Levels bytes_;
  Levels entries_;
  Growth growth_;
  std::vector<Look> looks_;
};

}  // namespace

Growth growth_of(const SizeHistory& history, const Schedule& schedule) {
  return history.is_constant() ? Growth{} : Assessor(history, schedule).assess();
}

std::pair<NotALeak, PointIndex> shape_of(const SizeHistory& history, const Schedule& schedule) {
  constexpr double tolerance = 0.02;
  const Levels bytes = history.levels(schedule, SizeHistory::all_bytes);
  const std::vector<PointIndex>& states = schedule.clock.states();
  std::size_t first = states.size() - 1;
  const double allowed = std::min(tolerance * bytes.back(), mentioned_bytes);
  while (first > 0 && std::abs(bytes[states[first - 1]] - bytes.back()) <= allowed) --first;
  const bool is_level = states.size() - first > 2 || states[first] <= schedule.window.start;
  if (!is_level) return {NotALeak::sawtooth, schedule.window.start};
  const bool turns_over = static_cast<double>(history.left.amount.bytes) > tolerance * bytes.back();
  return {turns_over ? NotALeak::turnover : NotALeak::plateau, states[first]};
}

GrowthSeries series_of(const SizeHistory& history, const Schedule& schedule) {
  const Levels objects = history.levels(schedule, SizeHistory::objects);
  const Levels bytes = history.levels(schedule, SizeHistory::all_bytes);
  GrowthSeries series;
  for (const PointIndex state : schedule.clock.states()) {
    series.push_back({schedule.clock[state].collection,
                      static_cast<std::uint64_t>(std::llround(schedule.clock[state].seconds * 1e9)),
                      {static_cast<std::uint64_t>(std::llround(objects[state])),
                       static_cast<std::uint64_t>(std::llround(bytes[state]))}});
  }
  return series;
}

void set_time_to_full(Leak& leak, const Capacity& capacity) {
  const GrowthEvidence& evidence = leak.evidence;
  const auto reach = [&](Limit limit, double most, double assumed, double used, double gained) {
    const double room = (most > 0 ? most : assumed) - used;
    if (gained <= 0 || (most <= 0 && assumed <= 0)) return;
    const double seconds = std::max(room, 0.0) / gained * evidence.seconds;
    if (leak.seconds_to_full && *leak.seconds_to_full <= seconds) return;
    leak.seconds_to_full = seconds;
    leak.limit = limit;
    leak.limit_is_assumed = most <= 0;
  };
  reach(Limit::heap, capacity.heap_bytes, 0, capacity.live_bytes, leak.growth_bytes_per_s * evidence.seconds);
  // A thread or a few classes come along with anything.
  if (const auto threads = static_cast<double>(evidence.threads_gained); threads >= least_native_objects)
    reach(Limit::threads, capacity.max_threads, assumed_threads, capacity.threads, threads);
  const double used_metaspace =
      std::max(capacity.used_metaspace_bytes, capacity.classes * assumed_bytes_per_class);
  if (evidence.classes_gained > std::int64_t{classes_after_start_up})
    reach(Limit::metaspace, capacity.metaspace_bytes, assumed_metaspace_bytes, used_metaspace,
          static_cast<double>(evidence.classes_gained) * used_metaspace / std::max(capacity.classes, 1.0));
  const auto native_objects = static_cast<double>(evidence.native_objects_gained);
  if (native_objects < least_native_objects) return;
  reach(Limit::native, 0, assumed_native_objects, native_objects, native_objects);
  reach(Limit::native, capacity.direct_bytes, 0, capacity.used_direct_bytes, capacity.direct_bytes_gained);
}

}  // namespace heapreel
