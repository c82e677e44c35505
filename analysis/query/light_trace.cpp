#include "analysis/query/light_trace.h"

#include <fmt/core.h>

#include "tracing/format/errors.h"

namespace heapreel {
namespace {

std::string how_recorded(const RunInfo& run) {
  return run.concurrent ? "under " + run.collector : "with --light";
}

const char* remedy(const RunInfo& run) {
  return run.concurrent ? "record under G1, Parallel or Serial" : "record without --light";
}

}  // namespace

void refuse_if_light(const Recording& recording, std::string_view question) {
  if (!recording.run().light) return;
  throw InputError(fmt::format("{} was recorded {}, and {} needs every collection and every object: {}",
                               recording.path().string(), how_recorded(recording.run()), question,
                               remedy(recording.run())));
}

void refuse_if_missing(const Recording& recording, State state) {
  const std::vector<CollectionInfo>& collections = recording.collections();
  if (state.side == Side::after || raw(state.collection) >= collections.size() ||
      !collections[raw(state.collection)].lacks_before)
    return;
  throw UsageError(fmt::format("{0} was recorded {2}, and has no state before:{1}: use after:{1}, or {3}",
                               recording.path().string(), recording.number_of(state.collection),
                               how_recorded(recording.run()), remedy(recording.run())));
}

std::optional<Caveat> light_caveat(const Recording& recording, std::string_view consequence) {
  if (!recording.run().light) return std::nullopt;
  return Caveat{CaveatKind::left_out,
                fmt::format("the trace was recorded {}, so it skips most collections and leaves out what "
                            "dies between two states: {}",
                            how_recorded(recording.run()), consequence)};
}

}  // namespace heapreel
