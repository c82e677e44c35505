// When each object died, and which reference held it last, for the cost of what each collection changed.
//
// This is the Merlin algorithm (Hertz, Blackburn, Moss, McKinley and Stefanovic, TOPLAS 2006). An object is
// stamped whenever it loses a reference or a root. Once objects are known to be dead, their stamps are spread
// along their references, latest first. Say a map drops a node after collection 3, and a local variable holds
// the node's value until collection 5: the node gets 3 and passes it to its key, and the value keeps its 5.
//
// Strong and soft references count, and every root that keeps an object alive, stack words included. So do
// the edges from an object to its class and from a loader to its classes.
//
// The algorithm takes it that the program touches only live objects. If it changes an object that only a weak
// reference held, what that object led to can get too late a date. No date is too early, unless an object was
// unidentified. ReachTracker has neither limit, but knows no referrers.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "rebuild/replay/replay.h"

namespace heapreel {

/// A slot of an object, or a root.
struct Referrer {
  ObjectId id{};  ///< `none` for a root.
  ClassId type = ClassId::none;
  std::uint32_t slot = 0;  ///< Or one of the two of BlockEdge for the edges that no slot shows.
  RootKind root{};
  ThreadId thread = ThreadId::none;  ///< Of a root.
};

/// An object that was live after at least one collection, and is so no longer.
struct DeadObject {
  ObjectId id{};
  ClassId type{};
  std::uint64_t bytes = 0;
  std::uint32_t references = 0;  ///< Its slots that are not null.
  GcIndex last_live{};           ///< The last collection after which it was live.
  /// What held it last. Of several, the oldest object, and a root last. A stack does not count if it
  /// outlasted a slot by only one collection: that pause merely caught the object as it was removed or
  /// replaced. If a slot held an array earlier, that slot stays its referrer however long a stack holds it.
  Referrer referrer;
  /// 0 if the referrer let go of it. Otherwise it died with its referrer, which is the last object that was
  /// reported with a depth of one less.
  std::uint32_t depth = 0;
  /// It is named by some other report, earlier or later: as a referrer at depth 0, or as a changed array.
  bool is_named = false;
  /// For an array that a slot let go of, and what died with it: in how many collections only a stack held it.
  std::uint32_t collections_on_stack = 0;
};

class DeathListener {
 public:
  virtual ~DeathListener() = default;
  virtual void died(const DeadObject& object) = 0;
  /// Between the previous collection and `collection`, an array gained so many elements that are not null.
  virtual void array_changed(ObjectId /*array*/, GcIndex /*collection*/, std::int64_t /*gained*/) {}
  /// A thread ran until `last_live`, and has ended. Its object dies only when nothing refers to it any more.
  virtual void thread_ended(const DeadObject& /*thread*/) {}
};

class Merlin {
 public:
  Merlin();
  ~Merlin();

  /// Call it in every state, from `Observer::observe`. Reports the objects that a collection reclaimed. A gap
  /// forgets the objects before it.
  void observe(const Replay& replay, DeathListener& listener);
  /// Reports the objects that are dead but still in the heap. `snapshot` is of the last state observed, which
  /// follows a collection. Changes nothing.
  void settle(const Snapshot& snapshot, const std::function<bool(ObjectIndex)>& is_dead,
              DeathListener& listener) const;
  /// True for an array that a slot has let go of, and that a stack has held ever since.
  bool is_left_on_stack(ObjectId id) const;

 private:
  class Stamps;
  std::unique_ptr<Stamps> stamps_;
};

}  // namespace heapreel
