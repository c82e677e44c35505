#include "analysis/stats/stats.h"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/stats/observer.h"

namespace heapreel {
namespace {

/// `tables` has one entry a class.
void describe(const Population& population, const std::vector<LifeTable>& tables, const Catalog& catalog,
              Stats& stats) {
  struct SameName {
    bool is_array = false;
    ClassSizes sizes;
    LifeTable table;
  };
  std::map<std::string_view, SameName> by_name;
  LifeTable all;
  for (std::size_t type = 0; type < catalog.classes.size(); ++type) {
    if (population.classes[type].amount.objects == 0) continue;
    SameName& group = by_name[catalog.classes[type].name];
    group.is_array = catalog.classes[type].is_array();
    group.sizes.merge(population.classes[type]);
    group.table.merge(tables[type]);
    all.merge(tables[type]);
  }
  for (const auto& [name, group] : by_name) {
    (group.is_array ? stats.arrays : stats.instances) += group.sizes.amount;
    stats.classes.push_back({std::string(name), group.is_array, group.sizes.amount, group.sizes.smallest,
                             group.sizes.largest, group.table.survived(), group.table.unfinished(),
                             group.table.curve()});
  }
  std::ranges::stable_sort(stats.classes, std::greater(),
                           [](const ClassStats& type) { return type.amount.bytes; });
  stats.total = stats.instances + stats.arrays;
  stats.sizes = population.sizes.buckets();
  stats.survival = all.curve();
}

/// At `before:N`.
Amount reported_allocations(const Replay& replay, const StatsOptions& options) {
  Amount reported;
  for (const SampleRecord& sample : replay.samples()) {
    if (is_selected(options.classes, sample.type) &&
        replay.origins().of(sample.id).arrival == Arrival::allocated)
      reported += {1, sample.bytes};
  }
  return reported;
}

}  // namespace

double AllocationInterval::bytes_per_s() const {
  return duration_ns == 0 ? 0 : static_cast<double>(allocated.bytes) * 1e9 / static_cast<double>(duration_ns);
}

StatsObserver::StatsObserver(const Recording& recording, LifeTracker& lives, StatsOptions options,
                             Scope scope)
    : catalog_(*recording.catalog()),
      ages_(recording.collections()),
      lives_(lives),
      options_(std::move(options)),
      scope_(scope),
      population_(catalog_.classes.size()),
      tables_(catalog_.classes.size()),
      activity_(catalog_, options_.classes) {
  if (!options_.degrees_at) options_.degrees_at = State::at_ordinal(recording.collections().size() * 2 - 1);
  lives.on_end([this](const Life& life) {
    if (life.origin.arrival == Arrival::allocated && is_selected(options_.classes, life.object.type))
      tables_[raw(life.object.type)].correct(life, ages_, {1, life.object.bytes});
  });
}

void StatsObserver::observe(Replay& replay) {
  const State state = replay.state();
  if (state.side == Side::before) {
    if (options_.classes.empty()) {
      add_allocated(lives_.allocated(), state.collection);
    } else {
      add_allocated(count_allocated(replay.rebuilder(), options_.classes), state.collection);
    }
    stats_.sites.reported += reported_allocations(replay, options_);
    if (scope_ == Scope::all) activity_.add(replay);
  } else {
    stats_.unidentified += replay.totals().unidentified;
  }
  if (scope_ == Scope::all && options_.degrees_at == state)
    stats_.degrees = count_degrees(replay.rebuilder(), options_.classes);
}

void StatsObserver::add_allocated(const Population& allocated, GcIndex collection) {
  const std::uint64_t end_ns = ages_.collections()[raw(collection)].start_ns;
  const std::uint64_t start_ns = std::min(end_ns, interval_start_ns(ages_.collections(), collection));
  AllocationInterval& interval =
      stats_.intervals.emplace_back(AllocationInterval{collection, start_ns, end_ns - start_ns});
  population_.merge(allocated);
  for (std::size_t type = 0; type < tables_.size(); ++type) {
    const Amount amount = allocated.classes[type].amount;
    if (amount.objects == 0) continue;
    tables_[type].add_allocated(amount, collection, ages_);
    interval.allocated += amount;
  }
}

Stats StatsObserver::result() const {
  Stats stats = stats_;
  describe(population_, tables_, catalog_, stats);
  stats.sites.allocated = stats.total;
  stats.activity = activity_.result();
  return stats;
}

Stats trace_stats(Replay& replay, const StatsOptions& options, const Progress& progress) {
  LifeTracker lives;
  StatsObserver stats(replay.recording(), lives, options);
  observe_trace(replay, std::array<Observer*, 2>{&lives, &stats}, by_collection(progress));
  return stats.result();
}

Stats heap_stats(const Snapshot& heap, const StatsOptions& options) {
  Stats stats{.degrees = count_degrees(heap, options.classes)};
  Population population(heap.catalog().classes.size());
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (is_selected(options.classes, heap.class_id(object)))
      population.add(heap.class_id(object), 1, heap.bytes(object));
  }
  describe(population, std::vector<LifeTable>(population.classes.size()), heap.catalog(), stats);
  return stats;
}

SiteCoverage site_coverage(Replay& replay) {
  SiteCoverage coverage;
  for (std::uint32_t index = 0; index < replay.recording().collections().size(); ++index) {
    replay.seek(before(GcIndex{index}));
    coverage.reported += reported_allocations(replay, {});
    replay.seek(after(GcIndex{index}));
    coverage.allocated += replay.totals().allocated;
  }
  return coverage;
}

}  // namespace heapreel
