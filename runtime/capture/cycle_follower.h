// Keeps ObjectTracks up to date while a concurrent collector works, on two threads of its own.
//
// One thread copies each zone's marks or moves as soon as the collector has finished with it. The other
// applies the copies, and the pauses' own news, in the order in which they arrived.
//
// A pause waits for neither, unless it asks to with `hold`. If the collector is about to reuse memory that
// has not been copied, the pause copies it, and whatever the first thread was reading there is thrown away.
// So a slow machine makes a pause longer, by the time of one copy, but never loses an identity.
//
// One other thread at a time may call it. Any call throws what one of its threads threw.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>

#include "runtime/capture/object_tracks.h"

namespace heapreel {

class CycleFollower {
 public:
  explicit CycleFollower(const Encoding& encoding);
  CycleFollower(const CycleFollower&) = delete;
  CycleFollower& operator=(const CycleFollower&) = delete;
  ~CycleFollower() { stop(); }

  /// Takes in all of a pause's news but `evacuating`, which counts after the pause's state.
  void follow(PauseNews& news);
  void evacuate(std::vector<ZoneSource> zones);
  /// Copies what is left of the zones with these deadlines. The program must be stopped.
  void read(Deadlines deadlines, ReadTime time);
  /// Stops copying the zones that are left. Call it once pauses no longer say when those expire.
  void abandon_zones();
  /// Has `step` run on the tracks, after all that came before. `bytes` is the memory that it holds.
  void add_step(std::function<void(ObjectTracks&)> step, std::size_t bytes = 0);

  bool is_idle() const;
  /// Keeps the other thread from beginning a step until `catch_up`. False if it is in the middle of one,
  /// unless `may_wait`.
  bool hold(bool may_wait);
  /// After `hold`: runs the remaining steps. If all zones have been read, the tracks are then the caller's
  /// until it adds a step.
  ObjectTracks& catch_up();

 private:
  struct Unread {
    ZoneSource source;
    std::shared_ptr<ObjectTracks::InTransit> tags;  ///< Null for marks.
    std::atomic<bool> is_taken = false;             ///< Changed only with `mutex_` held.
  };
  struct Step {
    std::function<void(ObjectTracks&)> run;
    std::size_t bytes = 0;
  };

  // These two need `mutex_`.
  void read_unread(Deadlines deadlines, ReadTime time);
  void push_report(Unread& zone, ZoneReport report);
  void run_step(std::unique_lock<std::mutex>& lock);
  void copy_zones();
  void apply_steps();
  std::thread start(const char* name, void (CycleFollower::*work)());
  void stop();

  ObjectTracks tracks_;
  mutable std::mutex mutex_;
  std::condition_variable has_unread_;
  std::condition_variable steps_changed_;
  std::vector<std::shared_ptr<Unread>> unread_;
  std::deque<Step> steps_;
  std::size_t step_bytes_ = 0;
  bool is_running_step_ = false;
  bool is_held_ = false;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr error_;
  std::thread copier_;
  std::thread applier_;
};

}  // namespace heapreel
