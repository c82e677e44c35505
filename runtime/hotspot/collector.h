// What the agent needs from one of HotSpot's collectors: where its objects lie, and what a collection did.
#pragma once

#include <memory>

#include "runtime/hotspot/jvm.h"

namespace heapreel::hotspot {

/// What the JVM's counters say about a pause.
struct PauseResult {
  bool collected = false;  ///< It copied or compacted: it is no remark, no cleanup, and was not skipped.
  bool full = false;
};

/// What the JVM's counters say as a pause begins.
struct PauseCause {
  bool is_idle = false;        ///< No cause is set.
  bool is_allocation = false;  ///< The cause is one for which the collector tries a young collection first.
  bool has_counters = false;
  std::uint32_t collections = 0;
  std::uint64_t scavenges = 0;
  std::uint64_t expected_promotion = 0;  ///< Parallel's own estimate, in bytes.
};

class Collector {
 public:
  virtual ~Collector() = default;

  /// What is in use outside the young generation. May be called while the program runs.
  virtual RangeSet tenured() const = 0;
  /// In all generations. May be called while the program runs.
  virtual std::uint64_t used_bytes() const = 0;
  /// The maps' `unused` lacks the free parts of TLABs and of humongous regions: the caller adds those.
  virtual HeapMap begin() = 0;
  /// After `begin`. `likely_copied` is the most that a young collection is likely to copy.
  virtual Outlook outlook(const PauseCause& cause, std::uint64_t likely_copied) const = 0;
  /// Sets the kind and `evacuation_failed` of the outcome's info.
  virtual Outcome end(const PauseResult& pause) = 0;
  virtual std::uint64_t committed_bytes() const = 0;
};

/// Serial or Parallel.
std::unique_ptr<Collector> make_generational(const Jvm& jvm);
std::unique_ptr<Collector> make_g1(const Jvm& jvm);

}  // namespace heapreel::hotspot
