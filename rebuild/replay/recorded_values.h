// The strings and boxes of one state of a trace that was recorded with values. It needs no replay: an
// object's value lies with the latest run that described its address.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "rebuild/heap/value_source.h"
#include "rebuild/replay/recording.h"

namespace heapreel {

struct ChunkPlace;

/// Making one reads the checkpoints since the last keyframe. A run's values are read when they are asked for.
/// Thread-safe. Everything throws InputError on a damaged trace.
class RecordedValues {
 public:
  RecordedValues(Recording recording, State state);

  // Both are empty for any other object, and for one whose value was not recorded.
  std::optional<Text> text_at(Address string, std::size_t most) const;
  std::optional<Scalar> boxed_at(Address box) const;

 private:
  struct RunValues;
  struct Found;
  Found find(Address object) const;

  Recording recording_;
  std::map<Address, const ChunkPlace*> runs_;  ///< By where they begin. Null for a run without values.
  mutable std::mutex mutex_;
  mutable std::map<const ChunkPlace*, std::shared_ptr<const RunValues>> loaded_;
  mutable std::uint64_t loaded_bytes_ = 0;
};

/// The same by object. `heap` is a state of the recording.
std::shared_ptr<const ValueSource> recorded_values_of(const Recording& recording,
                                                      std::shared_ptr<const Snapshot> heap);

}  // namespace heapreel
