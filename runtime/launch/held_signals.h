// Holds signals back, so that they can be waited for and none is missed. Make it before any other thread
// exists, or that thread may take them.
#pragma once

#include <chrono>
#include <csignal>
#include <initializer_list>

namespace heapreel {

/// Whether `nohup`, or the like, has asked that this process outlive its terminal.
bool ignores_hangup();

class HeldSignals {
 public:
  /// SIGHUP is left out if it is ignored: a signal that is held would come in spite of that.
  HeldSignals(std::initializer_list<int> signals);
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  /// Drops those that still wait.
  ~HeldSignals();

  const sigset_t& mask_before() const { return before_; }
  siginfo_t next() const;
  /// Takes one and returns its number, or 0 if none comes in time. `time` is under a second.
  int take_within(std::chrono::milliseconds time) const;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace heapreel
