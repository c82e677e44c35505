#include "analysis/query/light_trace.h"

#include <fmt/core.h>

#include "tracing/format/errors.h"

namespace heapreel {

void refuse_if_light(const Recording& recording, std::string_view question) {
  if (!recording.run().light) return;
  throw InputError(fmt::format(
      "{} was recorded with --light, and {} needs every collection and every object: record without --light",
      recording.path().string(), question));
}

void refuse_if_missing(const Recording& recording, State state) {
  const std::vector<CollectionInfo>& collections = recording.collections();
  if (state.side == Side::after || raw(state.collection) >= collections.size() ||
      !collections[raw(state.collection)].lacks_before)
    return;
  throw UsageError(fmt::format(
      "{0} was recorded with --light, and has no state before:{1}: use after:{1}, or record without --light",
      recording.path().string(), recording.number_of(state.collection)));
}

std::optional<Caveat> light_caveat(const Recording& recording, std::string_view consequence) {
  if (!recording.run().light) return std::nullopt;
  return Caveat{
      CaveatKind::left_out,
      fmt::format("the trace was recorded with --light, which skips most collections and leaves out what "
                  "dies between two states: {}",
                  consequence)};
}

}  // namespace heapreel
