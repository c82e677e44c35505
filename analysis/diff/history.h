// One object's life.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "rebuild/heap/progress.h"
#include "rebuild/replay/replay.h"

namespace heapreel {

enum class LifeEventKind : std::uint8_t {
  born,        ///< Allocated since the previous collection.
  first_seen,  ///< There when recording began, or unidentified: see `History::arrival`.
  moved,
  promoted,     ///< Moved, or left in a region that became old, out of the young generation.
  unreachable,  ///< From here on the roots hold it neither strongly nor softly.
  reclaimed,
  lost,  ///< Its id ends here, but it may live on as an unidentified object.
};

std::string_view name_of(LifeEventKind kind);

struct LifeEvent {
  LifeEventKind kind{};
  State state;  ///< The first that shows it.
  /// Where the object is then, or last was.
  Address address{};
  SpaceKind space{};
};

struct History {
  ObjectRecord object;  ///< As it first appeared.
  Arrival arrival{};
  std::optional<SampleRecord> sample;  ///< If its allocation was sampled.
  std::vector<LifeEvent> events;       ///< In order of time.
  bool exists_at_end = false;
  /// It is reachable in the last state, but only from a stack word that may be stale.
  bool only_possibly_reachable = false;
};

/// Costs one replay from the start, and at most two snapshots. If a weak reference or a finalizer brought the
/// object back to life at some collection, `unreachable` is when it died for good. Throws UsageError if no
/// object has `id`.
History history_of(Replay& replay, ObjectId id, const Progress& progress = {});

}  // namespace heapreel
