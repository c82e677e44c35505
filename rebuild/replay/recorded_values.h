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
struct ValueEvent;

/// Making one reads the checkpoints since the last keyframe. A run's values are read when they are
/// first asked for, and then kept.
/// Thread-safe. Everything throws InputError on a damaged trace.
class RecordedValues {
 public:
  RecordedValues(Recording recording, State state);

  // All are empty for any other object, and for one whose value was not recorded.
  std::optional<Text> text_at(Address string, std::size_t most) const;
  std::optional<Scalar> boxed_at(Address box) const;
  /// A string's characters as they are stored, if it was recorded whole. Valid as long as this is.
  std::optional<std::span<const std::uint8_t>> whole_text_at(Address string) const;

 private:
  struct RunValues;
  const ValueEvent* find(Address object) const;

  Recording recording_;
  std::map<Address, const ChunkPlace*> runs_;  ///< By where they begin. Null for a run without values.
  mutable std::mutex mutex_;
  mutable std::map<const ChunkPlace*, std::shared_ptr<const RunValues>> loaded_;
};

/// The same by object. `heap` is a state of the recording.
std::shared_ptr<const ValueSource> recorded_values_of(const Recording& recording,
                                                      std::shared_ptr<const Snapshot> heap);

}  // namespace heapreel
