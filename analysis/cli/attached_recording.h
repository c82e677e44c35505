// A running JVM, recorded for as long as a command runs. `attach`, `leaks --pid` and `open --pid` use it.
#pragma once

#include <string>

#include "analysis/cli/arguments.h"
#include "analysis/cli/console.h"
#include "runtime/launch/attachment.h"
#include "runtime/launch/held_signals.h"
#include "runtime/launch/trace_place.h"

namespace heapreel {

/// While it exists, SIGINT, SIGTERM and SIGHUP are held back, so that the JVM is always let go in good order.
/// Make it before any other thread exists.
class AttachedRecording {
 public:
  using PlaceFrom = TracePlace (*)(const Arguments&);

  /// Sends nothing to the JVM yet. `place_from` says where the trace goes.
  AttachedRecording(const TargetJvm& jvm, PlaceFrom place_from, const Arguments& arguments, Console& console);

  /// Returns once the agent records. Throws as Attachment::start does.
  void start(AgentSettings settings);
  bool is_recording() { return attachment_.is_recording(); }
  /// Returns whether the recording lasted as long as was asked. If not, it has said why. Throws InputError if
  /// no trace was written.
  bool stop();

  const TracePlace& place() const { return place_; }
  const HeldSignals& signals() const { return signals_; }
  /// Takes a signal, if one waits.
  bool is_interrupted() const { return signals_.take_within({}) != 0; }

 private:
  Console& console_;
  const HeldSignals signals_{SIGINT, SIGTERM, SIGHUP};
  const TracePlace place_;
  Attachment attachment_;
};

}  // namespace heapreel
