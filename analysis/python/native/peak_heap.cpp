#include "analysis/python/native/peak_heap.h"

#include <algorithm>
#include <map>

#include "rebuild/replay/event_source.h"

namespace heapreel::python {

Amount peak_heap(const Recording& recording, const Progress& progress) {
  const EventSource source(recording);
  std::map<Address, Amount> runs;
  Amount now;
  Amount peak;
  const auto drop = [&](Range range) {
    for (auto run = runs.lower_bound(range.begin); run != runs.end() && run->first < range.end;) {
      now -= run->second;
      run = runs.erase(run);
    }
  };
  const std::size_t states = 2 * recording.collections().size();
  for (std::size_t ordinal = 0; ordinal < states; ++ordinal) {
    const State state = State::at_ordinal(ordinal);
    const CollectionHeader& header = source.stored(state.collection).header;
    if (state.side == Side::before ? header.keyframe_before : header.keyframe_after)
      drop(recording.run().reserved);
    const Checkpoint checkpoint = source.checkpoint(state);
    std::ranges::for_each(checkpoint.dropped, drop);
    for (const RunHeader& run : checkpoint.runs) {
      if (runs.try_emplace(run.range.begin, run.objects).second) now += run.objects;
    }
    peak = {std::max(peak.objects, now.objects), std::max(peak.bytes, now.bytes)};
    if (progress) progress(ordinal + 1, states);
  }
  return peak;
}

}  // namespace heapreel::python
