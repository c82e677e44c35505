#include "analysis/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <tuple>

#include "analysis/diff/id_set.h"
#include "analysis/diff/temporaries.h"
#include "rebuild/replay/rebuilder.h"
#include "tracing/format/errors.h"

namespace heapreel {
namespace {

/// The objects of one state that are in scope. It does not refer to the snapshot, which may be freed and
/// built again.
struct Population {
  Population(const Snapshot& heap, Scope scope) : in_scope(filter_for(heap, scope)), ids(heap, in_scope) {}

  /// Accepts the objects that are, or are not, in `other` too.
  ObjectFilter where(const Snapshot& heap, const Population& other, bool shared) const {
    return [this, &heap, &other, shared](ObjectIndex object) {
      return in_scope(object) && other.ids.contains(heap.id(object)) == shared;
    };
  }

  ObjectFilter in_scope;
  IdSet ids;
};

auto prominence(const DiffGroup& group) {
  const Fates& fates = group.fates;
  return std::tuple{std::abs(change(fates.died.bytes, fates.born.bytes)), fates.born.bytes,
                    fates.temporary.bytes, fates.survived.bytes};
}

/// Needs one snapshot at a time: the earlier for its ids, the later, and the earlier again for what died.
class Differ {
 public:
  Differ(const Snapshot& earlier, const Chain& chain, Scope scope)
      : chain_(chain), scope_(scope), earlier_(earlier, scope) {}

  void count_later(const Snapshot& heap, Temporaries* temporaries) {
    later_ = std::make_unique<Population>(heap, scope_);
    const BoundChain classifiers(chain_, {heap.catalog(), &heap});
    const ObjectFilter is_born = later_->where(heap, earlier_, false);
    enter(&Fates::born, group_objects(classifiers, is_born));
    enter(&Fates::survived, group_objects(classifiers, later_->where(heap, earlier_, true)));
    if (temporaries != nullptr)
      enter(&Fates::temporary, temporaries->finish(heap, later_->in_scope, later_->ids));
    diff_.unidentified = unidentified_among(heap, is_born);
  }

  Diff finish(const Snapshot& earlier_heap) {
    const BoundChain classifiers(chain_, {earlier_heap.catalog(), &earlier_heap});
    enter(&Fates::died, group_objects(classifiers, earlier_.where(earlier_heap, *later_, false)));
    for (const auto& [key, fates] : groups_) diff_.groups.push_back({key, fates});
    std::ranges::stable_sort(diff_.groups, std::greater(), prominence);
    return std::move(diff_);
  }

 private:
  void enter(Amount Fates::*fate, const Groups& found) {
    for (const auto& [key, amount] : found) groups_[key].*fate = amount;
    diff_.total.*fate = total_of(found);
  }

  const Chain& chain_;
  Scope scope_;
  Population earlier_;
  std::unique_ptr<Population> later_;
  std::map<Labels, Fates> groups_;
  Diff diff_;
};

}  // namespace

Diff diff_states(Replay& replay, State earlier, State later, const Chain& chain, Scope scope,
                 const Progress& progress, ObjectIndex most_objects_to_hold) {
  if (later < earlier) {
    throw UsageError(
        fmt::format("{} comes after {}: give the earlier state first", to_string(earlier), to_string(later)));
  }
  replay.seek(earlier);
  auto earlier_heap = std::make_unique<const Snapshot>(replay.snapshot());
  Differ differ(*earlier_heap, chain, scope);
  if (earlier_heap->size() > most_objects_to_hold) earlier_heap.reset();

  const std::uint32_t first = raw(earlier.collection), last = raw(later.collection);
  Temporaries temporaries(chain, *replay.recording().catalog(), GcIndex{first + 1});
  const bool has_temporaries = !replay.recording().run().light;
  for (std::uint32_t collection = first + 1; has_temporaries && collection <= last; ++collection) {
    replay.seek(before(GcIndex{collection}));
    temporaries.add_allocations(replay);
    if (progress) progress(collection - first, last - first);
  }
  const auto last_use_of = [&](State state) {
    replay.seek(state);
    const bool is_large = replay.rebuilder().totals().before.objects > most_objects_to_hold;
    return is_large ? replay.take_snapshot() : replay.snapshot();
  };
  differ.count_later(last_use_of(later), has_temporaries ? &temporaries : nullptr);

  if (!earlier_heap) earlier_heap = std::make_unique<const Snapshot>(last_use_of(earlier));
  Diff diff = differ.finish(*earlier_heap);
  for (const Gap& gap : replay.recording().gaps()) {
    if (gap.collection > earlier.collection && gap.collection <= later.collection) diff.gaps.push_back(gap);
  }
  return diff;
}

Diff diff_snapshots(const Snapshot& earlier, const Snapshot& later, const Chain& chain, Scope scope) {
  if (!earlier.data().has_identity || !later.data().has_identity) {
    throw UsageError("these heaps have no identity, so they can only be compared by group");
  }
  Differ differ(earlier, chain, scope);
  differ.count_later(later, nullptr);
  return differ.finish(earlier);
}

std::vector<ObjectIndex> objects_only_in(const Snapshot& heap, const Snapshot& other) {
  const IdSet shared(other, filter_for(other, Scope::everything));
  std::vector<ObjectIndex> objects;
  for (ObjectIndex object = 0; object < heap.size(); ++object) {
    if (!shared.contains(heap.id(object))) objects.push_back(object);
  }
  return objects;
}

std::vector<GroupChange> compare_groups(const Census& before, const Census& after) {
  std::map<Labels, std::pair<Amount, Amount>> groups;
  for (const Group& group : before.groups) groups[group.key].first = group.amount;
  for (const Group& group : after.groups) groups[group.key].second = group.amount;

  std::vector<GroupChange> changes;
  changes.reserve(groups.size());
  for (const auto& [key, amounts] : groups) changes.push_back({key, amounts.first, amounts.second});
  std::ranges::stable_sort(changes, std::greater(), [](const GroupChange& group) {
    return std::pair{std::abs(change(group.before.bytes, group.after.bytes)), group.after.bytes};
  });
  return changes;
}

}  // namespace heapreel
