// The verdict as an observer of a replay, so that other analyses can share that replay.
#pragma once

#include <memory>

#include "analysis/leaks/leaks.h"
#include "rebuild/lifetime/observer.h"

namespace heapreel {

class LeakObserver : public Observer {
 public:
  explicit LeakObserver(const Recording& recording,
                        const Descriptions& descriptions = built_in_descriptions(),
                        const LeakOptions& options = {});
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
