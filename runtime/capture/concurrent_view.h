// The seam to a collector that moves objects while the program runs.
//
// Such a collector works on *zones*: pages or regions that it marks, frees and evacuates as wholes. A pause
// only says which zones those are. Their marks and moves lie in the collector's memory for a while, and are
// copied from there by another thread.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runtime/capture/heap_view.h"

namespace heapreel {

/// Zones begin and end at multiples of this, counted from the start of the heap.
inline constexpr std::uint64_t zone_granule_bytes = 256 << 10;

struct ObjectMove {
  Address from{};
  Address to{};
};

/// A copy of what the collector knows about one zone.
struct ZoneReport {
  /// Two bits for each `unit_bytes` from the zone's start. If either is set, a live object begins there.
  std::vector<std::uint64_t> marks;
  std::uint32_t unit_bytes = 0;
  /// In any order. It may also list addresses where no object began, unless `lists_all_copies`.
  std::vector<ObjectMove> moves;
  /// The copies lie where only marked objects may be read, so they must be marked.
  bool lists_all_copies = false;
  /// Not called for a copy that is thrown away.
  std::function<void()> when_used;
};

enum class ReadTime : std::uint8_t {
  running,   ///< The collector may free its memory at any moment. The result then goes unused.
  expiring,  ///< The program is stopped, and there will be no later chance.
  needed,    ///< The program is stopped, and the pause that named the zone is about to write a state.
};

/// A set of moments at which the collector reuses its memory. The view gives the bits their meanings.
using Deadlines = std::uint8_t;
inline constexpr Deadlines all_deadlines = 0xff;

struct ZoneSource {
  Range zone;
  Deadlines deadline = 0;
  /// Empty if the collector has not finished with the zone, which happens only while the program runs.
  std::function<std::optional<ZoneReport>(ReadTime)> read;
};

/// What a pause did, in the order in which it counts.
struct PauseNews {
  CollectionInfo info;     ///< Its kind, cause and phase, and its `unread_bytes`.
  bool compacted = false;  ///< Any object may have moved, and nothing says where.
  Deadlines expired = 0;
  std::vector<Range> freed;
  std::vector<ZoneSource> evacuated;  ///< Within this pause.
  std::vector<ZoneSource> marked;
  bool needs_reading = false;  ///< Those two lists must be read before the pause ends.
  bool ends_marking = false;   ///< Once in each cycle.
  bool offers_state = false;
  std::vector<ZoneSource> evacuating;  ///< From now on.
};

enum class Readiness : std::uint8_t {
  ready,
  later,        ///< The collector is in the middle of something.
  needs_cycle,  ///< Where objects lie is unknown until the whole heap is marked, which may be asked for.
};

/// Calls come from one thread at a time. Any may throw, which ends the recording.
class ConcurrentView {
 public:
  using SizeOf = std::function<std::uint64_t(Address object)>;

  virtual ~ConcurrentView() = default;

  /// True if the pause is likely to compact the heap, and a state can be read before it does.
  virtual bool begin_pause() = 0;
  virtual PauseNews end_pause() = 0;
  /// Whether a state can be read outside the collector's pauses. While the program runs, the answer is only
  /// a hint. `is_last` says that no later state will follow.
  virtual Readiness readiness(bool is_last) const = 0;
  /// For a state. It lacks the marks, and what HeapView::add_unused adds.
  virtual HeapMap map(const SizeOf& size_of) = 0;
};

}  // namespace heapreel
