#include "analysis/shell/interruption.h"

#include <atomic>
#include <csignal>

#include "runtime/launch/held_signals.h"

namespace heapreel::shell {
namespace {

std::atomic<bool> is_interrupted = false;
std::atomic<int> ending = 0;

void note(int signal) {
  if (signal == SIGINT) {
    is_interrupted = true;
  } else {
    ending = signal;
  }
}

}  // namespace

void note_signals() {
  struct sigaction action {};
  action.sa_handler = note;
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) sigaction(signal, &action, nullptr);
  if (!ignores_hangup()) sigaction(SIGHUP, &action, nullptr);
}

bool take_interruption() { return is_interrupted.exchange(false); }

int ending_signal() { return ending; }

bool is_signalled() { return is_interrupted || ending != 0; }

void check_interruption() {
  if (is_signalled()) throw Interrupted();
}

}  // namespace heapreel::shell
