// The commands that are about a trace as a whole.
#include "analysis/cli/commands.h"
#include "analysis/cli/context.h"
#include "analysis/query/trace_query.h"

namespace heapreel {

Command info_command() {
  return {.name = "info",
          .summary = "The JVM, the options, the gaps and what recording cost",
          .reads = Reads::trace_or_dump,
          .run = [](Context& context) { return context.answer(InfoQuery{}); }};
}

Command gcs_command() {
  return {.name = "gcs",
          .summary = "One row for each collection",
          .details =
              "'recorder' is what recording added to the pause. Text shows bytes; the other formats have "
              "objects too. Under ZGC and Shenandoah there is a row for each pause of each cycle, and those "
              "with an index have a state.",
          .run = [](Context& context) { return context.answer(CollectionsQuery{.with_cycles = true}); }};
}

}  // namespace heapreel
