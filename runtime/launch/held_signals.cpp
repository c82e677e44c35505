#include "runtime/launch/held_signals.h"

#include <algorithm>
#include <ctime>

namespace heapreel {

bool ignores_hangup() {
  struct sigaction action {};
  sigaction(SIGHUP, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

HeldSignals::HeldSignals(std::initializer_list<int> signals) {
  sigemptyset(&held_);
  for (const int signal : signals) sigaddset(&held_, signal);
  if (ignores_hangup()) sigdelset(&held_, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() {
  while (take_within({}) != 0) {
  }
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

siginfo_t HeldSignals::next() const {
  siginfo_t info{};
  while (sigwaitinfo(&held_, &info) < 0) {
  }
  return info;
}

int HeldSignals::take_within(std::chrono::milliseconds time) const {
  const timespec limit{0, std::chrono::nanoseconds(time).count()};
  return std::max(sigtimedwait(&held_, nullptr, &limit), 0);
}

}  // namespace heapreel
