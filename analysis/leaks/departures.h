// The objects that died, each with the reference that let go of it, until the holders are known.
//
// A holder is worked out only in the state that is judged. So a dead object is filed under its *anchor*: the
// slot that dropped it, or that dropped the dead objects above it. If the anchor's object dies later, it is
// replaced by its own anchor, and so on up to an object that is still there, or a root.
//
// A running thread is a root, whoever else refers to it. So it leaves that root when it ends, and so does
// what it has let go of by then. If its object is kept for longer, that leaves its last holder too, with what
// it still has.
#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <span>
#include <vector>

#include "analysis/graph/structures.h"
#include "analysis/leaks/run_clock.h"
#include "rebuild/lifetime/merlin.h"

namespace heapreel {

/// Whether an object that is held this firmly adds to its holder's size. One that awaits its finalizer does,
/// even before the collector has queued it. Otherwise a backlog would seem to slow down at its end.
constexpr bool takes_room(Strength strength) {
  return strength <= Strength::soft || strength == Strength::final;
}

struct Anchor {
  Referrer referrer;
  ClassId target = ClassId::none;  ///< The class of what the slot held.
  bool in_structure = true;        ///< The way on from there leads only through the insides of containers.
};

/// What objects add to their holder.
struct Weight {
  Amount amount;
  std::uint64_t array_bytes = 0;  ///< Of `amount`, the bytes of arrays of references.
  /// Nodes, array elements and threads. They count only in the holder's own structure.
  std::int64_t entries = 0;
  std::int64_t elements = 0;  ///< Of `entries`, those in arrays. A copy of an array has them again.
  std::int32_t classes = 0;
  std::int32_t native_objects = 0;

  Weight& operator+=(const Weight& other);
};

/// The weight of one object. `references` are its slots that are not null.
Weight weight_of(const Structures& structures, const Catalog& catalog, ClassId type, std::uint64_t bytes,
                 std::uint32_t references);

struct Departure {
  Anchor anchor;
  Weight weight;
  std::uint32_t group = 0;  ///< Numbers the objects that died together: what a slot held, and all below it.
  PointIndex birth = 0;
  PointIndex last_state = 0;  ///< The last in which they were live.
  bool was_in_slot = false;   ///< It includes the object that the anchor's slot held.
};

struct ArrayChange {
  ObjectId array{};
  GcIndex collection{};
  std::int64_t gained = 0;
};

/// Keeps only the objects that were live in one of the clock's states. A copy is independent.
class Departures : public DeathListener {
 public:
  /// All three must outlive it.
  Departures(const RunClock& clock, const Structures& structures, const Catalog& catalog)
      : clock_(&clock), structures_(&structures), catalog_(&catalog) {}

  /// For states that each have a catalog of their own, in which the ids mean the same.
  void use_catalog(const Catalog& catalog) { catalog_ = &catalog; }

  void died(const DeadObject& object) override;
  void thread_ended(const DeadObject& thread) override;
  void array_changed(ObjectId array, GcIndex collection, std::int64_t gained) override {
    array_changes_.push_back({array, collection, gained});
  }

  const std::vector<Departure>& all() const { return departures_; }
  /// The classes of all the objects in the departure's group.
  std::span<const ClassId> classes_with(const Departure& departure) const;
  const std::vector<ArrayChange>& array_changes() const { return array_changes_; }

  /// The anchor of a dead object that others are anchored at, and its class; empty for any other object.
  std::optional<std::pair<Anchor, ClassId>> anchor_of(ObjectId id) const;
  /// Follows dead anchors up to a root or an object that has not died. Empty if they lead in a circle.
  std::optional<Anchor> resolve(Anchor anchor);

 private:
  /// True if the object is a thread that has ended, but still ran after the collection.
  bool was_running(ObjectId id, ClassId type, GcIndex collection) const;
  void record(const DeadObject& object, const Anchor& anchor, bool was_in_slot);
  /// Adds a class to the current group, which it opens if that is due. Returns the group's number.
  std::uint32_t add_to_group(ClassId type);

  const RunClock* clock_;
  const Structures* structures_;
  const Catalog* catalog_;
  std::vector<Anchor> path_;  ///< By depth, of the dead objects above the next one.
  std::vector<Departure> departures_;
  std::vector<ClassId> group_classes_;       ///< Of one group after another.
  std::vector<std::size_t> group_ends_{0};   ///< By group: where its classes end. Group 0 is empty.
  std::vector<std::uint32_t> latest_group_;  ///< By ClassId: the last group that has the class.
  bool starts_group_ = true;
  std::vector<ArrayChange> array_changes_;
  tsl::robin_pg_map<ObjectId, std::pair<Anchor, ClassId>> dead_anchors_;
  tsl::robin_pg_map<ObjectId, GcIndex> ended_threads_;  ///< With the last collection in which each ran.
};

}  // namespace heapreel
