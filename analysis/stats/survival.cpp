#include "analysis/stats/survival.h"

#include <algorithm>

namespace heapreel {
namespace {

long double span_ns(std::uint64_t from, std::uint64_t to) { return to - std::min(from, to); }

/// From the earliest birth to the latest death that the two collections allow.
long double longest_life_ns(std::span<const CollectionInfo> collections, GcIndex birth, GcIndex death) {
  return span_ns(interval_start_ns(collections, birth), collections[raw(death)].start_ns);
}

double outliving(std::uint64_t died, std::uint64_t watched) {
  return watched == 0 ? 1 : 1 - static_cast<double>(died) / static_cast<double>(watched);
}

}  // namespace

std::uint64_t interval_start_ns(std::span<const CollectionInfo> collections, GcIndex collection) {
  if (raw(collection) == 0) return 0;
  const CollectionInfo& previous = collections[raw(collection) - 1];
  return previous.start_ns + previous.pause_ns + previous.recorder_ns;
}

Ages::Ages(std::span<const CollectionInfo> collections) : collections_(collections), before_{0} {
  for (const CollectionInfo& info : collections)
    before_.push_back(before_.back() + (info.is_observation() ? 0 : 1));
}

GcIndex Ages::collection_from(GcIndex index) const {
  if (raw(index) < collections_.size() && !collections_[raw(index)].is_observation()) return index;
  return static_cast<GcIndex>(std::ranges::upper_bound(before_, before_[raw(index)]) - before_.begin() - 1);
}

std::uint32_t age_reached(const Life& life, const Ages& ages) {
  return ages.between(life.origin.collection,
                      life.death() == never ? GcIndex{raw(life.last_seen) + 1} : life.death());
}

void LifeTable::add_allocated(Amount amount, GcIndex birth, const Ages& ages) {
  ages_[0].died += amount;
  ages_[0].longest_ns += amount.objects * longest_life_ns(ages.collections(), birth, birth);
}

void LifeTable::remove_allocated(Amount amount, GcIndex birth, const Ages& ages) {
  Age& youngest = ages_[0];
  youngest.died -= amount;
  youngest.longest_ns -= amount.objects * longest_life_ns(ages.collections(), birth, birth);
}

void LifeTable::correct(const Life& life, const Ages& ages, Amount amount) {
  const std::span<const CollectionInfo> collections = ages.collections();
  const GcIndex birth = life.origin.collection, death = life.death();
  if (death == birth) return;
  remove_allocated(amount, birth, ages);
  Age& age = ages_[age_reached(life, ages)];
  if (death == never) {
    age.unfinished += amount;
    return;
  }
  age.died += amount;
  age.shortest_ns +=
      amount.objects * span_ns(collections[raw(birth)].start_ns, interval_start_ns(collections, death));
  age.longest_ns += amount.objects * longest_life_ns(collections, birth, death);
}

void LifeTable::merge(const LifeTable& other) {
  for (const auto& [number, its] : other.ages_) {
    Age& age = ages_[number];
    age.died += its.died;
    age.unfinished += its.unfinished;
    age.shortest_ns += its.shortest_ns;
    age.longest_ns += its.longest_ns;
  }
}

std::vector<SurvivalStep> LifeTable::curve() const {
  SurvivalStep next;
  for (const auto& [number, age] : ages_) next.reached += age.died + age.unfinished;
  std::vector<SurvivalStep> steps;
  for (const auto& [number, age] : ages_) {
    if (next.age < number) steps.push_back(next);
    SurvivalStep& step = steps.emplace_back(next);
    step.age = number;
    step.died = age.died;
    if (age.died.objects != 0) {
      step.shortest_ns = static_cast<std::uint64_t>(age.shortest_ns / age.died.objects);
      step.longest_ns = static_cast<std::uint64_t>(std::max(0.0L, age.longest_ns) / age.died.objects);
    }
    const Amount watched = next.reached - age.unfinished;
    next.age = number + 1;
    next.object_share *= outliving(age.died.objects, watched.objects);
    next.byte_share *= outliving(age.died.bytes, watched.bytes);
    next.reached = watched - age.died;
  }
  if (!steps.empty() && steps.back().died.objects != 0) steps.push_back(next);
  return steps;
}

Amount LifeTable::survived() const {
  Amount sum;
  for (const auto& [number, age] : ages_) sum += number == 0 ? Amount{} : age.died + age.unfinished;
  return sum;
}

Amount LifeTable::unfinished() const {
  Amount sum;
  for (const auto& [number, age] : ages_) sum += age.unfinished;
  return sum;
}

}  // namespace heapreel
