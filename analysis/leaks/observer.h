// The verdict as an observer of a replay, so that other analyses can share that replay.
#pragma once

#include <memory>

#include "analysis/leaks/leaks.h"
#include "rebuild/lifetime/observer.h"

namespace heapreel {

class LeakObserver : public Observer {
 public:
  /// A state with more than `most_objects_to_copy` is taken from the replay, which halves the peak of memory.
  /// The replay then has no state left for another observer, and starts again if a later state is judged too.
  explicit LeakObserver(const Recording& recording,
                        const Descriptions& descriptions = built_in_descriptions(),
                        const LeakOptions& options = {}, ObjectIndex most_objects_to_copy = no_object);
  ~LeakObserver() override;

  void observe(Replay& replay) override;
  bool is_done() const override;
  /// Once it is done.
  LeakReport report();

 private:
  class Follower;
  std::unique_ptr<Follower> follower_;
};

}  // namespace heapreel
