// The end of a full collection describes the whole heap, but not which object is which: that takes a replay
// of all that came before. With these ids kept, a later replay can start there.
#pragma once

#include <optional>
#include <vector>

#include "rebuild/replay/replay.h"

namespace heapreel {

struct KeyframeIds {
  Column<ObjectId> ids;  ///< Of the state's objects, in ascending order of address.
  ObjectId next_id{};
  Origins origins;
  std::vector<SampleRecord> samples;
};

/// Keeps them between replays. It may forget any.
class KeyframeCache {
 public:
  virtual ~KeyframeCache() = default;

  virtual std::optional<KeyframeIds> load(const Recording& recording, State keyframe) = 0;
  /// Whether `store` would keep a state of this size.
  virtual bool wants(const Recording& recording, std::uint64_t objects) const = 0;
  virtual void store(const Recording& recording, State keyframe, KeyframeIds ids) = 0;
};

}  // namespace heapreel
