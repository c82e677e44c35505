// Reports the same lives as `Lives`, as an observer of a replay and without snapshots: a collection costs
// what it changed. Audit, statistics and the simulator all stand on it, and can share one.
#pragma once

#include <tsl/robin_map.h>

#include <functional>
#include <optional>
#include <vector>

#include "analysis/stats/lives.h"
#include "analysis/stats/population.h"
#include "rebuild/lifetime/observer.h"
#include "rebuild/lifetime/reach_tracker.h"

namespace heapreel {

/// It must observe each state before those that use it do.
class LifeTracker final : public Observer {
 public:
  /// See ReachTracker.
  explicit LifeTracker(double change_limit = ReachTracker::usual_change_limit) : reach_(change_limit) {}

  /// `listener` is told of each life once, on the observing thread. The lives that collection N ends come
  /// while `after:N` is observed, by address; the unfinished ones at a gap and in `finish`.
  void on_end(std::function<void(const Life&)> listener) { listeners_.push_back(std::move(listener)); }

  void observe(Replay& replay) override;
  /// Ends the lives that the trace does not see to their end.
  void finish() override;

  /// At `before:N`: what was allocated since the previous collection.
  const Population& allocated();

  // The rest is for `after:N`. Any number of threads may call it.
  const ReachTracker& reach() const { return reach_; }
  Milestones milestones(Place object) const {
    return blocks_[reach_.view().heap().index_from(object.block->first)].milestones(object.entry);
  }
  /// What is not live in the block with this index.
  const Amount& dead_in(std::size_t block) const { return blocks_[block].dead; }
  /// Null if the object was not sampled, or is gone.
  const Sample* sample(ObjectId id) const {
    const auto found = samples_.find(id);
    return found == samples_.end() ? nullptr : &found->second;
  }

 private:
  struct LifeBlock {
    const Block* block = nullptr;  ///< Null until its objects have outlasted a collection.
    SpaceKind space{};             ///< When they last did.
    // By entry. Empty while all are `never`.
    Column<GcIndex> promoted;
    Column<GcIndex> unreachable;
    Amount dead;
    std::vector<std::uint8_t> survived;  ///< By entry, while the block is being replaced.

    Milestones milestones(Entry entry) const {
      return {promoted.empty() ? never : promoted[entry], unreachable.empty() ? never : unreachable[entry]};
    }
    void set(Place object, Milestones milestones);
    void take_over(Place is, LifeBlock& from, Entry was);
  };

  void cross_keyframe(const Rebuilder& rebuilder);
  void carry_moved();
  void end_reclaimed();
  void update_milestones();
  void note_samples(bool continues);
  Life life_of(const LifeBlock& lives, const Block& block, Entry entry, GcIndex reclaimed) const;
  void end(Life life);

  const Rebuilder* rebuilder_ = nullptr;
  ReachTracker reach_;
  std::vector<std::function<void(const Life&)>> listeners_;
  BlockData<LifeBlock> blocks_;
  GcIndex last_collection_{};
  std::vector<Life> left_out_;  ///< Those that the keyframe before this collection did not restate.
  std::optional<Population> allocated_;
  std::vector<SampleRecord> new_samples_;
  tsl::robin_map<ObjectId, Sample, IdHash> samples_;
};

}  // namespace heapreel
