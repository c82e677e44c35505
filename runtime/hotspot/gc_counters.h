// What the JVM counts about its collections, in the heap's own fields and in the counters that `jstat` reads.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/hotspot/collector.h"

namespace heapreel::hotspot {

class GcCounters {
 public:
  struct Reading {
    std::uint32_t collections = 0;
    std::uint32_t full_collections = 0;
    std::optional<std::int64_t> scavenges;

    friend bool operator==(const Reading&, const Reading&) = default;
  };

  /// `pass_safepoint` returns once no safepoint is under way.
  GcCounters(const Jvm& jvm, const std::function<void()>& pass_safepoint);

  Reading read() const;
  PauseCause cause() const;
  // For the end of a pause that began at `start`.
  PauseResult pause_since(const Reading& start) const;
  /// Sets the cause, `scavenged` and the tenuring threshold.
  void describe(const Reading& start, CollectionInfo& info) const;

 private:
  const Jvm& jvm_;
  // The count of full collections and the current cause follow it.
  const Address collections_ = jvm_.heap + jvm_.vm["CollectedHeap::_total_collections"];
  // Null with -XX:-UsePerfData.
  const Address cause_ = jvm_.counter("sun.gc.cause");
  const Address last_cause_ = jvm_.counter("sun.gc.lastCause");
  const Address scavenges_ = jvm_.counter("sun.gc.collector.0.invocations");
  const Address tenuring_threshold_ = jvm_.counter("sun.gc.policy.tenuringThreshold");
  const Address promotion_ = jvm_.counter("sun.gc.policy.avgPromotedPaddedAvg");
  std::uint32_t idle_cause_ = 0;
};

}  // namespace heapreel::hotspot
