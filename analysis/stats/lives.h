// Follows every object that outlasts a collection, and says when it was promoted, became unreachable and was
// reclaimed. A step costs a snapshot of the heap after the collection; what dies at once costs nothing.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "analysis/graph/reachability.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

/// Later than every collection.
inline constexpr GcIndex never{std::numeric_limits<std::uint32_t>::max()};

struct Milestones {
  GcIndex promoted = never;
  GcIndex unreachable = never;  ///< The first collection that it outlasted without being live.
};

struct Life : Milestones {
  ObjectRecord object;  ///< As it was last seen.
  Origin origin;
  const Sample* sample = nullptr;  ///< Good only during the visit.
  GcIndex last_seen{};             ///< The last collection that it outlasted.
  GcIndex reclaimed = never;       ///< `never` if the trace ends first, or has a gap.

  /// The first collection at which it was no longer live.
  GcIndex death() const { return std::min(unreachable, reclaimed); }
};

class Lives {
 public:
  /// `ended` is told of each life once, on the caller's thread.
  Lives(Replay& replay, std::function<void(const Life&)> ended) : replay_(replay), ended_(std::move(ended)) {}

  /// Takes the replay to the state after `collection`. Call it for every collection in turn.
  void step(GcIndex collection);
  /// Ends the lives that the trace does not see to their end.
  void finish();

  // The last step's result. The vectors have one entry for each object of `heap`.
  const Snapshot& heap() const { return now_->heap; }
  const HeapGraph& graph() const { return now_->graph; }
  const std::vector<Reach>& reach() const { return now_->reach; }
  const std::vector<SpaceKind>& spaces() const { return now_->spaces; }
  const std::vector<Milestones>& milestones() const { return now_->milestones; }
  const std::vector<SpaceKind>& spaces_before() const { return spaces_before_; }
  const std::vector<bool>& moved() const { return moved_; }
  const std::vector<MoveRecord>& moves() const { return moves_; }

 private:
  struct Stage {
    explicit Stage(Snapshot snapshot);

    Snapshot heap;
    HeapGraph graph;
    std::vector<Reach> reach;
    std::vector<SpaceKind> spaces;
    std::vector<Milestones> milestones;
  };

  void read_moves(GcIndex collection, ObjectId first_unidentified);
  void carry_over(const Stage& earlier, GcIndex collection);
  void end(const Stage& stage, ObjectIndex object, GcIndex reclaimed) const;

  Replay& replay_;
  std::function<void(const Life&)> ended_;
  std::unique_ptr<Stage> now_;
  std::vector<MoveRecord> moves_;
  std::vector<SpaceKind> spaces_before_;
  std::vector<bool> moved_;
};

}  // namespace heapreel
