#include "analysis/leaks/departures.h"

#include <algorithm>
#include <utility>

namespace heapreel {
namespace {

constexpr Referrer thread_root{.root = RootKind::thread};

}  // namespace

Weight& Weight::operator+=(const Weight& other) {
  amount += other.amount;
  array_bytes += other.array_bytes;
  entries += other.entries;
  elements += other.elements;
  classes += other.classes;
  native_objects += other.native_objects;
  return *this;
}

Weight weight_of(const Structures& structures, const Catalog& catalog, ClassId type, std::uint64_t bytes,
                 std::uint32_t references) {
  const ClassTraits& traits = structures[type];
  const Shape shape = catalog[type].shape;
  Weight weight{.amount = {1, bytes}};
  if (shape == Shape::reference_array) {
    weight.array_bytes = bytes;
    weight.entries = weight.elements = traits.is_array_of_nodes ? 0 : references;
  } else {
    weight.entries = traits.is_node || traits.is_thread ? 1 : 0;
    weight.classes = shape == Shape::class_object ? 1 : 0;
    weight.native_objects = traits.native.empty() || traits.is_thread || traits.is_class_loader ? 0 : 1;
  }
  return weight;
}

std::uint32_t Departures::add_to_group(ClassId type) {
  if (std::exchange(starts_group_, false)) group_ends_.push_back(group_classes_.size());
  const auto group = static_cast<std::uint32_t>(group_ends_.size() - 1);
  if (raw(type) >= latest_group_.size()) latest_group_.resize(raw(type) + 1);
  if (std::exchange(latest_group_[raw(type)], group) != group) {
    group_classes_.push_back(type);
    ++group_ends_.back();
  }
  return group;
}

std::span<const ClassId> Departures::classes_with(const Departure& departure) const {
  const std::size_t first = group_ends_[departure.group - 1];
  return std::span(group_classes_).subspan(first, group_ends_[departure.group] - first);
}

bool Departures::was_running(ObjectId id, ClassId type, GcIndex collection) const {
  if (id == ObjectId::none || !(*structures_)[type].is_thread) return false;
  const auto ended = ended_threads_.find(id);
  return ended != ended_threads_.end() && collection <= ended->second;
}

void Departures::died(const DeadObject& object) {
  starts_group_ |= object.depth == 0;
  path_.resize(object.depth);
  const Referrer& referrer = object.referrer;
  const auto go_below = [&](Anchor upper) {
    upper.in_structure &= structures_->continues(*catalog_, referrer.type, referrer.slot, object.type);
    return upper;
  };
  Anchor anchor{referrer, object.type};
  if (was_running(object.id, object.type, object.last_live)) {
    anchor.referrer = thread_root;  // Its end has been recorded, and it died then too.
  } else if (was_running(referrer.id, referrer.type, object.last_live)) {
    anchor = go_below({thread_root, referrer.type});
    record(object, anchor, false);
  } else {
    if (object.depth > 0) anchor = go_below(path_.back());
    record(object, anchor, object.depth == 0);
  }
  path_.push_back(anchor);
  if (object.is_named) dead_anchors_[object.id] = {anchor, object.type};
}

void Departures::thread_ended(const DeadObject& thread) {
  starts_group_ = true;
  record(thread, {thread_root, thread.type}, true);
  ended_threads_[thread.id] = thread.last_live;
}

void Departures::record(const DeadObject& object, const Anchor& anchor, bool was_in_slot) {
  const PointIndex birth = clock_->birth_of(object.id);
  const PointIndex last_state =
      clock_->state_until(GcIndex{raw(object.last_live) - object.collections_on_stack});
  if (last_state == 0 || birth > last_state) return;
  const Weight weight = weight_of(*structures_, *catalog_, object.type, object.bytes, object.references);
  const std::uint32_t group = add_to_group(object.type);
  // An entry and what it holds are mostly born together, and can share a record.
  constexpr std::size_t records_to_try = 4;
  for (std::size_t back = 1; object.depth > 0 && back <= std::min(records_to_try, departures_.size());
       ++back) {
    Departure& earlier = departures_[departures_.size() - back];
    if (earlier.anchor.referrer.id != anchor.referrer.id ||
        earlier.anchor.referrer.slot != anchor.referrer.slot || earlier.anchor.target != anchor.target ||
        earlier.last_state != last_state)
      break;
    if (earlier.birth != birth || (earlier.anchor.in_structure != anchor.in_structure && weight.entries > 0))
      continue;
    earlier.weight += weight;
    return;
  }
  departures_.push_back({anchor, weight, group, birth, last_state, was_in_slot});
}

std::optional<std::pair<Anchor, ClassId>> Departures::anchor_of(ObjectId id) const {
  const auto found = dead_anchors_.find(id);
  return found == dead_anchors_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Anchor> Departures::resolve(Anchor anchor) {
  constexpr ObjectId in_progress{~std::uint64_t{0}};
  const auto join = [&](const Anchor& upper, const Anchor& lower) {
    const bool continues =
        structures_->continues(*catalog_, lower.referrer.type, lower.referrer.slot, lower.target);
    return Anchor{upper.referrer, upper.target, upper.in_structure && continues && lower.in_structure};
  };
  // Each dead anchor on the way is marked, and then given the answer, so that the next call is quick.
  std::vector<Anchor> below;
  for (auto found = dead_anchors_.find(anchor.referrer.id); found != dead_anchors_.end();
       found = dead_anchors_.find(anchor.referrer.id)) {
    below.push_back(anchor);
    anchor = found->second.first;
    found.value().first.referrer.id = in_progress;
  }
  if (anchor.referrer.id == in_progress) return std::nullopt;
  for (; !below.empty(); below.pop_back()) {
    dead_anchors_[below.back().referrer.id].first = anchor;
    anchor = join(anchor, below.back());
  }
  return anchor;
}

}  // namespace heapreel
