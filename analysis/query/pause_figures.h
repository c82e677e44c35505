// What recording did to the program's pauses, as its clients would feel them.
#pragma once

#include <string>
#include <vector>

#include "analysis/output/value.h"
#include "rebuild/replay/recording.h"

namespace heapreel {

/// Of the pauses that the trace still has, skipped collections included.
struct PauseFigures {
  struct Lengths {
    std::uint64_t median_ns = 0;
    std::uint64_t worst_ns = 0;
  };

  std::uint64_t collections = 0;  ///< Those that the program would have had anyway. The medians are of these.
  Lengths without;                ///< The collector's own time in them.
  Lengths with;                   ///< The worst may also be an observation or a forced collection.
  std::uint64_t skipped = 0;
  Lengths added_to_skipped;  ///< By the recorder, to the pauses that gave no state.
  Lengths added_for_states;
  std::uint64_t read_after_pause = 0;
  std::uint64_t read_in_pause = 0;  ///< Young and mixed collections that took the plain path.
  std::uint64_t waits = 0;          ///< Pauses that waited for the previous eden to be read.
  std::uint64_t waited_ns = 0;
  WriteTracking write_tracking = WriteTracking::unknown;  ///< When it last mattered.
};

PauseFigures pause_figures(const Recording& recording);

/// For `info`.
Record record_of(const PauseFigures& figures);
/// For the end of a recording: sentences without a capital or a full stop.
std::vector<std::string> lines_of(const PauseFigures& figures, const RunInfo& run);

}  // namespace heapreel
